package personafile

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

var reservedNames = []string{crows.Owner, "all", "everyone", ".", ".."}

// mendName gives the nearest name that a crow may have, or "". It leaves such a name as it is.
func mendName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsAny(words.Key(string(r)), "@/"):
			return '-'
		case unicode.IsGraphic(r), words.Joiner(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, strings.TrimLeft(name, "@ "))
	name = strings.TrimFunc(name, words.Invisible)
	if runes := []rune(norm.NFC.String(name)); len(runes) > words.MaxName {
		name = strings.TrimFunc(string(runes[:words.MaxName]), words.Invisible)
	}
	if slices.Contains(reservedNames, words.Key(name)) {
		return name + "-crow"
	}
	return name
}
