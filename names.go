package crows

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/words"
)

// The two names that every flock has.
const (
	Owner = "owner" // the person who runs it
	Quill = "Quill" // the concierge, who is in every nest and a member of none
)

const maxNameLength = 64

// checkName holds the name of a crow, a nest or a person (its noun) to the rules that they share.
func checkName(noun, name string) error {
	key := words.Key(name)
	switch length := utf8.RuneCountInString(norm.NFC.String(name)); {
	case length == 0 || length > maxNameLength:
		return refuse(CodeInvalid, "a %s's name has 1 to %d characters, and this one has %d", noun, maxNameLength, length)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unprintable):
		return refuse(CodeInvalid, "the name %q holds a character that cannot be printed; leave it out", name)
	case strings.TrimFunc(name, invisible) != name:
		return refuse(CodeInvalid, "the name %q starts or ends with a space; trim it", name)
	case strings.ContainsAny(key, "@/"):
		return refuse(CodeInvalid, "the name %q holds an @ or a /; choose one without", name)
	case key == Owner || meansEveryone(key) || key == "." || key == "..": // the dots cannot be part of a URL's path
		return refuse(CodeInvalid, "the name %q is reserved; choose another", name)
	}
	return nil
}

// Persian, the Indic scripts and emoji are spelled with joiners.
func joiner(r rune) bool      { return r == '\u200c' || r == '\u200d' }
func unprintable(r rune) bool { return !unicode.IsGraphic(r) && !joiner(r) }
func invisible(r rune) bool   { return unicode.IsSpace(r) || joiner(r) }

func meansEveryone(key string) bool { return key == "all" || key == "everyone" }

// findName gives a name as the list spells it.
func findName(names []string, name string) (string, bool) {
	key := words.Key(name)
	i := slices.IndexFunc(names, func(n string) bool { return words.Key(n) == key })
	if i < 0 {
		return "", false
	}
	return names[i], true
}

// nearestName gives the name that needs the fewest edits, or "" for an empty list.
func nearestName(names []string, name string) (nearest string) {
	key, least := words.Key(clip(name, maxNameLength)), 0
	for _, n := range names {
		if d := levenshtein.ComputeDistance(key, words.Key(n)); nearest == "" || d < least {
			nearest, least = n, d
		}
	}
	return nearest
}

// listNames gives "A", "A and B" or "A, B and C".
func listNames(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
