package turns

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
)

// Sight gives what a request's turns see of their nest: their topic up to the request, and base, which
// that topic has from those it branches from. An edited request sees what its first version saw.
func Sight(t record.Thread, request int64, base record.Sight) record.Sight {
	own := record.LogPrefix{Topic: t.Root().Topic, Before: cmp.Or(t.Root().First, request)}
	return record.Sight{Prefixes: append([]record.LogPrefix{own}, base.Prefixes...), Also: base.Also}
}

// Branch gives what a topic that branches from a message starts with: that message, and all that it saw.
func Branch(t record.Thread, from *record.Entry, base record.Sight) record.Sight {
	request, seen := from.Seq, []*record.Entry{from}
	if i := slices.IndexFunc(t.Turns, func(turn record.Turn) bool { return turn.Answer == from.Seq }); i >= 0 {
		turn := t.Turns[i]
		request = turn.Request
		if !t.Entry(request).Erased { // erasing takes a workflow's steps, which Visible needs
			seen = append(seen, Visible(t, turn)...)
		}
		for i := range t.Entries {
			if entry := &t.Entries[i]; turn.Purpose == record.ToClose && entry.Step != "" && entry.History { // the drafts
				seen = append(seen, entry)
			}
		}
		if turn.Purpose == record.ToDecide {
			seen = append(seen, PanelOf(t, t.Entry(request)).Answers...)
		}
	}
	var sight record.Sight
	if !t.Root().Fresh {
		sight = Sight(t, request, base)
	}
	sight.Also = slices.Clone(sight.Also)
	for _, entry := range seen {
		if entry.Seq <= from.Seq && entry.Stall == "" && !entry.ReplacedBefore(from.Seq) {
			sight.Also = append(sight.Also, entry.Seq)
		}
	}
	return sight
}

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
