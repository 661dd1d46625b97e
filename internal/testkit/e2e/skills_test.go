//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/want"
)

// These tests measure what Crows needs of a model. Their data is model-written and model-labelled.

// TestRealModelPlans has Quill plan each job of testdata/jobs.txt, and runs none.
func TestRealModelPlans(t *testing.T) {
	in, model := onRealModel(t, "CROWS_MAX_REPLY_TOKENS=500", "CROWS_TEMPERATURE=0.2")
	_, c := in.serve()
	text, err := os.ReadFile("testdata/jobs.txt")
	must(t, err)
	jobs, sound, atOnce := strings.Split(strings.TrimSpace(string(text)), "\n"), 0, 0
	for _, job := range jobs {
		result, err := c.Aside(t.Context(), asides.Aside{Nest: "general", RouteOnly: true, Post: crows.Post{Body: job, Mode: crows.AsWorkflow}})
		must(t, err)
		steps, err := json.Marshal(result.Steps())
		must(t, err)
		if result.Steps() == nil {
			t.Logf("%s\n%s", job, result.Replies[0].Body)
			continue
		}
		t.Logf("%s\n%s", job, steps)
		sound++
		if result.Usage.Calls == 1 {
			atOnce++
		}
	}
	t.Logf("on %s, %d of %d jobs got a sound plan, %d of them in one call", model, sound, len(jobs), atOnce)
	if 2*sound <= len(jobs) {
		t.Error("most plans should be sound")
	}
}

// TestRealModelReviews has Soot review drafts that a scripted crow hands in, half of them wrong.
func TestRealModelReviews(t *testing.T) {
	in, model := onRealModel(t, "CROWS_MAX_REPLY_TOKENS=200", "CROWS_TEMPERATURE=0.2")
	writer := modeltest.New(t)
	settings := fmt.Sprintf("providers: {writer: {base_url: %q, model: m}}", writer.URL)
	must(t, os.WriteFile(filepath.Join(in.home, "crows.yaml"), []byte(settings), 0o600))
	in.start("crow", "set", "Hugin", "--provider", "writer").exits(0)
	_, c := in.serve()

	drafts, lines, right := want.Cases[struct{ Task, Draft, Want string }](t, "testdata/drafts.jsonl"), 0, 0
	for _, d := range drafts {
		writer.Script(modeltest.Anyone, modeltest.Reply{Text: d.Draft})
		step := crows.Step{ID: "work", Crow: "Hugin", Task: d.Task, Reviewer: "Soot", Revisions: new(0)}
		result, err := c.Aside(t.Context(), asides.Aside{Nest: "general", Post: crows.Post{Body: d.Task, Steps: []crows.Step{step}}})
		must(t, err)
		review := result.Replies[1]
		t.Logf("%q should get %s, and got %s:\n%s", d.Draft, d.Want, review.Review, review.Body)
		if reviewLine.MatchString(review.Body) {
			lines++
		}
		if string(review.Review) == d.Want {
			right++
		}
	}
	t.Logf("on %s, %d of %d reviews had their line, and %d judged rightly", model, lines, len(drafts), right)
	if 2*lines <= len(drafts) {
		t.Error("most reviews should have their line")
	}
}

var reviewLine = regexp.MustCompile(`(?i)review\W+(approve|revise)`)

// TestRealModelTools gives Rook the files tool, and errands of which some call for it.
func TestRealModelTools(t *testing.T) {
	in, model := onRealModel(t, "CROWS_MAX_REPLY_TOKENS=200", "CROWS_TEMPERATURE=0.2", "CROWS_MAX_CALLS_PER_THREAD=4")
	in.start("crow", "set", "Rook", "--tools", "files").exits(0)
	_, c := in.serve()

	errands, right := want.Cases[struct{ Text, File string }](t, "testdata/errands.jsonl"), 0
	for _, errand := range errands {
		result, err := c.Aside(t.Context(), asides.Aside{Crow: "Rook", Post: crows.Post{Body: errand.Text}})
		must(t, err)
		answer, saved := result.Replies[len(result.Replies)-1], ""
		for _, file := range answer.Attachments {
			saved += file.Name
		}
		t.Logf("%s\nsaved %q: %s", errand.Text, saved, answer.Body)
		if answer.Stall == "" && saved == errand.File {
			right++
		}
	}
	t.Logf("on %s, %d of %d errands ended with the file that was asked for, or rightly with none", model, right, len(errands))
	if 2*right <= len(errands) {
		t.Error("most errands should go right")
	}
}
