package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	// The ranking is BM25.
	saturation, lengthPull = 1.2, 0.75
	// unseen is a count of texts with none of the terms, so that a word is rare even on an index of one.
	unseen = 10

	maxQueryTerms = 320
	maxScored     = 64 << 10 // bytes of one text
)

// saturate says, from 0 to below 1, how strongly a text of a relative length holds a term.
func saturate(times int, relative float64) float64 {
	return float64(times) / (float64(times) + saturation*(1-lengthPull+lengthPull*relative))
}

// question is a query's text, cut, with what the index says of its terms.
type question struct {
	terms  []Term
	places map[Term]int
	words  []askedWord

	texts, length int   // of the index
	counts        []int // of the texts that have each term
	weights       []float64
}

// askedWord is the places of a word's terms. In a script without spaces each term is a word.
type askedWord struct {
	places  []int
	letters int
}

func newQuestion(text string) *question {
	q := &question{places: map[Term]int{}}
	var asked []word
	for w := range wordsOf(text, true) {
		asked = append(asked, slices.Clone(w))
	}
	// Of a long request the longest words count, as they tend to be the rarest.
	slices.SortStableFunc(asked, func(a, b word) int { return len(b) - len(a) })
	for _, w := range asked {
		if !w.unspaced() {
			q.addWord(w.terms(nil), len(w.letters()))
			continue
		}
		for term := range slices.Chunk(w.terms(nil), 1) {
			q.addWord(term, 1)
		}
	}
	q.counts = make([]int, len(q.terms))
	return q
}

func (q *question) addWord(terms []Term, letters int) {
	w, known := askedWord{letters: letters}, len(q.terms)
	for _, term := range terms {
		if _, ok := q.places[term]; !ok && len(q.terms) < maxQueryTerms {
			q.places[term], q.terms = len(q.terms), append(q.terms, term)
		}
		if place, ok := q.places[term]; ok {
			w.places = append(w.places, place)
		}
	}
	if len(q.terms) > known {
		q.words = append(q.words, w)
	}
}

// tally is how often a text holds each of a question's terms.
type tally struct {
	n, scope int64
	length   int
	times    []uint8
}

func (q *question) tally(texts []Text) []tally {
	var (
		tallies = make([]tally, len(texts))
		terms   []Term
		maybe   [1 << 12]bool // saves looking most terms up
	)
	for _, term := range q.terms {
		maybe[term%Term(len(maybe))] = true
	}
	for i, text := range texts {
		text.Body = text.Body[:min(len(text.Body), maxScored)]
		terms = cut(text, terms[:0])
		t := tally{text.N, text.Scope, len(terms), make([]uint8, len(q.terms))}
		for _, term := range terms {
			if !maybe[term%Term(len(maybe))] {
				continue
			}
			if place, asked := q.places[term]; asked && t.times[place] < math.MaxUint8 {
				t.times[place]++
			}
		}
		tallies[i] = t
	}
	return tallies
}

// count adds texts that the index lacks to what is known of the index.
func (q *question) count(tallies []tally) {
	for _, t := range tallies {
		q.texts, q.length = q.texts+1, q.length+t.length
		for place, times := range t.times {
			q.counts[place] += min(int(times), 1)
		}
	}
}

// byWorth gives the terms in the order in which their lists are worth reading: the rarest first. A word's other
// terms go further back, since they mostly find the same texts as its rarest.
func (q *question) byWorth() []int {
	const repeating = 6
	costs := slices.Repeat([]float64{math.Inf(1)}, len(q.terms))
	for _, w := range q.words {
		factor := 1.0
		for _, place := range slices.SortedStableFunc(slices.Values(w.places), func(a, b int) int { return q.counts[a] - q.counts[b] }) {
			if costs[place] = min(costs[place], factor*float64(q.counts[place])); q.counts[place] > 0 {
				factor += repeating
			}
		}
	}
	return slices.SortedFunc(maps.Values(q.places), func(a, b int) int { return cmp.Or(cmp.Compare(costs[a], costs[b]), a-b) })
}

// standingFor gives weights by which the terms whose lists are read stand for the rest of their words.
func (q *question) standingFor(read []bool) []float32 {
	weights := make([]float32, len(q.terms))
	for _, w := range q.words {
		var part, whole float64
		for _, place := range w.places {
			if q.counts[place] > 0 {
				whole += q.weights[place]
			}
			if read[place] {
				part += q.weights[place]
			}
		}
		for _, place := range w.places {
			if read[place] {
				weights[place] = max(weights[place], float32(q.weights[place]*whole/part))
			}
		}
	}
	return weights
}

func (q *question) rarity(count int) float64 {
	return math.Log((float64(q.texts) + unseen + 1) / (float64(count) + 0.5))
}

func (q *question) weigh() {
	for _, count := range q.counts {
		q.weights = append(q.weights, q.rarity(count))
	}
}

func (q *question) score(t tally) Match {
	m, relative := Match{N: t.n}, float64(t.length)*float64(q.texts)/float64(q.length)
	for place, times := range t.times {
		m.Score += q.weights[place] * saturate(int(times), relative)
	}
	if m.Score > 0 {
		m.Fit = q.fit(t)
	}
	return m
}

// A text bears on a question if the words that they share are a good part of the question, by their
// letters or by their rarity, or are as telling as one long word that no other text has.
const (
	letterShare  = 0.6
	rarityShare  = 0.25
	tellingTerms = 7
)

func (q *question) fit(t tally) Fit {
	var shared, all struct{ terms, weight float64 }
	for _, w := range q.words {
		in := w.in(t)
		for _, place := range w.places {
			all.terms, all.weight = all.terms+1, all.weight+q.weights[place]
			if in {
				shared.terms, shared.weight = shared.terms+1, shared.weight+q.weights[place]*float64(min(t.times[place], 1))
			}
		}
	}
	switch {
	case shared.terms == 0:
		return Slight
	case shared.terms >= letterShare*all.terms, shared.weight >= rarityShare*all.weight, shared.weight >= tellingTerms*q.rarity(1):
		return Relevant
	}
	return Shared
}

// in reports whether a text seems to have a word in some form: most of its start, half of its terms, or
// as many as a part of a compound has.
func (w askedWord) in(t tally) bool {
	const compoundPart = 5
	held, leading := 0, 0
	for i, place := range w.places {
		if t.times[place] > 0 {
			if held++; held == i+1 {
				leading = held
			}
		}
	}
	start := leading + gramSize - 2 // in letters
	return leading > 0 && 3*start >= 2*w.letters || 2*held > len(w.places) || held >= compoundPart
}
