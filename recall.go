package crows

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"crows.example/crows/internal/fit"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

const (
	recallTerms  = 10   // words of a request that are looked up
	recallHits   = 16   // newest matches read for each, whatever the nest's size
	recallRarity = 0.05 // a word in more of the messages than this says nothing about the request
)

// Recall gives the messages below a seq that share a text's rarer words.
func (l nestLog) Recall(text string, before int64) ([]record.Entry, error) {
	if l.room.Hidden != nil {
		return nil, nil
	}
	scores := map[int64]float64{}
	for _, term := range recallWords(text, l.crow) {
		hits, err := l.store.Search(l.ctx, store.Query{Rooms: []int64{l.room.ID}, Terms: []string{term}, Before: before, Limit: recallHits})
		if err != nil {
			return nil, err
		}
		if weight := rarity(hits, before); weight > 0 {
			for _, hit := range hits {
				scores[hit.Seq] += weight
			}
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b int64) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a)) })
	best = best[:min(len(best), 2*recallHits)]
	found, err := l.Entries(best...)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b record.Entry) int { return slices.Index(best, a.Seq) - slices.Index(best, b.Seq) })
	return found, nil
}

// recallWords gives the words worth looking up: the longest, as they tend to be the rarest.
func recallWords(text, crow string) []string {
	terms := words.Terms(text)
	names := words.Terms(Quill + " all " + crow)
	terms = slices.DeleteFunc(terms, func(term string) bool { return fit.Filler(term) || slices.Contains(names, term) })
	slices.SortStableFunc(terms, func(a, b string) int { return len(b) - len(a) })
	return terms[:min(len(terms), recallTerms)]
}

// rarity weighs a word by its newest hits below a seq, or gives 0 for a common one. How far back
// a fixed number of hits reaches tells how common it is, without counting them all.
func rarity(hits []store.Hit, before int64) float64 {
	if len(hits) == 0 {
		return 0
	}
	span := before
	if len(hits) == recallHits {
		span -= hits[len(hits)-1].Seq
	}
	share := float64(len(hits)) / float64(span)
	if share > recallRarity && len(hits) > 2 {
		return 0
	}
	return -math.Log(share)
}
