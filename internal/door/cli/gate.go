package cli

import (
	"fmt"
	"strconv"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/rules/ballot"
)

// gate is what a vote must come to for the command to exit 0.
type gate struct{ expect, quorum string }

// needed gives the votes that the quorum asks for, of so many crows. It is 0 for a quorum that
// makes no sense.
func (g gate) needed(invited int) int {
	switch quorum := strings.ToLower(strings.TrimSpace(g.quorum)); quorum {
	case "majority":
		return invited/2 + 1
	case "all":
		return invited
	default:
		n, _ := strconv.Atoi(quorum)
		return max(n, 0)
	}
}

// check fails with exit code 3 unless the expected answer has its quorum, and more votes than any other.
func (g gate) check(thread crows.Thread) error {
	var tally []crows.Votes
	for _, reply := range thread.Replies {
		if isVerdict(reply, thread.Message) {
			tally = reply.Tally // a later one replaces it
		}
	}
	invited := len(thread.Message.Asked)
	var shortfall string
	switch {
	case len(tally) == 0:
		shortfall = "did not win: nobody voted"
	case len(ballot.Leaders(tally)) > 1:
		shortfall = "did not win: the vote is a tie"
	case ballot.Key(tally[0].Answer) != ballot.Key(g.expect):
		shortfall = fmt.Sprintf("did not win: %q did", tally[0].Answer)
	case len(tally[0].Crows) < g.needed(invited):
		shortfall = fmt.Sprintf("fell short of the quorum: it has %d of %s, and needs %d", len(tally[0].Crows), count(invited, "vote"), g.needed(invited))
	default:
		return nil
	}
	return exit{exitUnexpected, fmt.Errorf("%q %s", g.expect, shortfall)}
}

func isVerdict(m, request crows.Message) bool {
	return m.Author == crows.Quill && m.Kind == crows.Deliver && m.RefersTo == request.ID && request.Verdict != ""
}

// lacksMajority is true of a vote's verdict in which no answer has over half of the invited.
func lacksMajority(m, request crows.Message) bool {
	return isVerdict(m, request) && request.Verdict == crows.Vote && !m.Erased &&
		(len(m.Tally) == 0 || 2*len(m.Tally[0].Crows) <= len(request.Asked))
}
