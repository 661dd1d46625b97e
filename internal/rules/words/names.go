package words

import (
	"slices"
	"unicode"

	"github.com/agnivade/levenshtein"
)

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
