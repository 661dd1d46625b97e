package prompt

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
)

// memoryRule keeps a crow from promising what it cannot keep.
const memoryRule = `You remember nothing beyond this conversation, so never promise to. What lasts is a pinned message, and what the owner keeps with "Remember".`

// aboutText sets what was remembered from a message apart, so that a call's record can do without it.
func aboutText(about record.About) string {
	if about.Text() == "" {
		return ""
	}
	about = slices.Clone(about)
	for i, part := range about {
		if part.Seq != 0 {
			about[i].Text = "<remembered>" + strings.ReplaceAll(part.Text, "</remembered>", "</ remembered>") + "</remembered>"
		}
	}
	return "About the team:\n" + about.Text()
}

var remembered = regexp.MustCompile(`(?s)<remembered>.*?</remembered>`)

// withoutRemembered leaves out of a system text what must go when its message is erased.
func withoutRemembered(system string) string {
	return remembered.ReplaceAllLiteralString(system, "(Words remembered from a message stood here. A trace keeps no copy of them.)")
}
