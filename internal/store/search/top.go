package search

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/words"
)

// top keeps the best of very many matches.
type top struct {
	limit int
	kept  []Match
	floor *Match // the worst that was kept when they were last sorted out
}

func newTop(limit int) *top { return &top{limit: limit} }

// takes reports whether a match may be among the best.
func (t *top) takes(m Match) bool {
	return t.floor == nil || m.Score > t.floor.Score || m.Score == t.floor.Score && m.N > t.floor.N
}

func (t *top) add(m Match) {
	if t.kept = append(t.kept, m); len(t.kept) > 2*t.limit && t.limit > 0 {
		t.kept = t.matches()
		t.floor = new(t.kept[t.limit-1])
	}
}

func (t *top) matches() []Match { return best(t.kept, t.limit) }

// Numbers gives the matches' numbers, in their order.
func Numbers(matches []Match) []int64 {
	return words.Each(matches, func(m Match) int64 { return m.N })
}

func best(matches []Match, limit int) []Match {
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.N, a.N)) })
	return matches[:min(len(matches), limit)]
}
