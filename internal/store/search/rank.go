package search

import (
	"cmp"
	"math"
	"slices"

	"crows.example/crows/internal/rules/words"
)

const (
	// listBudget is how many entries of lists one search reads, whatever the index holds.
	listBudget = 8000
	// spare is how many texts are read beyond those wanted, since the lists only roughly order them.
	spare = 8
	// fairSample is how many texts a segment must have to show which terms are common.
	fairSample = 4000
)

// Query asks for the texts that are most relevant to a question.
type Query struct {
	Text   string
	Within []Prefix // none: the whole index
	Also   []int64  // single texts beside those
	Limit  int
	// Wants, if set, reports whether the query is for any of the texts in a range.
	Wants func(Range) bool
}

// Prefix is the texts of one scope below a number.
type Prefix struct {
	Scope  int64
	Before int64
}

// Takes reports whether a text is among those that the query is for.
func (q Query) Takes(n, scope int64) bool {
	return q.wants(n, n+1) && (len(q.Within) == 0 || slices.Contains(q.Also, n) ||
		slices.ContainsFunc(q.Within, func(s Prefix) bool { return s.Scope == scope && n < s.Before }))
}

func (q Query) wants(low, high int64) bool { return q.Wants == nil || q.Wants(Range{low, high}) }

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
	Slight   Fit = iota // it has some of the query's letters
	Shared              // it has one of its words
	Relevant            // it seems to be about the same thing
)

// Rank gives the best texts first. It reads the lists of the query's rarest terms, and then scores the
// texts that they favour by all of its terms. The tail is the texts that no segment has yet.
func (s Index) Rank(q Query, tail []Text) ([]Match, error) {
	asked := newQuestion(q.Text)
	if len(asked.terms) == 0 {
		return nil, nil
	}
	postings, err := s.survey(asked)
	if err != nil {
		return nil, err
	}
	tallies := asked.tally(tail)
	asked.count(tallies)
	asked.weigh()
	likely, err := s.likely(q, asked, postings)
	if err != nil {
		return nil, err
	}
	var strengths map[int64]float64
	if len(q.Within) == 0 { // messages are no tables
		var more []Text
		if more, strengths, err = s.labelledTexts(q); err != nil {
			return nil, err
		}
		likely = append(slices.DeleteFunc(likely, func(text Text) bool { return strengths[text.N] > 0 }), more...)
	}
	var matches []Match
	for _, t := range append(tallies, asked.tally(likely)...) {
		if m := asked.score(t); m.Score > 0 && q.Takes(t.n, t.scope) {
			if strength := strengths[t.n]; strength > 0 { // the pair counts as a short word that no other text has
				m.Score, m.Fit = m.Score+strength*asked.rarity(1), Relevant
			}
			matches = append(matches, m)
		}
	}
	return best(matches, q.Limit), nil
}

// survey counts the question's terms, and gives their postings. On a large index most terms are too
// common for their lists to be read: the largest segment tells which, and stands for the others.
func (s Index) survey(asked *question) ([]posting, error) {
	segments := slices.SortedFunc(slices.Values(s.Segments), func(a, b Segment) int { return b.Texts - a.Texts })
	for _, segment := range segments {
		asked.texts, asked.length = asked.texts+segment.Texts, asked.length+segment.Length
	}
	sampled := len(segments)
	if sampled > 1 && segments[0].Texts >= fairSample {
		sampled = 1
	}
	postings, err := s.lookUp(segments[:sampled], asked.terms)
	for _, p := range postings {
		asked.counts[p.term] += p.count
	}
	if sampled == len(segments) || err != nil {
		return postings, err
	}
	var rare []Term
	entries := 0
	for _, place := range asked.byWorth() {
		guess := int(int64(asked.counts[place]) * int64(asked.texts) / int64(segments[0].Texts))
		if entries < listBudget {
			rare, entries = append(rare, asked.terms[place]), entries+guess
		} else {
			asked.counts[place] = guess
		}
	}
	postings = slices.DeleteFunc(postings, func(p posting) bool { return !slices.Contains(rare, asked.terms[p.term]) })
	more, err := s.lookUp(segments[1:], rare)
	for _, p := range more {
		p.term = asked.places[rare[p.term]]
		asked.counts[p.term] += p.count
		postings = append(postings, p)
	}
	return postings, err
}

type score struct {
	n   uint32
	sum float32
}

// likely reads the texts most likely to match, going by the index lists of the rarest terms. If one term's lists
// are longer than the budget, only the newest are read.
func (s Index) likely(q Query, asked *question, postings []posting) ([]Text, error) {
	filter, err := s.newScopeFilter(q)
	if err != nil {
		return nil, err
	}
	postings = slices.DeleteFunc(postings, func(p posting) bool { return !filter.takesAnyOf(p.segment) || !q.wants(p.segment.Low, p.segment.High) })
	order, read := make([]int, len(asked.terms)), make([]bool, len(asked.terms))
	for i, place := range asked.byWorth() {
		order[place] = i
	}
	slices.SortFunc(postings, func(a, b posting) int {
		return cmp.Or(order[a.term]-order[b.term], cmp.Compare(b.segment.Low, a.segment.Low))
	})
	n, entries := 0, 0
	for ; n < len(postings) && entries < listBudget; n++ {
		entries, read[postings[n].term] = entries+postings[n].count, true
	}
	weights := asked.standingFor(read)
	if err := s.readLists(postings[:n]); err != nil {
		return nil, err
	}
	seen, scores := newPlaces(min(entries, asked.texts)), make([]score, 0, min(entries, asked.texts))
	for _, p := range postings[:n] {
		weight := weights[p.term]
		for n, strength := range p.segment.read(p.list) {
			place, isNew := seen.of(uint32(n))
			if isNew {
				scores = append(scores, score{n: uint32(n)})
			}
			scores[place].sum += weight * strength
		}
	}
	top := newTop(q.Limit + spare)
	for _, score := range scores {
		if m := (Match{N: int64(score.n), Score: float64(score.sum)}); top.takes(m) && !s.isStale(m.N) && q.wants(m.N, m.N+1) && filter.takes(m.N) {
			top.add(m)
		}
	}
	if filter.err != nil {
		return nil, filter.err
	}
	indexed := slices.DeleteFunc(slices.Clone(q.Also), func(n int64) bool { return n >= s.End() })
	return s.Texts(slices.Compact(slices.Sorted(slices.Values(append(Numbers(top.matches()), indexed...)))))
}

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

// shares is the share of a message's score that goes to each of those around it, from four before it
// to four after: an answer follows its question.
var shares = [...]float64{0.1, 0.1, 0.3, 0.3, 1, 0.6, 0.4, 0.2, 0.2}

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
		for i, share := range shares {
			scores[m.N+int64(i-len(shares)/2)] += share * m.Score * m.Score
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
