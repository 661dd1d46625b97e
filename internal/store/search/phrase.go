package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

// MayHold gives, in order, the numbers of the texts that may hold a phrase, and of the neighbours
// between which it may have been cut.
func (s Index) MayHold(phrase string) ([]int64, error) {
	var asked []Needles
	for field := range strings.FieldsSeq(phrase) {
		if needles := NeedlesOf(field + " "); len(needles) > 0 {
			asked = append(asked, needles)
		}
	}
	if asked == nil { // only signs, which any text may have
		asked = []Needles{nil}
	}
	holders := make([][]int64, len(asked)) // of each word
	for i, needles := range asked {
		for _, segment := range s.Segments {
			suspects, err := s.Suspects(segment, needles)
			if err != nil {
				return nil, err
			}
			slices.Reverse(suspects)
			holders[i] = append(holders[i], suspects...)
		}
		if slices.Sort(holders[i]); len(holders[i]) == 0 {
			return nil, nil
		}
	}
	// run counts the words that a text has, from the i-th on.
	run := func(n int64, i int) (count int) {
		for _, list := range holders[i:] {
			if _, has := slices.BinarySearch(list, n); !has {
				break
			}
			count++
		}
		return count
	}
	var numbers []int64
	for _, n := range holders[0] {
		leading := 1 + run(n, 1)
		if cut := min(leading, len(asked)-1); cut > 0 && cut+run(n+1, cut) == len(asked) {
			numbers = append(numbers, n, n+1)
		} else if leading == len(asked) {
			numbers = append(numbers, n)
		}
	}
	return slices.Compact(numbers), nil
}

// Phrase is some exact words, in any case and with any space between them.
type Phrase []string

// PhraseOf cuts a text that is not blank.
func PhraseOf(text string) Phrase { return strings.Fields(plain(text)) }

func plain(text string) string { return strings.ReplaceAll(words.Key(text), "’", "'") }

// Count gives how often the phrase starts in a text. It may end in the one that follows.
func (p Phrase) Count(text, following string) (times int) {
	text = plain(text)
	end := len(text)
	if len(p) > 1 && following != "" {
		text += " " + plain(following)
	}
	for from := 0; from < end; {
		i := strings.Index(text[from:end], p[0])
		if i < 0 {
			break
		}
		start := from + i
		from = start + 1
		if rest, found := p.cut(text[start:]); found && !joined(text[:start], p[0]) && !joined(p[len(p)-1], rest) {
			times, from = times+1, len(text)-len(rest)
		}
	}
	return times
}

// cut gives what follows the phrase, if a text starts with it.
func (p Phrase) cut(text string) (rest string, found bool) {
	for i, word := range p {
		rest = strings.TrimLeftFunc(text, unicode.IsSpace)
		if i > 0 && len(rest) == len(text) {
			return "", false
		}
		if text, found = strings.CutPrefix(rest, word); !found {
			return "", false
		}
	}
	return text, true
}

// joined reports whether a word runs on from one text into the next.
func joined(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	return words.InSpacedWord(last) && words.InSpacedWord(first)
}
