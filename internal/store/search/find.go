package search

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

// shortestStart is the fewest letters that stand for a longer word.
const shortestStart = gramSize - 1

// Needles are the words of a query that a text must all have, whatever their case and accents.
type Needles []needle

type needle struct {
	word

	start bool // it may be the start of a longer word
}

// NeedlesOf cuts a query. Its last word may be unfinished, unless something follows it or it is a
// number. A script without spaces has each pair of neighbours for a word.
func NeedlesOf(query string) (needles Needles) {
	for w := range wordsOf(query, false) {
		letters := w.letters()
		size := len(letters)
		if w.unspaced() {
			size = min(size, 2)
		}
		for i := range len(letters) - size + 1 {
			needles = append(needles, needle{word: slices.Concat(word{edge}, letters[i:i+size], word{edge})})
		}
	}
	if last, _ := utf8.DecodeLastRuneInString(query); words.InWord(last) && len(needles) > 0 {
		n := &needles[len(needles)-1]
		n.start = len(n.letters()) >= shortestStart && slices.ContainsFunc(n.letters(), func(r rune) bool { return r > '9' })
	}
	slices.SortStableFunc(needles, func(a, b needle) int { return slices.Compare(a.word, b.word) })
	return slices.CompactFunc(needles, func(a, b needle) bool { return slices.Equal(a.word, b.word) })
}

// In reports whether a text holds every needle.
func (needles Needles) In(text string) bool {
	missing := slices.Clone(needles)
	for w := range wordsOf(text, false) {
		if missing = slices.DeleteFunc(missing, func(n needle) bool { return n.is(w) }); len(missing) == 0 {
			return true
		}
	}
	return false
}

func (n needle) is(w word) bool {
	letters := n.letters()
	switch {
	case n.unspaced():
		for i := range len(w) - len(letters) {
			if slices.Equal(w[i:i+len(letters)], letters) {
				return true
			}
		}
		return false
	case n.start:
		return len(w) >= len(n.word) && slices.Equal(w[1:1+len(letters)], letters)
	}
	return slices.Equal(w, n.word)
}

// clues gives a few terms that every text with the needle has.
func (n needle) clues() []Term {
	terms := n.terms(nil)
	last := len(terms) - 1
	switch size := len(n.letters()); {
	case n.unspaced():
		return terms[max(last, 0):]
	case n.start && size < stemSize:
		return terms[:last-1]
	case n.start:
		return []Term{terms[last], terms[last-2]}
	case size < stemSize:
		return terms[last:]
	}
	return terms[last-1:]
}

// Suspects gives the numbers of a segment's texts that may have the needles, newest first.
func (s Index) Suspects(segment Segment, needles Needles) ([]int64, error) {
	var terms []Term
	for _, n := range needles {
		terms = append(terms, n.clues()...)
	}
	if len(terms) == 0 { // one letter of an alphabet without spaces
		terms = append(terms, anyText)
	}
	postings, err := s.lookUp([]Segment{segment}, terms)
	if err != nil {
		return nil, err
	}
	var numbers []int64
	if len(postings) == len(terms) {
		if numbers, err = s.intersect(postings); err != nil {
			return nil, err
		}
	}
	for _, r := range s.Stale {
		if segment.Has(r.Low) {
			numbers = append(numbers, r.Low)
		}
	}
	slices.SortFunc(numbers, func(a, b int64) int { return cmp.Compare(b, a) })
	return slices.Compact(numbers), nil
}

// intersect goes from the shortest list, and stops once reading the texts is the quicker way.
func (s Index) intersect(postings []posting) (numbers []int64, err error) {
	const entriesPerText = 1000
	slices.SortFunc(postings, func(a, b posting) int { return a.count - b.count })
	for i, p := range postings {
		if i > 0 && len(numbers)*entriesPerText < p.count {
			break
		}
		if err := s.readLists(postings[i : i+1]); err != nil {
			return nil, err
		}
		if i == 0 {
			numbers = postings[i].numbers()
			continue
		}
		both, at := numbers[:0], 0
		for n := range p.segment.read(postings[i].list) {
			for at < len(numbers) && numbers[at] < n {
				at++
			}
			if at < len(numbers) && numbers[at] == n {
				both = append(both, n)
			}
		}
		numbers = both
	}
	return numbers, nil
}
