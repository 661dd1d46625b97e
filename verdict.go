package crows

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/ballot"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/words"
)

// panel is what a conspiracy has to decide on.
type panel struct {
	answers []*record.Entry // each crow's latest, in the order of invitation
	stalls  []*record.Entry // of the crows whose last turn stalled
}

func (t *thread) panel(request *record.Entry) (p panel) {
	for _, crow := range request.Asked {
		var last, answer *record.Entry
		for _, turn := range t.turns {
			if turn.Request != request.Seq || turn.Crow != crow || turn.State != record.Closed {
				continue
			}
			entry := t.entry(turn.Answer)
			if last == nil || entry.Round >= last.Round {
				last = entry
			}
			if entry.Stall == "" && !entry.Erased && (answer == nil || entry.Round > answer.Round) {
				answer = entry
			}
		}
		if answer != nil {
			p.answers = append(p.answers, answer)
		}
		if last != nil && last.Stall != "" {
			p.stalls = append(p.stalls, last)
		}
	}
	return p
}

// respondVerdict is Quill's turn after a conspiracy's last round.
func (f *Flock) respondVerdict(ctx context.Context, j *job) error {
	request := j.request()
	p := j.thread.panel(request)
	switch {
	case len(p.answers) == 0 && len(p.stalls) == 0:
		return &stall{StallEmptyReply, "There is no verdict, because every answer was erased. Ask again in a new message."}
	case len(p.answers) == 0:
		return &stall{p.stalls[0].Stall, "There is no verdict, because no crow answered. " + p.stallNote() + " Mend what they report, then retry."}
	case request.Verdict == Vote:
		return f.settle(j, spoken(p.countVotes(request.Asked)))
	}
	verdict := Message{Kind: Deliver}
	var rankNote string
	if request.Verdict == Rank && len(p.answers) > 1 {
		var err error
		if verdict.Ranking, rankNote, err = f.rank(ctx, j, p.answers); err != nil {
			return err
		}
	}
	quill, err := j.crow(Quill)
	if err != nil {
		return err
	}
	var shown []*record.Entry
	said, err := f.consult(ctx, j, question{crow: quill, script: func(Provider) script {
		shown = shuffled(j.thread.current(p.answers))
		return judgeScript(j.cast, quill, mergeRule, shown, paragraphs(letteredScores(verdict.Ranking, shown), mergeClosing))
	}})
	if err != nil {
		return err
	}
	verdict.Body, verdict.Truncated = paragraphs(signed(said.body, shown), rankNote, p.unreadNote(said.layout), p.stallNote()), said.Truncated
	return f.settle(j, spoken(verdict))
}

// current gives these entries as the thread now has them: one may have been erased meanwhile.
func (t *thread) current(entries []*record.Entry) []*record.Entry {
	current := make([]*record.Entry, len(entries))
	for i, entry := range entries {
		current[i] = t.entry(entry.Seq)
	}
	return current
}

// shuffled puts answers in a new order for each judge, since judges favour some places.
func shuffled(answers []*record.Entry) []*record.Entry {
	rand.Shuffle(len(answers), func(a, b int) { answers[a], answers[b] = answers[b], answers[a] })
	return answers
}

func (p panel) stallNote() string {
	if len(p.stalls) == 0 {
		return ""
	}
	names := make([]string, len(p.stalls))
	for i, entry := range p.stalls {
		names[i] = fmt.Sprintf("%s (%s)", entry.Author, entry.Stall)
	}
	return "Stalled: " + listNames(names) + "."
}

// unreadNote names the crows whose answers the merge did not see whole.
func (p panel) unreadNote(merge record.Layout) string {
	var names []string
	for _, answer := range p.answers {
		if slices.Contains(merge.NoBody, answer.Seq) {
			names = append(names, answer.Author)
		}
	}
	if names == nil {
		return ""
	}
	return "I had room for only the start of what " + listNames(names) + " wrote. Raise ContextTokens to have all of it weighed."
}

func ballotsOf(answers []*record.Entry) []ballot.Ballot {
	ballots := make([]ballot.Ballot, len(answers))
	for i, answer := range answers {
		ballots[i] = ballot.Ballot{Crow: answer.Author, Answer: answer.Vote}
	}
	return ballots
}

// countVotes writes a vote's verdict. It needs no model.
func (p panel) countVotes(asked []string) Message {
	tally := ballot.Count(ballotsOf(p.answers))
	abstaining := slices.Clone(asked)
	var rows, leaders []string
	for _, row := range tally {
		rows = append(rows, fmt.Sprintf("- %s: %s", row.Answer, listNames(row.Crows)))
		abstaining = slices.DeleteFunc(abstaining, func(crow string) bool { return slices.Contains(row.Crows, crow) })
	}
	for _, row := range ballot.Leaders(tally) {
		leaders = append(leaders, "**"+row.Answer+"**")
	}
	var result, abstained string
	switch len(leaders) {
	case 0:
		result = "No crow gave an answer that could be counted."
	case 1:
		result = fmt.Sprintf("%s wins, with %d of %d votes.", leaders[0], len(tally[0].Crows), len(asked))
	default:
		result = fmt.Sprintf("It is a tie between %s, with %d of %d votes each.", listNames(leaders), len(tally[0].Crows), len(asked))
	}
	if len(abstaining) > 0 {
		abstained = "Abstaining: " + listNames(abstaining) + "."
	}
	return Message{Kind: Deliver, Tally: tally, Body: paragraphs(result, strings.Join(rows, "\n"), abstained, p.stallNote())}
}

const (
	letterList = `[A-Z]{1,2}(?:(?:,? and |[,;/] ?| & )[A-Z]{1,2})*`
	citedNoun  = `(?i:answers?|responses?|advis[eo]rs?) `
)

var (
	// A citation is "[A]", "[A, B]", "[A][B]" or "Answer A". Code is matched too, to be passed over.
	citation = regexp.MustCompile("(?s)```.*?```|`[^`\\n]*`|" +
		`(?:\b` + citedNoun + `)?\[(?:` + citedNoun + `)?(` + letterList + `(?:\] ?\[` + letterList + `)*)\]|\b` + citedNoun + `(` + letterList + `)\b`)
	citedLetter = regexp.MustCompile(`[A-Z]{1,2}`)
)

const excerptLength = 400

// signed puts the authors' names back into a merge, and quotes each answer that it did not cite,
// so that a model cannot drop dissent.
func signed(merge string, shown []*record.Entry) string {
	cited := map[string]bool{}
	merge = citation.ReplaceAllStringFunc(merge, func(match string) string {
		m := citation.FindStringSubmatch(match)
		var names []string
		for _, letter := range citedLetter.FindAllString(m[1]+m[2], -1) {
			i := ballot.Place(letter, len(shown))
			if i < 0 {
				return match
			}
			names = append(names, shown[i].Author)
		}
		if names == nil {
			return match
		}
		for _, name := range names {
			cited[name] = true
		}
		return listNames(names)
	})
	if strings.Count(merge, "```")%2 == 1 { // a reply that was cut off must not swallow what follows
		merge += "\n```"
	}
	for _, answer := range slices.SortedFunc(slices.Values(shown), func(a, b *record.Entry) int { return int(a.Seq - b.Seq) }) {
		if !cited[answer.Author] && !answer.Erased {
			merge = paragraphs(merge, "Not cited above, "+answer.Author+" said:\n> "+clip(words.OneLine(answer.Body), excerptLength))
		}
	}
	return merge
}
