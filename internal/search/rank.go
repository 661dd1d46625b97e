package search

import (
	"cmp"
	"math"
	"slices"
)

const (
	// listBudget is how many entries of lists one search reads, whatever the shelf holds.
	listBudget = 16_000
	// spare is how many texts are read beyond those wanted, since the lists only roughly order them.
	spare = 20
)

// Query asks for the texts that bear most on a question.
type Query struct {
	Text   string
	Within []Stretch // none: the whole shelf
	Also   []int64   // single texts beside those
	Limit  int
}

// Stretch is the texts of one scope below a number.
type Stretch struct {
	Scope  int64
	Before int64
}

// Takes reports whether a text is among those that the query is for.
func (q Query) Takes(n, scope int64) bool {
	return len(q.Within) == 0 || slices.Contains(q.Also, n) ||
		slices.ContainsFunc(q.Within, func(s Stretch) bool { return s.Scope == scope && n < s.Before })
}

// End gives a number that none of those texts reaches.
func (q Query) End() int64 {
	if len(q.Within) == 0 {
		return math.MaxInt64
	}
	end := slices.Max(append([]int64{0}, q.Also...)) + 1
	for _, s := range q.Within {
		end = max(end, s.Before)
	}
	return end
}

// Match is a text that a query found.
type Match struct {
	N     int64
	Score float64
	Fit   Fit
}

// Fit says how far a match goes beyond chance.
type Fit int

// The fits, from the least.
const (
	Slight  Fit = iota // it has some of the query's letters
	Shared             // it has one of its words
	Bearing            // it seems to be about the same thing
)

// Rank gives the best texts first. It reads the lists of the query's rarest terms, and then scores the
// texts that they favour by all of its terms. The tail is the texts that no segment has yet.
func (s Shelf) Rank(q Query, tail []Text) ([]Match, error) {
	asked := newQuestion(q.Text)
	if len(asked.terms) == 0 {
		return nil, nil
	}
	postings, err := s.lookUp(s.Segments, asked.terms)
	if err != nil {
		return nil, err
	}
	for _, p := range postings {
		asked.counts[p.term] += p.count
	}
	for _, segment := range s.Segments {
		asked.texts, asked.length = asked.texts+segment.Texts, asked.length+segment.Length
	}
	tallies := asked.tally(tail)
	asked.count(tallies)
	asked.weigh()
	likely, err := s.likely(q, asked, postings)
	if err != nil {
		return nil, err
	}
	var matches []Match
	for _, t := range append(tallies, asked.tally(likely)...) {
		if m := asked.score(t); m.Score > 0 && q.Takes(t.n, t.scope) {
			matches = append(matches, m)
		}
	}
	return best(matches, q.Limit), nil
}

// likely reads the texts that the rarest terms' lists favour. Where one term's lists pass the budget,
// the newest are read.
func (s Shelf) likely(q Query, asked *question, postings []posting) ([]Text, error) {
	sieve, err := s.sieve(q)
	if err != nil {
		return nil, err
	}
	postings = slices.DeleteFunc(postings, func(p posting) bool { return !sieve.takesAnyOf(p.segment) })
	slices.SortFunc(postings, func(a, b posting) int {
		return cmp.Or(asked.counts[a.term]-asked.counts[b.term], a.term-b.term, cmp.Compare(b.segment.Low, a.segment.Low))
	})
	n, entries := 0, 0
	for ; n < len(postings) && entries < listBudget; n++ {
		entries += postings[n].count
	}
	if err := s.readLists(postings[:n]); err != nil {
		return nil, err
	}
	scores := make(map[int64]float32, min(entries, asked.texts))
	for _, p := range postings[:n] {
		for n, strength := range p.segment.read(p.list) {
			scores[n] += float32(asked.weights[p.term]) * strength
		}
	}
	top := newTop(q.Limit + spare)
	for n, score := range scores {
		if m := (Match{N: n, Score: float64(score)}); top.takes(m) && !s.isStale(n) && sieve.takes(n) {
			top.add(m)
		}
	}
	if sieve.err != nil {
		return nil, sieve.err
	}
	indexed := slices.DeleteFunc(slices.Clone(q.Also), func(n int64) bool { return n >= s.End() })
	return s.Texts(slices.Compact(slices.Sorted(slices.Values(append(Numbers(top.matches()), indexed...)))))
}

// lent is the share of a message's score that goes to each of those around it, from four before it
// to four after: an answer follows its question.
var lent = [...]float64{0.1, 0.1, 0.3, 0.3, 1, 0.6, 0.4, 0.2, 0.2}

// Spread ranks messages, given best first, with their neighbours, since an answer seldom repeats the words of its
// question. Scores are squared, so that many weak matches do not outweigh a strong one, and what falls
// far behind the best is left out.
func Spread(matches []Match) []Match {
	const farBehind = 0.15
	scores := map[int64]float64{}
	for _, m := range matches {
		if m.Score < farBehind*matches[0].Score {
			break
		}
		for i, share := range lent {
			scores[m.N+int64(i-len(lent)/2)] += share * m.Score * m.Score
		}
	}
	var spread []Match
	for n, score := range scores {
		if n > 0 {
			spread = append(spread, Match{N: n, Score: score})
		}
	}
	return best(spread, len(spread))
}
