// Package words compares names and cuts text into terms, the same way in any script.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxTermBytes keeps a pasted blob from becoming one huge index key.
const maxTermBytes = 128

// Key gives the form in which texts that differ only in case or Unicode normal form are equal.
func Key(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(s)))
}

// Same reports whether two names are the same name.
func Same(a, b string) bool { return a == b || Key(a) == Key(b) }

// OneLine joins a text's words with single spaces.
func OneLine(text string) string {
	var line strings.Builder // a list of a long text's words would take many times its size
	line.Grow(len(text))
	for word := range strings.FieldsSeq(text) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

// Unspaced reports whether r belongs to a script that does not end its words with a space.
// Korean counts, since it joins particles to the word before them.
func Unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

// InWord reports whether r can be part of a word. The marks that end an emoji cannot.
func InWord(r rune) bool {
	const emojiStyle, keycap = '\uFE0F', '\u20E3'
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && r != emojiStyle && r != keycap
}

// InSpacedWord reports whether r is part of a word, in a script that has spaces between its words.
func InSpacedWord(r rune) bool { return InWord(r) && !Unspaced(r) }

// Index gives the distinct terms that a text is found by: its words, and in unspaced scripts each
// character and each pair of neighbours. A term holds no ASCII but lower-case letters and digits.
func Index(text string) []string { return cut(text, true) }

// Terms gives the distinct terms that a text must be indexed by to match a query.
func Terms(query string) []string { return cut(query, false) }

func cut(text string, singles bool) []string {
	var terms []string
	seen := map[string]bool{}
	add := func(runes []rune) {
		term := string(runes)
		if len(term) > maxTermBytes {
			term = strings.ToValidUTF8(term[:maxTermBytes], "")
		}
		if !seen[term] {
			seen[term] = true
			terms = append(terms, term)
		}
	}
	for word := range strings.FieldsFuncSeq(Key(text), func(r rune) bool { return !InWord(r) }) {
		for runes := []rune(word); len(runes) > 0; {
			unspaced, n := Unspaced(runes[0]), 1
			for n < len(runes) && Unspaced(runes[n]) == unspaced {
				n++
			}
			run := runes[:n]
			runes = runes[n:]
			if !unspaced || n == 1 {
				add(run)
				continue
			}
			for i := range run {
				if singles {
					add(run[i : i+1])
				}
				if i > 0 {
					add(run[i-1 : i+1])
				}
			}
		}
	}
	return terms
}

// MaxName is how many characters a name may have.
const MaxName = 64

// Joiner reports whether r joins letters unseen, as in Persian, the Indic scripts and emoji.
func Joiner(r rune) bool { return r == '\u200c' || r == '\u200d' }

// Invisible reports whether r is a space or a joiner.
func Invisible(r rune) bool { return unicode.IsSpace(r) || Joiner(r) }

// Brief cuts what was given as a name to a length that an error can quote.
func Brief(name string) string { return Clip(name, MaxName) }

// Find gives a name as the list spells it.
func Find(names []string, name string) (string, bool) {
	key := Key(name)
	i := slices.IndexFunc(names, func(n string) bool { return Key(n) == key })
	if i < 0 {
		return "", false
	}
	return names[i], true
}

// Has reports whether a list has a name, however it spells it.
func Has(names []string, name string) bool {
	_, found := Find(names, name)
	return found
}

// Nearest gives the name that needs the fewest edits, or "" for an empty list.
func Nearest(names []string, name string) (nearest string) {
	key, least := Key(Clip(name, MaxName)), 0
	for _, n := range names {
		if d := levenshtein.ComputeDistance(key, Key(n)); nearest == "" || d < least {
			nearest, least = n, d
		}
	}
	return nearest
}
