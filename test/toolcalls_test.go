package test

import (
	"encoding/json"
	"slices"
	"testing"
	"testing/synctest"

	"crows.example/crows/internal/rules/record"
)

func TestEveryCallOfAReplyRuns(t *testing.T) {
	r, book := withTools(t)
	r.brain.script("Hugin", using(slices.Repeat([]string{"read"}, 100)...), "done")
	equal(t, "outcomes and runs", []int{len(lastReply(r.ask("@Hugin go")).Tools), len(book.ran)}, []int{100, 100})
}

func TestARetryAsksBeforeRepeatingACallWhoseOutcomeIsUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, book := withTools(t)
		r.brain.script("Hugin", using("hang"), using("read", "hang"), "done")
		message := r.start("@Hugin go")
		synctest.Wait()
		stopped := lastReply(must(r.Cancel(r.ctx, "n", message.ID)))
		equal(t, "outcomes", stopped.Tools, []record.ToolOutcome{{Tool: "notes/hang", State: "unknown"}})
		holds(t, stopped.Body, "notes/hang is unknown")
		holds(t, string(must(json.Marshal(must(r.Trace(r.ctx, "n", message.ID))))), `"state":"unknown"`)

		must(r.Retry(r.ctx, "n", message.ID))
		synctest.Wait()
		waiting := must(r.Approvals(r.ctx))
		equal(t, "ran", book.ran, []string{"notes/hang", "notes/read"})
		holds(t, waiting[0].Warning, "unknown")
		equal(t, "the IDs alone", must(r.View().Approvals.IDs(r.ctx)), []string{waiting[0].ID})
		check(r.Approve(r.ctx, waiting[0].ID, false))
		equal(t, "the answer", lastReply(r.wait(message)).Body, "done")
	})
}

func TestACallThatACrashCutOffIsUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := withTools(t)
		r.brain.script("Hugin", using("hang", "fail"), "done")
		message := r.start("@Hugin go")
		synctest.Wait()
		r.restart()
		answer := lastReply(r.wait(message))
		equal(t, "outcomes", answer.Tools, []record.ToolOutcome{{Tool: "notes/hang", State: "unknown"}, {Tool: "notes/fail", State: "failed"}})
		holds(t, answer.Notes[0], "notes/hang is unknown")
	})
}
