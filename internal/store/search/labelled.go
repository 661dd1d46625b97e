package search

import (
	"slices"
	"strings"
	"unicode"
)

// A number tells little by itself: in a table of tickets, 45 is also minutes and prices. So where a
// question has "ticket 45", the texts in which the number follows that word go first.

const (
	labelReach  = 2 // words before a number, as in "ticket number 45"
	labelSize   = 5 // letters of a label that count, whatever its ending
	maxLabelled = 6 // pairs of one question
	// labelledBudget is how many texts one search reads for them.
	labelledBudget = 4000
)

// labelled is a number with the start of a word that stands just before it.
type labelled struct{ label, number string }

// labelledIn gives the labelled numbers of a line, and its first number.
func labelledIn(line string) (pairs []labelled, first string) {
	var before []string
	for w := range wordsOf(line, false) {
		letters := w.letters()
		if !unicode.IsDigit(letters[0]) {
			if w.unspaced() { // a clause, whose last word is the label
				letters = letters[max(len(letters)-2, 0):]
			}
			before = append(before, string(letters[:min(len(letters), labelSize)]))
			continue
		}
		if first == "" {
			first = string(letters)
		}
		for _, label := range before[max(len(before)-labelReach, 0):] {
			pairs = append(pairs, labelled{label, string(letters)})
		}
		before = before[:0]
	}
	return pairs, first
}

// strengthIn gives 1 if a text has the word followed by the number, less if a table's row starts with the number,
// and otherwise 0.
func (l labelled) strengthIn(text string) (strength float64) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, l.number) {
			continue
		}
		if pairs, _ := labelledIn(line); slices.Contains(pairs, l) {
			return 1
		}
		if cell, _, isRow := strings.Cut(line, " | "); isRow {
			if _, key := labelledIn(cell); key == l.number {
				strength = 0.5
			}
		}
	}
	return strength
}

// labelledTexts gives the texts that have a query's labelled numbers, and how strongly each has them.
func (s Index) labelledTexts(q Query) (found []Text, strengths map[int64]float64, err error) {
	pairs, _ := labelledIn(q.Text)
	pairs = slices.DeleteFunc(pairs, func(l labelled) bool { return len(l.label) < shortestStart })
	strengths, budget := map[int64]float64{}, labelledBudget
	for _, pair := range pairs[:min(len(pairs), maxLabelled)] {
		var numbers []int64
		for _, segment := range s.Segments {
			suspects, err := s.Suspects(segment, NeedlesOf(pair.number+" "+pair.label))
			if err != nil {
				return nil, nil, err
			}
			numbers = append(numbers, slices.DeleteFunc(suspects, func(n int64) bool { return !q.wants(n, n+1) })...)
		}
		texts, err := s.Texts(numbers[:min(len(numbers), budget)])
		if err != nil {
			return nil, nil, err
		}
		budget -= len(texts)
		for _, text := range texts {
			if strength := pair.strengthIn(text.Body); strength > 0 {
				if strengths[text.N] == 0 {
					found = append(found, text)
				}
				strengths[text.N] += strength
			}
		}
	}
	return found, strengths, nil
}
