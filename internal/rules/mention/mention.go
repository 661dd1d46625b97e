// Package mention finds whom a person's message names with an @.
package mention

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

var (
	// A URL ends at a space, or at the punctuation of a script that has none.
	urlPattern   = regexp.MustCompile(`(?i)(?:[a-z][a-z0-9+.-]*://|mailto:|www\.|[a-z0-9-]\.[a-z]{2,}/)[^\s<>"，。、；！？（）]*`)
	emailPattern = regexp.MustCompile(`[\pL\pN][._%+-]*@[\pL\pN-]+(?:\.[a-zA-Z][a-zA-Z0-9-]+)+`)
	leadingName  = regexp.MustCompile(`^[@＠]([\pL\pN][\pL\pN\pM_-]*)`)
)

// Prose gives a message's text with its code, block quotes, URLs and e-mail addresses hidden.
func Prose(body string) string {
	if !strings.ContainsAny(body, "@＠") {
		return ""
	}
	source := []byte(markdown.HideCodeAndQuotes(body))
	if strings.ContainsAny(body, ".:") {
		for _, pattern := range []*regexp.Regexp{urlPattern, emailPattern} {
			for _, at := range pattern.FindAllIndex(source, -1) {
				for i := at[0]; i < at[1]; i++ {
					source[i] = markdown.Hidden
				}
			}
		}
	}
	return string(source)
}

// Found is whom a text mentions.
type Found struct {
	Names    []string // in the order of first mention
	Repeated []string // those that are mentioned again after another
	Leading  string   // the name that the text starts with, if it is known
	Stranger string   // the name that it starts with, if it is not
}

// Find reads prose for @ and the longest of these names that fits.
func Find(prose string, names []string) (found Found) {
	prose = strings.TrimLeftFunc(prose, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*_\uFEFF", r) })
	if prose == "" {
		return found
	}
	keys := words.Each(names, words.Key)
	folded, last := words.Key(prose), ""
	for at, lastEnd := 0, 0; ; at++ {
		next := strings.IndexByte(folded[at:], '@')
		if next < 0 {
			break
		}
		at += next
		if before, _ := utf8.DecodeLastRuneInString(folded[lastEnd:at]); words.InSpacedWord(before) {
			continue
		}
		best := -1
		for i, key := range keys {
			if rest, ok := strings.CutPrefix(folded[at+1:], key); ok && endsWord(key, rest) && (best < 0 || len(key) > len(keys[best])) {
				best = i
			}
		}
		if best < 0 {
			continue
		}
		if at == 0 {
			found.Leading = names[best]
		}
		if slices.Contains(found.Names, names[best]) && names[best] != last {
			found.Repeated = words.AppendNew(found.Repeated, names[best])
		}
		found.Names, last = words.AppendNew(found.Names, names[best]), names[best]
		at += len(keys[best])
		lastEnd = at + 1
	}
	if found.Leading == "" {
		if m := leadingName.FindStringSubmatch(prose); m != nil {
			found.Stranger = strings.TrimRight(m[1], "_-")
		}
	}
	return found
}

// endsWord reports whether a name that is followed by rest is a whole word. A hyphen or an
// underscore between letters joins them, so @code-reviewer never wakes a crow named code.
func endsWord(name, rest string) bool {
	if last, _ := utf8.DecodeLastRuneInString(name); !words.InSpacedWord(last) {
		return true
	}
	if rest != "" && (rest[0] == '-' || rest[0] == '_') {
		rest = rest[1:]
	}
	next, _ := utf8.DecodeRuneInString(rest)
	return !words.InSpacedWord(next)
}

// Rename gives a text in which each @ of one of these names has another in its place.
func Rename(body string, names []string, oldName, newName string) string {
	const ahead = 8 * words.MaxName // bytes, enough to tell a longer name
	for _, at := range slices.Backward(regexp.MustCompile(`(?i)[@＠]`+regexp.QuoteMeta(oldName)).FindAllStringIndex(body, -1)) {
		before, _ := utf8.DecodeLastRuneInString(body[:at[0]])
		if !words.InSpacedWord(before) && Find(body[at[0]:min(at[1]+ahead, len(body))], names).Leading == oldName {
			body = body[:at[0]] + "@" + newName + body[at[1]:]
		}
	}
	return body
}
