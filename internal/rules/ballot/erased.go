package ballot

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
)

// erasedVote stands in a tally for an answer that only erased messages gave.
const erasedVote = "(erased)"

// WithoutErased gives a verdict's body and tally without what they took from messages of its thread
// that are erased now. The count stays as it was.
func WithoutErased(verdict, request record.Message, thread []record.Entry) (body string, tally []record.Votes) {
	weighed := map[string]*record.Entry{} // each crow's last answer before the verdict
	for i := range thread {
		entry := &thread[i]
		if last := weighed[entry.Author]; entry.RefersTo == request.ID && entry.Seq < verdict.Seq && entry.Stall == "" && (last == nil || entry.Round >= last.Round) {
			weighed[entry.Author] = entry
		}
	}
	if len(verdict.Tally) == 0 {
		body = verdict.Body
		for crow, answer := range weighed {
			if answer.Erased {
				body = withoutExcerpt(body, crow)
			}
		}
		return body, nil
	}
	for _, row := range verdict.Tally {
		row.Answer = erasedVote
		if i := slices.IndexFunc(row.Crows, func(crow string) bool { return weighed[crow] != nil && weighed[crow].Vote != "" }); i >= 0 {
			row.Answer = weighed[row.Crows[i]].Vote
		}
		tally = append(tally, row)
	}
	if slices.EqualFunc(tally, verdict.Tally, func(a, b record.Votes) bool { return a.Answer == b.Answer }) {
		return verdict.Body, tally
	}
	var stalled string
	if at := strings.LastIndex(verdict.Body, "\n\n"+stalledLabel); at >= 0 {
		stalled = verdict.Body[at:]
	}
	return result(tally, request.Asked) + stalled, tally
}

func withoutExcerpt(merge, crow string) string {
	return regexp.MustCompile(`\n\n`+regexp.QuoteMeta(excerptLabel(crow))+`.*`).ReplaceAllLiteralString(merge, "")
}
