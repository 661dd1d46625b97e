package mention

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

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
