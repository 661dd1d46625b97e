package personafile

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

const maxNameRunes = 64

var reservedNames = []string{crows.Owner, "all", "everyone", ".", ".."}

// mendName gives the nearest name that a crow may have, or "". It leaves such a name as it is.
func mendName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsAny(words.Key(string(r)), "@/"):
			return '-'
		case unicode.IsGraphic(r), isJoiner(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, strings.TrimLeft(name, "@ "))
	name = strings.TrimFunc(name, isInvisible)
	if runes := []rune(norm.NFC.String(name)); len(runes) > maxNameRunes {
		name = strings.TrimFunc(string(runes[:maxNameRunes]), isInvisible)
	}
	if slices.Contains(reservedNames, words.Key(name)) {
		return name + "-crow"
	}
	return name
}

// isJoiner matches what Persian words and emoji are spelled with.
func isJoiner(r rune) bool { return r == '\u200c' || r == '\u200d' }

func isInvisible(r rune) bool { return unicode.IsSpace(r) || isJoiner(r) }
