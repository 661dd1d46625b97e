// Package search finds and ranks texts, in any language and with no model: it cuts them into terms,
// builds the segments of an index, and reads those. A store keeps the segments' blocks.
package search

import (
	"iter"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/rules/words"
)

// Term is the hash of a few neighbouring letters, so an index holds no text. Stores keep terms, so a
// change to how they are cut needs a migration that empties the index.
type Term uint32

const (
	gramSize                 = 4 // letters, counting a word's two edges
	stemSize                 = 6 // letters of a word's start
	edge                     = ' '
	stemMark, scopeMark      = 0xA5A5_0000_0000, 0x5A5A_0000_0000 // set those terms apart from grams
	anyText             Term = 0                                  // the term that every text has
)

// spreader is an odd number whose bits have no pattern.
const spreader = 0x9E3779B97F4A7C15

func hash(seed uint64, letters []rune) Term {
	for _, r := range letters {
		seed = bits.RotateLeft64(seed, 13) ^ uint64(r)
	}
	seed *= spreader
	return Term((seed ^ seed>>32) * spreader >> 32)
}

// scopeTerm is the term that every text of a scope has.
func scopeTerm(scope int64) Term { return hash(scopeMark, []rune{rune(scope >> 32), rune(scope)}) }

// word holds one word without case or accents, with a space added at each end to mark its edges.
// In a script that has no spaces, a whole run of letters counts as one word.
type word []rune

func (w word) letters() []rune { return w[1 : len(w)-1] }

func (w word) unspaced() bool { return words.Unspaced(w[1]) }

// terms gives a word's overlapping pieces, which match whatever its ending or the compound that it is
// part of, and its start, which stays rare among very many texts.
func (w word) terms(into []Term) []Term {
	letters := w.letters()
	switch {
	case w.unspaced() && spelled(letters[0]):
		return grams(letters, 3, grams(letters, 2, into))
	case w.unspaced():
		return grams(letters, 2, grams(letters, 1, into))
	}
	return append(grams(w, gramSize, into), hash(stemMark, letters[:min(len(letters), stemSize)]))
}

// spelled reports whether a letter of a script without spaces is only a sound, as in Thai, and not a
// syllable or a word.
func spelled(r rune) bool { return r < 0x1100 || unicode.Is(unicode.Khmer, r) }

func grams(letters []rune, size int, into []Term) []Term {
	for i := 0; i+size <= len(letters); i++ {
		into = append(into, hash(0, letters[i:i+size]))
	}
	return into
}

// wordsOf yields a text's words, each valid until the next. With parts, a word such as parseHTTPHeader is followed
// by its parts: parse, HTTP and Header.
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
	start, first := -1, noLetter
	for i, r := range text[at:] {
		switch class := classOf(r); {
		case start < 0 && class != noLetter:
			start, first = at+i, class
		case start < 0, class == mark:
		case class == noLetter, class != first && max(class, first) >= unspacedLetter:
			return text[start : at+i], mixed, at + i
		case class == capital, (class == digit) != (first == digit):
			mixed = true
		}
	}
	if start < 0 {
		return "", false, len(text)
	}
	return text[start:], mixed, len(text)
}

type class int

const (
	noLetter class = iota
	smallLetter
	capital
	digit
	mark
	unspacedLetter
	syllable
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return smallLetter
	case '0' <= r && r <= '9':
		return digit
	case 'A' <= r && r <= 'Z':
		return capital
	case r < utf8.RuneSelf:
		return noLetter
	}
	return classOfAny(r)
}

func classOfAny(r rune) class {
	switch {
	case !words.InWord(r):
		return noLetter
	case words.Unspaced(r) && spelled(r):
		return unspacedLetter
	case words.Unspaced(r):
		return syllable
	case unicode.IsMark(r):
		return mark
	case unicode.IsUpper(r):
		return capital
	case unicode.IsDigit(r):
		return digit
	}
	return smallLetter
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

// accents are the marks that writers may leave out: those of Latin, Greek and Cyrillic, and the vowel
// points of Hebrew and Arabic, with its prefixing stroke. In other scripts a mark is a letter.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036F, Stride: 1}, {Lo: 0x0591, Hi: 0x05C7, Stride: 1}, {Lo: 0x0640, Hi: 0x0640, Stride: 1},
	{Lo: 0x064B, Hi: 0x065F, Stride: 1}, {Lo: 0x0670, Hi: 0x0670, Stride: 1}, {Lo: 0x1DC0, Hi: 0x1DFF, Stride: 1},
}}

// struck are the letters whose accent Unicode does not take apart.
var struck = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ħ': 'h', 'ı': 'i'}

// fold appends a word without case or accents.
func fold(into []rune, raw string) []rune {
	start := len(into)
	for i := range len(raw) {
		c := raw[i]
		if c >= utf8.RuneSelf {
			return foldAny(into[:start], raw)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		into = append(into, rune(c))
	}
	return into
}

func foldAny(into []rune, raw string) []rune {
	key := words.Key(raw)
	if first, _ := utf8.DecodeRuneInString(key); !words.Unspaced(first) {
		key = norm.NFD.String(key)
	}
	for _, r := range key {
		if plain, ok := struck[r]; ok {
			r = plain
		}
		if !unicode.Is(accents, r) {
			into = append(into, r)
		}
	}
	return into
}
