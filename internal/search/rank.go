package search

import (
	"cmp"
	"math"
	"slices"
)

// The ranking is BM25.
var (
	saturation = 1.2
	lengthPull = 0.75
)

const (
	// listBudget is how many entries of lists one search reads, whatever the shelf holds.
	listBudget = 16_000
	// spare is how many texts are read beyond those wanted, since the lists only roughly order them.
	spare = 24

	maxQueryTerms = 320
)

// saturate says, from 0 to below 1, how strongly a text of a relative length holds a term.
func saturate(times int, relative float64) float64 {
	return float64(times) / (float64(times) + saturation*(1-lengthPull+lengthPull*relative))
}

// Query asks for the texts that bear most on a question.
type Query struct {
	Text   string
	Scope  string
	Before int64 // only numbers below this; 0: no bound
	Limit  int
}

// Match is a text that a query found.
type Match struct {
	N     int64
	Score float64
	// Bears says that it shares more with the query than texts do by chance.
	Bears bool
}

func best(matches []Match, limit int) []Match {
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.N, a.N)) })
	return matches[:min(len(matches), limit)]
}

// ranking is one query at work.
type ranking struct {
	Query

	terms  []Term // the first is the scope's
	places map[Term]int
	counts []int // of texts that have each term
}

// Rank gives the best texts first. It reads the lists of the query's rarest terms, and then scores the
// texts that they favour by all of its terms. The tail is the texts that no segment has yet.
func (s Shelf) Rank(q Query, tail []Text) ([]Match, error) {
	r := newRanking(q)
	if len(r.terms) == 1 {
		return nil, nil
	}
	postings, err := s.lookUp(s.Segments, r.terms)
	if err != nil {
		return nil, err
	}
	for _, p := range postings {
		r.counts[p.term] += p.count
	}
	var texts, length int
	for _, segment := range s.Segments {
		texts, length = texts+segment.Texts, length+segment.Length
	}
	tallies := r.tally(tail)
	for _, t := range tallies {
		texts, length = texts+1, length+t.length
		for _, h := range t.held {
			r.counts[h.term]++
		}
	}
	weights := r.weights()
	likely, err := s.likely(r, postings, weights)
	if err != nil {
		return nil, err
	}
	var matches []Match
	for _, t := range append(tallies, r.tally(likely)...) {
		if m := r.score(t, weights, float64(t.length*texts)/float64(length)); m.Score > 0 {
			matches = append(matches, m)
		}
	}
	return best(matches, q.Limit), nil
}

func newRanking(q Query) *ranking {
	seed := scopeTerm(q.Scope)
	r := &ranking{Query: q, terms: []Term{seed}, places: map[Term]int{seed: 0}}
	var asked []word
	for w := range wordsOf(q.Text) {
		asked = append(asked, slices.Clone(w))
	}
	// Of a long request the longest words count, as they tend to be the rarest.
	slices.SortStableFunc(asked, func(a, b word) int { return len(b) - len(a) })
	for _, w := range asked {
		for _, term := range w.terms(seed, nil) {
			if _, known := r.places[term]; !known && len(r.terms) < maxQueryTerms {
				r.places[term], r.terms = len(r.terms), append(r.terms, term)
			}
		}
	}
	r.counts = make([]int, len(r.terms))
	return r
}

// weights gives each term's rarity within the scope.
func (r *ranking) weights() []float64 {
	weights := make([]float64, len(r.terms))
	for t := 1; t < len(weights); t++ {
		weights[t] = math.Log(1 + (float64(max(r.counts[0]-r.counts[t], 0))+0.5)/(float64(r.counts[t])+0.5))
	}
	return weights
}

// likely reads the texts that the rarest terms' lists favour. Where one term's lists pass the budget,
// the newest are read.
func (s Shelf) likely(r *ranking, postings []posting, weights []float64) ([]Text, error) {
	postings = slices.DeleteFunc(postings, func(p posting) bool { return p.term == 0 || r.Before > 0 && p.segment.Low >= r.Before })
	slices.SortFunc(postings, func(a, b posting) int {
		return cmp.Or(r.counts[a.term]-r.counts[b.term], a.term-b.term, cmp.Compare(b.segment.Low, a.segment.Low))
	})
	n, entries := 0, 0
	for ; n < len(postings) && entries < listBudget; n++ {
		entries += postings[n].count
	}
	if err := s.readLists(postings[:n]); err != nil {
		return nil, err
	}
	scores := make(map[int64]float32, min(entries, r.counts[0]))
	for _, p := range postings[:n] {
		for n, strength := range p.segment.read(p.list) {
			scores[n] += float32(weights[p.term]) * strength
		}
	}
	top := newTop(r.Limit + spare)
	for n, score := range scores {
		if m := (Match{N: n, Score: float64(score)}); top.takes(m) && (r.Before == 0 || n < r.Before) && !s.isStale(n) {
			top.add(m)
		}
	}
	if numbers := Numbers(top.matches()); len(numbers) > 0 {
		return s.Texts(numbers)
	}
	return nil, nil
}

// tally is which of the query's terms a text holds.
type tally struct {
	n      int64
	length int
	held   []holding
}

type holding struct{ term, times int }

func (r *ranking) tally(texts []Text) []tally {
	var (
		tallies = make([]tally, len(texts))
		times   = make([]int, len(r.terms))
		terms   []Term
		maybe   [1 << 12]bool // saves looking most terms up
	)
	for _, term := range r.terms {
		maybe[int(term)%len(maybe)] = true
	}
	for i, text := range texts {
		terms = cut(text, terms[:0])
		for _, term := range terms {
			if !maybe[int(term)%len(maybe)] {
				continue
			}
			if t, asked := r.places[term]; asked {
				times[t]++
			}
		}
		tallies[i] = tally{n: text.N, length: len(terms)}
		for t, n := range times {
			if n > 0 {
				tallies[i].held = append(tallies[i].held, holding{t, n})
			}
		}
		clear(times)
	}
	return tallies
}

func (r *ranking) score(t tally, weights []float64, relative float64) Match {
	m := Match{N: t.n, Bears: true}
	for _, h := range t.held {
		m.Score += weights[h.term] * saturate(h.times, relative)
	}
	return m
}
