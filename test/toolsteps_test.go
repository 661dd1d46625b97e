package test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
)

func TestAfterAToolStepAPromptIsOnlyAppendedTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := withTools(t, smallContext)
		r.fill(100)
		r.brain.script("Hugin", using("flood"), using("write"), "", using("flood"), "done")
		message := r.start("@Hugin go")
		<-time.After(25 * time.Hour)
		r.restart()
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		equal(t, "replies", shape(r.wait(message)), "Hugin deliver")
		calls := r.brain.heard()
		for i, call := range calls[1:] {
			equal(t, "the system text", call.System, calls[i].System)
			equal(t, "the chat so far", call.Chat[:len(calls[i].Chat)], calls[i].Chat)
		}
	})
}

func TestResultsThatOverflowTogetherAreCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := withTools(t, smallContext)
		many := using(slices.Repeat([]string{"flood"}, 8)...)
		r.brain.script("Hugin", many, many, many, many, &crows.Fault{Kind: crows.FaultOverflow}, "done")
		equal(t, "replies", shape(r.ask("@Hugin go")), "Hugin deliver")
		for _, call := range r.brain.heard() {
			if size := prompt.CallTokens(call.Call); size > 3500 {
				t.Errorf("a prompt has %d tokens", size)
			}
		}
	})
}

func TestAToolThatWasTakenAwayDoesNotRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, book := withTools(t)
		r.brain.script("Hugin", using("write", "write"), "done")
		message := r.start("@Hugin go")
		synctest.Wait()
		r.restart()
		approvals, watcher := must(r.Approvals(r.ctx)), must(r.Subscribe(r.ctx, "n", crows.FromNow))
		defer watcher.Close()
		equal(t, "what a late watcher hears", must(watcher.Next(r.ctx)).Turn.Approval, approvals[0].ID)
		must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x"}))
		check(r.Approve(r.ctx, approvals[0].ID, true))
		check(r.Approve(r.ctx, approvals[1].ID, false))
		equal(t, "outcomes", lastReply(r.wait(message)).Tools, []record.ToolOutcome{{Tool: "notes/write", State: "failed", Allowed: true}, {Tool: "notes/write", State: "denied"}})
		equal(t, "ran", book.ran, nil)
	})
}

func TestACallWrittenAsTextRunsAndIsRemembered(t *testing.T) {
	r, book := withTools(t)
	r.brain.script("Hugin", `<tool_call>{"name":"read","arguments":{}}</tool_call>`, "done")
	equal(t, "the answer", lastReply(r.ask("@Hugin go")).Body, "done")
	equal(t, "ran", book.ran, []string{"notes/read"})
	r.ask("@Hugin what did it say?")
	holds(t, r.brain.last().text(), "read {} gave: buy walnuts", "!You have no tools")
}
