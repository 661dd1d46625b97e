package turns

import (
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
)

// Visible gives the messages of its own thread that a turn may see, the person's first.
func Visible(t record.Thread, turn record.Turn) []*record.Entry {
	request := t.Entry(turn.Request)
	if turn.Step != "" { // a plan names every step's task, so only the person's words are shown
		return append([]*record.Entry{t.Root()}, workflow.Of(t, request).Sees(turn)...)
	}
	var seen []*record.Entry
	for i := range t.Entries {
		if entry := &t.Entries[i]; entry.Seq <= request.Seq && entry.Stall == "" && !entry.ReplacedBefore(request.Seq) {
			seen = append(seen, entry)
		}
	}
	var earlier []*record.Entry
	switch {
	case turn.Purpose == record.ToDecide: // it is shown the answers without their authors
	case request.Mode == record.Conspiracy:
		earlier = answersOf(t, request, turn.Round-1)
		own := func(e *record.Entry) bool { return t.Room.Renames.Entry(e).Author == t.Room.Renames.Turn(turn).Crow }
		if i := slices.IndexFunc(earlier, own); i > 0 {
			earlier[0], earlier[i] = earlier[i], earlier[0] // its own answer follows the question
		}
	case request.Mode == record.Direct: // never an answer that it is to replace, only the claim that it is to finish
		for _, other := range t.Turns[:turn.N] {
			if turn.Purpose == record.ToFinish && other.Request == request.Seq && t.Answered(other) && t.Entry(other.Answer).Kind == record.Claim {
				earlier = []*record.Entry{t.Entry(other.Answer)}
			}
		}
	default:
		for _, other := range t.Turns {
			if other.Request == request.Seq && t.Answered(other) && stage(t, other) <= stage(t, turn) {
				earlier = append(earlier, t.Entry(other.Answer))
			}
		}
		slices.SortFunc(earlier, record.BySeq)
	}
	return slices.DeleteFunc(append(seen, earlier...), func(e *record.Entry) bool { return e.Erased })
}
