package test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/review"
)

func added(path string, lines ...string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n+%s\n", path, len(lines), strings.Join(lines, "\n+"))
}

func finding(line int, severity, problem string) string {
	return fmt.Sprintf(`{"path": "till.js", "line": %d, "severity": %q, "problem": %q, "fix": "Swap them."}`, line, severity, problem)
}

// reviewing has every crow find these where it sees the till, and uphold those whose problem is "real".
func reviewing(t *testing.T, findings ...string) *rig {
	r := newRig(t, three)
	r.answers([]string{"Hugin", "Munin", "Soot"}, crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		switch prompt := call.Chat[0].Text(); {
		case strings.Contains(prompt, "Problem: garbled"):
			return crows.Reply{Text: "Hard to say."}, nil
		case strings.Contains(prompt, "Problem: "):
			return crows.Reply{Text: fmt.Sprintf(`{"reason": "I read it.", "upheld": %t}`, strings.Contains(prompt, "Problem: real"))}, nil
		case strings.Contains(prompt, "price - paid"):
			return crows.Reply{Text: `{"findings": [` + strings.Join(findings, ",") + `]}`}, nil
		default:
			return crows.Reply{Text: `{"findings": []}`}, nil
		}
	}))
	return r
}

func reviewOf(workflow, diff string) crows.Post {
	return crows.Post{Body: "review", Workflow: workflow, Fresh: true, Attachments: []crows.Upload{{Name: "stdin", Data: []byte(diff)}}}
}

var tillChange = added("till.js", "const paid = 5;", "const change = price - paid;")

func TestAReviewFailsExactlyOnWhatIsUpheldOrFlawed(t *testing.T) {
	for _, c := range []struct {
		findings []string
		want     string // the outcome, the calls, and how many findings stand, are dismissed and are unchecked
	}{
		{nil, "map[find:done judge:done] 1 0 0 0"},
		{[]string{finding(2, "Minor", "real")}, "map[find:done judge:done] 1 1 0 0"},
		{[]string{finding(2, "serious", "invented")}, "map[find:done judge:done] 2 0 1 0"},
		{[]string{finding(1, "minor", "small"), finding(1, "serious", "invented"), finding(2, "serious", "real")}, "map[find:done judge:unapproved] 3 2 1 0"},
		{[]string{finding(2, "serious", "garbled")}, "map[find:done judge:unapproved] 4 1 0 1"},
		{[]string{finding(99, "serious", "real"), finding(2, "serious", "invented")}, "map[find:unapproved judge:done] 4 0 1 1"},
	} {
		r := reviewing(t, c.findings...)
		copied := must(r.View().Catalog.Workflow(r.ctx, "review"))
		copied.Name = "mine"
		must(r.View().Catalog.PutWorkflow(r.ctx, copied))
		thread := r.run(reviewOf("mine", tillChange))
		closing := lastReply(thread)
		report := review.ReportOf(closing)
		equal(t, fmt.Sprint(c.findings), fmt.Sprint(closing.Outcome, len(r.brain.heard()), len(report.Findings), len(report.Dismissed), len(report.Unchecked)), c.want)
		equal(t, "its results", thread.Results(), []crows.Message{closing})
	}
}

func TestADryRunOfAReviewApprovesNothing(t *testing.T) {
	thread := newRig(t, three, crows.WithDryRun()).run(reviewOf("review", tillChange))
	holds(t, thread.Replies[0].Body, "Dry run", "price - paid")
	holds(t, lastReply(thread).Body, "!Approved")
}

func TestALargeReviewIsPlannedJudgedByItsPartAndErased(t *testing.T) {
	r := reviewing(t, finding(2, "serious", "real"))
	post := reviewOf("review", added("big.js", strings.Split(strings.Repeat("let filler = 1;\n", 1500), "\n")...)+tillChange+added("yarn.lock", "locked"))
	plan := must(r.View().Posts.Plan(r.ctx, "n", post))
	thread := r.run(post)
	equal(t, "the calls, less the judge's", len(r.brain.heard())-1, plan.Calls)
	equal(t, "there are parts, and two crows", []bool{plan.Calls > 2, plan.Steps[0].Crow != plan.Steps[1].Crow}, []bool{true, true})
	holds(t, r.brain.last().prompt, "2 + const change = price - paid;", "Problem: real", "yarn.lock")
	closing := lastReply(thread)
	holds(t, closing.Body, "Not approved", "2 + const change", "`yarn.lock`: a lock file")
	equal(t, "its file", closing.Attachments[0].Name, "review.md")

	must(r.Erase(r.ctx, "n", thread.Replies[plan.Calls].ID))
	equal(t, "the report, once a judgement is erased", lastReply(r.wait(thread.Message)).Erased, true)

	locked := lastReply(r.run(reviewOf("review", added("go.sum", "x"))))
	equal(t, "a lock file alone", fmt.Sprint(locked.Outcome, len(r.brain.heard())-plan.Calls), "map[find:done judge:done] 1")
}
