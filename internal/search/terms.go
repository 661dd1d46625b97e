// Package search finds and ranks texts, in any language and with no model: it cuts them into terms,
// builds the segments of an index, and reads those. A store keeps the segments' blocks.
package search

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/words"
)

// Term is the hash of a few neighbouring letters, so an index holds no text. Stores keep terms, so a
// change to how they are cut needs a migration that empties the index.
type Term uint32

const (
	gramSize                 = 4 // letters, counting a word's two edges
	stemSize                 = 6 // letters of a word's start
	edge                     = ' '
	stemMark, scopeMark      = 1, 2 // set those terms apart from grams
	anyText             Term = 0    // the term that every text has
)

func hash(seed Term, letters []rune) Term {
	h := uint64(seed) + 0x9E3779B97F4A7C15
	for _, r := range letters {
		h = (h ^ uint64(r)) * 0xFF51AFD7ED558CCD
		h ^= h >> 29
	}
	return Term(h * 0xC4CEB9FE1A85EC53 >> 32)
}

// scopeTerm is the term that every text of a scope has.
func scopeTerm(scope int64) Term { return hash(scopeMark, []rune{rune(scope >> 32), rune(scope)}) }

// word is a folded word between its two edges, or a run of a script that has no spaces.
type word []rune

func (w word) letters() []rune { return w[1 : len(w)-1] }

func (w word) unspaced() bool { return words.Unspaced(w[1]) }

// terms gives a word's overlapping pieces, which match whatever its ending or the compound that it is
// part of, and its start, which stays rare among very many texts.
func (w word) terms(into []Term) []Term {
	letters := w.letters()
	switch {
	case w.unspaced() && letters[0] < firstSyllabic:
		return grams(letters, 3, grams(letters, 2, into))
	case w.unspaced():
		return grams(letters, 2, grams(letters, 1, into))
	}
	return append(grams(w, gramSize, into), hash(stemMark, letters[:min(len(letters), stemSize)]))
}

// firstSyllabic is where the scripts begin in which one character is a syllable or a word.
const firstSyllabic = 0x2E80

func grams(letters []rune, size int, into []Term) []Term {
	for i := 0; i+size <= len(letters); i++ {
		into = append(into, hash(0, letters[i:i+size]))
	}
	return into
}

// wordsOf yields a text's words, each valid until the next. With parts, a word such as
// parseHTTPHeader is followed by those.
func wordsOf(text string, parts bool) iter.Seq[word] {
	return func(yield func(word) bool) {
		buffer := make(word, 0, 64)
		emit := func(raw string) bool {
			buffer = append(fold(append(buffer[:0], edge), raw), edge)
			return len(buffer) == 2 || yield(buffer)
		}
		for at := 0; at < len(text); {
			raw, mixed, next := nextWord(text, at)
			if at = next; !emit(raw) {
				return
			}
			for rest := raw; parts && mixed && rest != ""; {
				size := partSize(rest)
				if size < len(raw) && !emit(rest[:size]) {
					return
				}
				rest = rest[size:]
			}
		}
	}
}

// nextWord gives the first word from an offset on, whether it may have parts, and where it ends.
func nextWord(text string, at int) (raw string, mixed bool, end int) {
	start, unspaced := -1, false
	for i, r := range text[at:] {
		inWord := 'a' <= r && r <= 'z'
		if !inWord && r != ' ' && words.InWord(r) {
			inWord, mixed = true, mixed || start >= 0 && (unicode.IsUpper(r) || unicode.IsDigit(r))
		}
		switch {
		case start < 0 && inWord:
			start, unspaced = at+i, words.Unspaced(r)
		case start >= 0 && (!inWord || words.Unspaced(r) != unspaced && !unicode.IsMark(r)):
			return text[start : at+i], mixed, at + i
		}
	}
	if start < 0 {
		return "", false, len(text)
	}
	return text[start:], mixed, len(text)
}

// partSize gives the size of an identifier's first part: parse, HTTP, Header, 2.
func partSize(identifier string) int {
	var last rune
	for i, r := range identifier {
		next, _ := utf8.DecodeRuneInString(identifier[i+utf8.RuneLen(r):])
		rises := unicode.IsUpper(r) && (unicode.IsLower(last) || unicode.IsLower(next))
		if i > 0 && (rises || unicode.IsDigit(r) != unicode.IsDigit(last)) {
			return i
		}
		last = r
	}
	return len(identifier)
}

// cut appends a text's terms, as often as they occur.
func cut(text Text, into []Term) []Term {
	for w := range wordsOf(text.Body, true) {
		into = w.terms(into)
	}
	return append(into, scopeTerm(text.Scope), anyText)
}
