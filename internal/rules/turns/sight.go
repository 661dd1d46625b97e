package turns

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/record"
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
