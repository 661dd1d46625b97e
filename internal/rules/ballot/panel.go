package ballot

import (
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Panel is the answers and stalls that a conspiracy's verdict is made from.
type Panel struct {
	Answers []*record.Entry // each crow's latest, in the order of invitation
	Stalls  []*record.Entry // of the crows whose last turn stalled
}

// Adds reports whether the panel has an answer that an earlier one did not have.
func (p Panel) Adds(earlier Panel) bool {
	newest := func(p Panel) (seq int64) {
		for _, answer := range p.Answers {
			seq = max(seq, answer.Seq)
		}
		return seq
	}
	return newest(p) > newest(earlier)
}

const stalledLabel = "Stalled: "

// StallNote names the crows that stalled, if any did.
func (p Panel) StallNote() string {
	if len(p.Stalls) == 0 {
		return ""
	}
	names := words.Each(p.Stalls, func(entry *record.Entry) string { return fmt.Sprintf("%s (%s)", entry.Author, entry.Stall) })
	return stalledLabel + words.List(names) + "."
}

// UnreadNote names the crows whose answers the merge did not see whole.
func (p Panel) UnreadNote(merge record.Layout) string {
	var names []string
	for _, answer := range p.Answers {
		if slices.Contains(merge.NoBody, answer.Seq) {
			names = append(names, answer.Author)
		}
	}
	if names == nil {
		return ""
	}
	return "I had room for only the start of what " + words.List(names) + " wrote. Raise ContextTokens to have all of it weighed."
}

// Of gives the votes of some answers.
func Of(answers []*record.Entry) []Ballot {
	ballots := make([]Ballot, len(answers))
	for i, answer := range answers {
		ballots[i] = Ballot{Crow: answer.Author, Answer: answer.Vote}
	}
	return ballots
}

// CountVotes writes a vote's verdict. It needs no model.
func (p Panel) CountVotes(asked []string) record.Message {
	tally := Count(Of(p.Answers))
	return record.Message{Kind: record.Deliver, Tally: tally, Body: words.Paragraphs(result(tally, asked), p.StallNote())}
}

// result puts a tally into words.
func result(tally []record.Votes, asked []string) string {
	abstaining := slices.Clone(asked)
	var rows, leaders []string
	for _, row := range tally {
		rows = append(rows, fmt.Sprintf("- %s: %s", row.Answer, words.List(row.Crows)))
		abstaining = slices.DeleteFunc(abstaining, func(crow string) bool { return slices.Contains(row.Crows, crow) })
	}
	for _, row := range Leaders(tally) {
		leaders = append(leaders, "**"+row.Answer+"**")
	}
	var headline, abstained string
	switch {
	case len(leaders) == 0:
		headline = "No crow gave an answer that could be counted."
	case len(leaders) > 1:
		headline = fmt.Sprintf("It is a tie between %s, with %d of %d votes each.", words.List(leaders), len(tally[0].Crows), len(asked))
	case 2*len(tally[0].Crows) > len(asked):
		headline = fmt.Sprintf("%s wins, with %d of %d votes.", leaders[0], len(tally[0].Crows), len(asked))
	default:
		headline = fmt.Sprintf("There is no majority. %s leads, with only %d of %d votes.", leaders[0], len(tally[0].Crows), len(asked))
	}
	if len(abstaining) > 0 {
		abstained = "Abstaining: " + words.List(abstaining) + "."
	}
	return words.Paragraphs(headline, strings.Join(rows, "\n"), abstained)
}
