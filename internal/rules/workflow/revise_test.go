package workflow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"crows.example/crows/internal/rules/record"
)

// Whatever is revised, in whatever workflow: only its step and those after it run, no turn is owed twice,
// and every draft that counts is newer than all that it was written from.
func TestRevisionsLeaveNoDraftBehindItsInputs(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 2))
		var steps []record.Step
		for i := range 2 + random.IntN(4) {
			step := record.Step{ID: fmt.Sprint("s", i), Reviewer: []string{"", "Soot"}[random.IntN(2)], Revisions: new(1)}
			if i > 0 && random.IntN(3) == 0 {
				step.Each = steps[random.IntN(i)].ID
			} else if i > 0 {
				step.After = []string{steps[random.IntN(i)].ID}
			}
			steps = append(steps, step)
		}
		thread := record.Thread{Entries: []record.Entry{{Message: record.Message{Seq: 1, Steps: steps}}}}
		run, owed := func() Run { return Of(thread, thread.Root()) }, map[string]bool{}
		end := func(turn record.Turn, said record.Message) {
			said.Seq, said.Step, said.Item, said.Round = int64(len(thread.Entries)+1), turn.Step, turn.Item, turn.Round
			turn.N, turn.State, turn.Answer = len(thread.Turns), record.Closed, said.Seq
			thread.Entries, thread.Turns = append(thread.Entries, record.Entry{Message: said}), append(thread.Turns, turn)
		}
		var mayRun []string
		for range 5 {
			for due := run().Opens(1e6); due != nil; due = run().Opens(1e6) {
				for _, turn := range due {
					key := fmt.Sprint(turn.Step, turn.Item, turn.Purpose, turn.Round)
					if owed[key] || mayRun != nil && !slices.Contains(mayRun, turn.Step) {
						t.Fatalf("seed %d: %s is owed, where %v may run", seed, key, mayRun)
					}
					said := record.Message{Kind: record.Deliver, Body: strings.Repeat("- a\n", 1+random.IntN(2))}
					if owed[key] = true; turn.Purpose == record.ToReview {
						said.Review = []record.Judgement{record.Approve, record.Approve, record.Revise}[random.IntN(3)]
					}
					end(turn, said)
				}
			}
			r, current := run(), Current(steps, record.MessagesOf(thread.Entries[1:]))
			for _, step := range steps {
				drafts := r.drafts(step.ID)
				if got := Results(current, step.ID); len(got) != len(drafts) {
					t.Fatalf("seed %d: %s has %d results and %d drafts", seed, step.ID, len(got), len(drafts))
				}
				for _, id := range Needs(steps, step) {
					if len(drafts) > 0 && slices.MinFunc(drafts, record.BySeq).Seq < slices.MaxFunc(r.drafts(id), record.BySeq).Seq {
						t.Fatalf("seed %d: %s is older than %s", seed, step.ID, id)
					}
				}
			}
			draft := thread.Turns[random.IntN(len(thread.Turns))]
			if note, _, err := r.Revision(draft); err == nil && draft.Purpose == record.ToDraft {
				end(note, record.Message{Kind: record.Say, Confirmation: record.Revise})
				mayRun = append(after(steps, draft.Step), draft.Step)
			}
		}
	}
}
