package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows"
)

// A job over material has an item for each row of a table, each with a word of its own. One step answers
// the rows and joins them, another sums those up through a fold, and a third decides which branch follows.

const materialJob = "a job over material"

var rowWord = regexp.MustCompile(`row\d+x`)

func materialPost(rng *rand.Rand) crows.Post {
	table := "No,Word\n"
	for i := range 2 + rng.IntN(5) {
		table += fmt.Sprintf("%d,row%dx\n", i+1, i+1)
	}
	crow := func() string { return members[rng.IntN(len(members))] }
	steps := []crows.Step{
		{ID: "each", Task: "(each)", Crow: crow(), Each: "rows", Join: true, File: "all.txt"},
		{ID: "sum", Task: "(sum)", Crow: crow(), After: []string{"each"}},
		{ID: "sort", Task: "(sort)", Crow: crow(), Fields: crows.Fields{{Name: "way", Spec: `["left","right"]`}}},
		{ID: "left", Task: "go", Crow: crow(), When: map[string]any{"sort.way": "left"}},
		{ID: "right", Task: "go", Crow: crow(), When: map[string]any{"sort.way": "right"}},
	}
	if rng.IntN(4) == 0 {
		steps[0].Reviewer = "any"
	}
	return crows.Post{Body: materialJob, Fresh: true, Steps: steps, Attachments: []crows.Upload{{Name: "rows.csv", Data: []byte(table)}}}
}

// faithful gives what a good model answers to a call of such a job, or "" for any other call. It repeats
// the words that it sees, and an item's answer is so long that only two fit a prompt.
func faithful(prompt string, n int) string {
	prompt = prompt[max(strings.LastIndex(prompt, materialJob), 0):] // an earlier job may be pinned above it
	seen := strings.Join(rowWord.FindAllString(prompt, -1), " ")
	switch {
	case !strings.Contains(prompt, materialJob):
		return ""
	case strings.Contains(prompt, "REVIEW: approve"):
		return "REVIEW: approve"
	case strings.Contains(prompt, "(each)"):
		return rowWord.FindString(prompt) + strings.Repeat(" ....", 1400)
	case strings.Contains(prompt, "(sum)"):
		return seen
	case strings.Contains(prompt, "(sort)"):
		return []string{`{"way": "left"}`, `{"way": "right"}`, `{"way": "up"}`}[n%3]
	default:
		return ""
	}
}

// checkMaterial checks that each row has reached the joined file and the sum once and in order, and that only
// the branch that was chosen has run.
func (s *schedule) checkMaterial(ctx context.Context, thread crows.Thread) {
	request := thread.Message
	touched := slices.ContainsFunc(thread.Replies, func(m crows.Message) bool { return m.Erased })
	if !strings.HasPrefix(request.Body, materialJob) || touched {
		return
	}
	closing := thread.Replies[len(thread.Replies)-1]
	var rows []string
	for i := range strings.Count(string(second(s.running[0].Attachment(ctx, s.nest, request.ID, 0))), "x\n") {
		rows = append(rows, fmt.Sprintf("row%dx", i+1))
	}
	last := map[string]crows.Message{}
	for _, m := range thread.Replies {
		if m.Kind == crows.Deliver && m.Review == "" {
			last[m.Step] = m
		}
	}
	whole := func(what, text string) {
		if got := rowWord.FindAllString(text, -1); !slices.Equal(got, rows) {
			s.fail("%s of %s has %v, of the rows %v", what, request.ID, got, rows)
		}
	}
	if closing.Outcome["each"] == crows.StepDone {
		whole("the joined file", string(second(s.running[0].Attachment(ctx, s.nest, closing.ID, 0))))
		s.seen["joins"]++
	} else if closing.Outcome["each"] != crows.StepUnapproved && closing.Attachments != nil {
		s.fail("%s has a file, though not every item was answered", closing.ID)
	}
	if closing.Outcome["sum"] == crows.StepDone {
		whole("the sum", last["sum"].Body)
		if len(rows) > 2 {
			s.seen["folds"]++
		}
	}
	for _, way := range []string{"left", "right"} {
		chosen := closing.Outcome["sort"] == crows.StepDone && strings.Contains(string(last["sort"].Data), way)
		if _, ran := last[way]; ran && !chosen || closing.Outcome["sort"] == crows.StepDone && chosen == (closing.Outcome[way] == crows.StepUnneeded) {
			s.fail("%s calls the branch %s %s, after %s", closing.ID, way, closing.Outcome[way], last["sort"].Data)
		}
		if closing.Outcome[way] == crows.StepUnneeded {
			s.seen["branches"]++
		}
	}
}

func second(_ crows.Attachment, data []byte, err error) []byte { return must(data, err) }
