package search

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/rules/words"
)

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
