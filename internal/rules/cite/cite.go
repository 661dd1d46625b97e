// Package cite finds the passages that an answer cites, and checks its quotations against them.
package cite

import (
	"slices"

	"crows.example/crows/internal/rules/record"
)

// Prune drops the citations that an entry's text no longer makes.
func Prune(entry *record.Entry) {
	if len(entry.Sources) == 0 {
		return
	}
	marks := everyMark(entry.Body)
	gone := func(n int) bool {
		return !slices.ContainsFunc(marks, func(m mark) bool { return slices.Contains(m.numbers, n) })
	}
	entry.Citations = slices.DeleteFunc(slices.Clone(entry.Citations), func(c record.Citation) bool { return gone(c.N) })
	entry.Sources = slices.DeleteFunc(slices.Clone(entry.Sources), func(s record.Source) bool { return gone(s.N) })
}

// Carry numbers the passages that some earlier messages cite, so that a turn which is shown those
// messages can cite them too. A passage keeps its old number unless that is taken.
func Carry(taken record.Sources, shown []*record.Entry) (carried record.Sources) {
	all := slices.Clone(taken)
	var displaced record.Sources
	for _, entry := range shown {
		for _, source := range entry.Sources {
			switch {
			case all.Number(source.Passage) > 0:
			case slices.ContainsFunc(all, func(s record.Source) bool { return s.N == source.N }):
				displaced = append(displaced, source)
			default:
				all = append(all, source)
			}
		}
	}
	for _, source := range displaced {
		if all.Number(source.Passage) == 0 {
			all = append(all, record.Source{N: all.Next(), Passage: source.Passage})
		}
	}
	return all[len(taken):]
}

// Renumber gives a copy of an entry whose text cites its passages by the numbers that they have in
// sources. Where nothing changes it gives the entry itself.
func Renumber(entry *record.Entry, sources record.Sources) *record.Entry {
	changed := map[int]int{}
	for _, own := range entry.Sources {
		if n := sources.Number(own.Passage); n > 0 && n != own.N {
			changed[own.N] = n
		}
	}
	if len(changed) == 0 {
		return entry
	}
	renumbered := *entry
	renumbered.Body = replaceNumbers(entry.Body, changed)
	return &renumbered
}
