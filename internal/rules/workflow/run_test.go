package workflow

import (
	"fmt"
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

// played runs some steps to their end. say answers each turn, by its step and purpose, and any other delivers a list of three.
func played(maxCalls int, say map[string]record.Message, steps ...record.Step) (order []string, closing record.Message) {
	t := record.Thread{Entries: []record.Entry{{Message: record.Message{Seq: 1, Steps: steps}}}}
	for due := Of(t, t.Root()).Opens(maxCalls); due != nil; due = Of(t, t.Root()).Opens(maxCalls) {
		for _, turn := range due {
			said, scripted := say[turn.Step+" "+string(turn.Purpose)]
			if !scripted {
				said = record.Message{Kind: record.Deliver, Body: "- a\n- b\n- c"}
			}
			said.Seq = int64(len(t.Entries) + 1)
			turn.State, turn.Answer, turn.Calls = record.Closed, said.Seq, 1
			t.Entries, t.Turns = append(t.Entries, record.Entry{Message: said}), append(t.Turns, turn)
			order = append(order, Label(turn.Step, turn.Item)+" "+string(turn.Purpose))
		}
	}
	return order, Of(t, t.Root()).Closing(maxCalls)
}

func TestAReviewerSendsADraftBackOnlySoOften(t *testing.T) {
	order, closing := played(9, map[string]record.Message{"a review": {Review: record.Revise}},
		record.Step{ID: "a", Reviewer: "Soot", Revisions: new(1)}, record.Step{ID: "b", After: []string{"a"}})
	want.Equal(t, "turns", order, []string{"a draft", "a review", "a draft", "a review"})
	want.Equal(t, "outcome", fmt.Sprint(closing.Outcome), "map[a:unapproved b:skipped]")
}

func TestAStallHoldsUpOnlyWhatWaitsForIt(t *testing.T) {
	_, closing := played(9, map[string]record.Message{"a draft": {Stall: record.StallCancelled}},
		record.Step{ID: "a"}, record.Step{ID: "b", After: []string{"a"}}, record.Step{ID: "c"})
	want.Equal(t, "the closing", fmt.Sprint(closing.Stall, closing.Outcome), "cancelledmap[a:stalled b:skipped c:done]")
}

func TestItemsRunAllOrNotAtAll(t *testing.T) {
	steps := []record.Step{{ID: "list"}, {ID: "b", Each: "list"}}
	order, _ := played(4, nil, steps...)
	want.Equal(t, "with room", order, []string{"list draft", "b #1 draft", "b #2 draft", "b #3 draft"})
	order, closing := played(3, nil, steps...)
	want.Equal(t, "without", order, []string{"list draft"})
	want.Holds(t, closing.Body, "The step b has 3 items")
}

func TestAStepForEachIsUnneededWithItsBranch(t *testing.T) {
	_, closing := played(9, nil, record.Step{ID: "list"}, record.Step{ID: "fix", When: map[string]any{"list.kind": "bug"}},
		record.Step{ID: "on", Each: "list", After: []string{"fix"}}, record.Step{ID: "beside", Each: "list", After: []string{"fix", "list"}})
	want.Equal(t, "outcome", fmt.Sprint(closing.Outcome), "map[beside:done fix:unneeded list:done on:unneeded]")
}
