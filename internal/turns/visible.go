package turns

import (
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/workflow"
)

// Visible gives the messages of its own thread that a turn may see, the person's first.
func Visible(t record.Thread, turn record.Turn) []*record.Entry {
	request := t.Entry(turn.Request)
	if turn.Step != "" { // a plan names every step's task, so only the person's words are shown
		return append([]*record.Entry{t.Root()}, workflow.Of(t, request).Sees(turn)...)
	}
	var seen []*record.Entry
	for i := range t.Entries {
		if entry := &t.Entries[i]; entry.Seq <= request.Seq && entry.Stall == "" {
			seen = append(seen, entry)
		}
	}
	var earlier []*record.Entry
	switch {
	case turn.Purpose == record.ToDecide: // it is shown the answers without their authors
	case request.Mode == record.Conspiracy:
		earlier = answersOf(t, request, turn.Round-1)
		if i := slices.IndexFunc(earlier, func(e *record.Entry) bool { return e.Author == turn.Crow }); i > 0 {
			earlier[0], earlier[i] = earlier[i], earlier[0] // its own answer follows the question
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
