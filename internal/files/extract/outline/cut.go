package outline

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/files/extract/inline"
)

// A passage's size, in letters.
const shortPassage, longPassage = 300, 1000

// weight is how many letters a character is worth: one that is a word or a syllable says more.
func weight(r rune) int {
	if r >= 0x2E80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
		return 3
	}
	return 1
}

func size(text string) (letters int) {
	for _, r := range text {
		letters += weight(r)
	}
	return letters
}

// pieces cuts a text into even pieces no longer than a passage, and yields their bounds.
func pieces(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, left := 0, size(text); from < len(text); {
			to := len(text)
			if left > longPassage {
				to = from + bestCut(text[from:], left/(left/longPassage+1))
			}
			left -= size(text[from:to])
			start := to - len(strings.TrimLeft(text[from:to], "\n"))
			if from > 0 && text[from-1] != '\n' { // a line keeps its indent
				start = to - len(strings.TrimLeftFunc(text[from:to], unicode.IsSpace))
			}
			if end := from + len(strings.TrimRightFunc(text[from:to], unicode.IsSpace)); end > start && !yield(start, end) {
				return
			}
			from = to
		}
	}
}

// bestCut finds the strongest break in a text that is too long, and of those the nearest to want.
func bestCut(text string, want int) (cut int) {
	best, letters := -1<<31, 0
	var last, beforeLast rune
	struck := false // a cut there would part struck words from their mark
	for at, r := range text {
		if letters > longPassage {
			break
		}
		if letters >= shortPassage {
			score := strength(beforeLast, last, r)*longPassage - max(letters-want, want-letters)
			if struck {
				score -= 10 * longPassage
			}
			if score > best {
				best, cut = score, at
			}
		}
		struck = struck && r != ']' || r == '[' && strings.HasPrefix(text[at:], inline.StruckMark)
		letters, beforeLast, last = letters+weight(r), last, r
	}
	return cut
}

// strength rates a break between last and next, by Unicode's classes, so that it needs no language.
func strength(beforeLast, last, next rune) int {
	switch {
	case last == '\n' && endsSentence(beforeLast):
		return 5
	case unicode.IsSpace(last) && endsSentence(beforeLast) && !unicode.IsLower(next),
		last >= utf8.RuneSelf && endsSentence(last) && unicode.IsLetter(next): // scripts without spaces
		return 4
	case last == '\n':
		return 3
	case unicode.IsSpace(last):
		return 2
	case unicode.IsMark(next):
		return -1
	case unicode.IsPunct(last):
		return 1
	}
	return 0
}

func endsSentence(r rune) bool { return unicode.Is(unicode.Sentence_Terminal, r) }
