package ballot

import (
	"strings"

	"crows.example/crows/internal/record"
)

var reviewLine = labelled("review")

// Review gives what a review's last REVIEW line says, read like a vote. Anything but a plain
// approval asks for a revision.
func Review(text string) record.Judgement {
	said, _ := readLast(reviewLine, text)
	if strings.HasPrefix(choose(said, []string{"approve", "approved", "revise"}), "approve") {
		return record.Approve
	}
	return record.Revise
}
