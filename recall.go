package crows

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

const (
	recallShare  = 8    // recalled messages take at most this fraction of the context
	recallTerms  = 10   // words of a request that are looked up
	recallHits   = 16   // newest matches read for each, whatever the nest's size
	recallRarity = 0.05 // a word in more of the messages than this says nothing about the request
	recallText   = 2000 // characters of a long request that are read for words
)

// recall adds the messages before the window that share the request's rarer words.
func (f *Flock) recall(ctx context.Context, c *composer, budget int) error {
	before := c.layout.From
	scores := map[int64]float64{}
	for _, term := range recallWords(c.job) {
		hits, err := f.store.Search(ctx, store.Query{Rooms: []int64{c.room.ID}, Terms: []string{term}, Before: before, Limit: recallHits})
		if err != nil {
			return err
		}
		if weight := rarity(hits, before); weight > 0 {
			for _, hit := range hits {
				scores[hit.Seq] += weight
			}
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b int64) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a)) })
	if best = best[:min(len(best), 2*recallHits)]; len(best) == 0 {
		return nil
	}
	found, err := read(ctx, f, func(tx store.Tx) ([]record.Entry, error) { return tx.Entries(c.room, best...) })
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b record.Entry) int { return slices.Index(best, a.Seq) - slices.Index(best, b.Seq) })
	budget -= stubTokens // the notes around them
	for i := range found {
		entry := &found[i]
		cost := bodyTokens(entry) + stubTokens*len(entry.Attachments)
		if !entry.History || !c.inHistory(entry, c.job.turn.Root) || cost > budget {
			continue
		}
		budget -= cost
		c.layout.Recalled = append(c.layout.Recalled, c.list(entry)...)
		if len(entry.Attachments) > 0 {
			c.layout.NoFiles = append(c.layout.NoFiles, entry.Seq)
		}
	}
	slices.Sort(c.layout.Recalled)
	return nil
}

// recallWords gives the words worth looking up: the longest, as they tend to be the rarest.
func recallWords(j *job) []string {
	terms := words.Terms(clip(j.request().Body, recallText) + " " + clip(j.thread.root().Body, recallText))
	names := words.Terms(Quill + " all " + j.turn.Crow)
	terms = slices.DeleteFunc(terms, func(term string) bool { return slices.Contains(fillers, term) || slices.Contains(names, term) })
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
