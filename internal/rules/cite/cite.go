// Package cite finds the passages that an answer cites, and checks its quotations against them.
package cite

import (
	"slices"

	"crows.example/crows/internal/rules/record"
)

// Given is the passages that a turn may cite, by number.
type Given map[int]record.Passage

// Check gives an answer's citations, each once and in the order of their numbers, and the passages
// that they stand for. One missing quotation outweighs any that are found.
func (g Given) Check(answer string) (citations []record.Citation, sources record.Sources) {
	if len(g) == 0 {
		return nil, nil
	}
	for n, quotations := range quotationsOf(answer) {
		passage, given := g[n]
		if !given {
			continue
		}
		c := record.Citation{N: n, Path: passage.Path, At: passage.At}
		if found, missing := locate(passage.Text, quotations); len(missing) > 0 {
			c.Quote = record.QuoteMissing
		} else if len(found) > 0 {
			c.Quote = record.QuoteFound
		}
		citations = append(citations, c)
	}
	slices.SortFunc(citations, func(a, b record.Citation) int { return a.N - b.N })
	for _, c := range citations {
		sources = append(sources, record.Source{N: c.N, Passage: g[c.N].Name()})
	}
	return citations, sources
}

// Prune drops the citations that an entry's text no longer makes.
func Prune(entry *record.Entry) {
	if len(entry.Sources) == 0 {
		return
	}
	cited := quotationsOf(entry.Body)
	gone := func(n int) bool { _, still := cited[n]; return !still }
	entry.Citations = slices.DeleteFunc(slices.Clone(entry.Citations), func(c record.Citation) bool { return gone(c.N) })
	entry.Sources = slices.DeleteFunc(slices.Clone(entry.Sources), func(s record.Source) bool { return gone(s.N) })
}

// Mark cuts the passage that an answer cites as [n] into parts, of which every second one is quoted
// there, and gives the quotations that it does not hold.
func Mark(answer string, n int, passage string) (parts, missing []string) {
	found, missing := locate(passage, quotationsOf(answer)[n])
	slices.SortFunc(found, func(a, b span) int { return a.from - b.from })
	at := 0
	for _, s := range found {
		if s.to > at {
			from := max(s.from, at)
			parts, at = append(parts, passage[at:from], passage[from:s.to]), s.to
		}
	}
	return append(parts, passage[at:]), missing
}

// Carry gives numbers beside those taken to what some messages cite, for a turn that is shown them.
// A passage keeps the number that it had, where that is free.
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
