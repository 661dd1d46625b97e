package crows

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/rules/words"
)

// The two names that every flock has.
const (
	Owner = "owner" // the person who runs it
	Quill = "Quill" // the concierge, who is in every nest and a member of none
)

// checkName holds the name of a crow, a nest or a person (its noun) to the rules that they share.
func checkName(noun, name string) error {
	key := words.Key(name)
	switch length := utf8.RuneCountInString(norm.NFC.String(name)); {
	case length == 0 || length > words.MaxName:
		return refuse(CodeInvalid, "a %s's name has 1 to %d characters, and this one has %d", noun, words.MaxName, length)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unprintable):
		return refuse(CodeInvalid, "the name %q holds a character that cannot be printed; leave it out", name)
	case strings.TrimFunc(name, words.Invisible) != name:
		return refuse(CodeInvalid, "the name %q starts or ends with a space; trim it", name)
	case strings.ContainsAny(key, "@/"):
		return refuse(CodeInvalid, "the name %q holds an @ or a /; choose one without", name)
	case key == Owner || meansEveryone(key) || key == "." || key == "..": // the dots cannot be part of a URL's path
		return refuse(CodeInvalid, "the name %q is reserved; choose another", name)
	}
	return nil
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) && !words.Joiner(r) }

func meansEveryone(key string) bool { return key == "all" || key == "everyone" }
