package ballot

import (
	"regexp"
	"strings"
)

const quotedChoice = `\s*"((?:[^"]|"")*)"[ \t\r]*(?:[,，、\n]|$)`

var (
	plainChoice  = regexp.MustCompile(quotedChoice + `|([^,，、\n]+)`)
	numberChoice = regexp.MustCompile(quotedChoice + `|((?:\d(?:,\d)+|[^,，、\n])+)`)
	// groupsDigits tells "1,200, 1,500", "$1,200" and "1,000" from "50,100,200".
	groupsDigits = regexp.MustCompile(`,\s|[，、\n]|\p{Sc}\d+,\d{3}|\d,0\d\d`)
)

// SplitChoices reads choices that were typed as one text, with commas or line breaks between them.
// A comma stays in its choice inside double quotes, and inside a number where the list shows that
// its numbers have commas.
func SplitChoices(text string) (choices []string) {
	text = strings.TrimSpace(text)
	item := plainChoice
	if groupsDigits.MatchString(text) {
		item = numberChoice
	}
	for _, m := range item.FindAllStringSubmatch(text, -1) {
		if choice := strings.TrimSpace(strings.ReplaceAll(m[1], `""`, `"`) + m[2]); choice != "" {
			choices = append(choices, choice)
		}
	}
	return choices
}
