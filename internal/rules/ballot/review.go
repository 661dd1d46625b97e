package ballot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
)

var (
	reviewLine = labelled("review")
	condition  = regexp.MustCompile(`(?i)approved?,? (?:only )?(?:if|once|after|pending|provided|assuming|subject to)\b`)
)

// Review gives what a review's last REVIEW label says. Anything but a plain approval asks for a
// revision. So does the last label that starts a line, even if a sentence after it approves.
func Review(text string) record.Judgement {
	for _, at := range slices.Backward(reviewLine.FindAllStringIndex(text, -1)) {
		if at[0] == 0 || text[at[0]-1] == '\n' {
			if judgement(text[at[0]:at[1]]) == record.Revise {
				return record.Revise
			}
			break
		}
	}
	return cmp.Or(judgement(text), record.Revise)
}

// judgement gives "" for a text whose last label says neither.
func judgement(text string) record.Judgement {
	said, _ := readLast(reviewLine, text)
	choice := choose(said, []string{"approve", "approved", "revise"})
	if condition.MatchString(said) {
		return record.Revise
	}
	return record.Judgement(strings.TrimSuffix(choice, "d"))
}
