package write

import (
	"embed"
	"unicode"
)

//go:embed looks
var looks embed.FS

// look gives one of the files that say how each kind looks.
func look(name string) string {
	text, _ := looks.ReadFile("looks/" + name) // each is read by every test of its kind
	return string(text)
}

const flawsHeading = "Check before sending: Crows found these flaws"

// direction is 1 for a letter that is read from left to right, -1 for one that is read the other way,
// and 0 for anything else.
func direction(r rune) int {
	switch {
	case !unicode.IsLetter(r):
		return 0
	case r >= '\u0590' && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam), r == 'ـ':
		return -1
	}
	return 1
}

// isRightToLeft goes by most of a text's letters, since its first word may be a name in another script.
func isRightToLeft(text string) bool {
	sum := 0
	for _, r := range text {
		sum += direction(r)
	}
	return sum < 0
}
