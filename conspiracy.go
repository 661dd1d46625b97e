package crows

import (
	"cmp"
	"slices"
	"strings"

	"crows.example/crows/internal/ballot"
	"crows.example/crows/internal/words"
)

const (
	maxChoices      = 50
	maxChoiceLength = 200
)

// conspire makes a request into a conspiracy, and chooses its crows.
func (g Guardrails) conspire(c cast, post Post, mentioned []string) (Message, error) {
	m := Message{Kind: Request, Mode: Conspiracy, Verdict: post.Verdict}
	members := c.members()
	if err := g.checkConspiracy(post); err != nil {
		return m, err
	}
	if len(members) == 0 {
		return m, refuse(CodeInvalid, "the nest %s has no members to conspire; add some crows to it", c.room.Name)
	}
	n := len(members)
	if post.Invited != nil {
		m.Invited, n = *post.Invited, min(n, *post.Invited)
	}
	if limit, setting := g.conspiracyCap(); n > limit {
		n, m.CappedBy = limit, setting
	}
	if post.Rounds != nil {
		m.Rounds = *post.Rounds
	}
	if len(post.Choices) > 0 {
		m.Choices = tidyList(post.Choices)
	}
	for _, crow := range byFitness(members, post.Body, mentioned)[:n] {
		m.Asked = append(m.Asked, crow.Name)
	}
	return m, nil
}

func (g Guardrails) checkConspiracy(post Post) error {
	switch {
	case post.Invited != nil && *post.Invited < 1:
		return refuse(CodeInvalid, "invited is %d; invite at least one crow, or leave it out", *post.Invited)
	case post.Rounds != nil && (*post.Rounds < 1 || *post.Rounds > g.MaxRounds):
		return refuse(CodeInvalid, "rounds is %d and MaxRounds is %d; ask for 1 to %[2]d", *post.Rounds, g.MaxRounds)
	case !slices.Contains([]Verdict{"", Vote, Merge, Rank}, post.Verdict):
		return refuse(CodeInvalid, "there is no verdict %q; use vote, merge or rank", clip(string(post.Verdict), maxNameLength))
	case len(post.Choices) > 0 && post.Verdict != Vote:
		return refuse(CodeInvalid, "choices belong to a vote; set the verdict to vote, or leave them out")
	case len(post.Choices) == 1 || len(post.Choices) > maxChoices:
		return refuse(CodeInvalid, "a vote takes 2 to %d choices, not %d", maxChoices, len(post.Choices))
	}
	seen := map[string]bool{}
	for _, choice := range post.Choices {
		key := ballot.Key(choice)
		switch {
		case key == "" || strings.ContainsAny(choice, "\r\n") || clip(choice, maxChoiceLength) != choice:
			return refuse(CodeInvalid, "%q cannot be a choice; write each as one line of 1 to %d characters", clip(choice, maxNameLength), maxChoiceLength)
		case seen[key]:
			return refuse(CodeInvalid, "the choice %q is there twice; leave one out", choice)
		}
		seen[key] = true
	}
	return nil
}

// byFitness orders crows for a question: those mentioned, then by how many words of their
// strengths it holds. Ties keep their order.
func byFitness(crows []Crow, question string, mentioned []string) []Crow {
	asked := stems(words.Index(question))
	score := make(map[string]int, len(crows))
	for _, crow := range crows {
		for stem := range stems(words.Terms(strings.Join(crow.Strengths, " "))) {
			if asked[stem] {
				score[crow.Name]++
			}
		}
	}
	place := func(crow Crow) int {
		if i := slices.Index(mentioned, crow.Name); i >= 0 {
			return i
		}
		return len(mentioned)
	}
	crows = slices.Clone(crows)
	slices.SortStableFunc(crows, func(a, b Crow) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(score[b.Name], score[a.Name]))
	})
	return crows
}

// fillers say nothing about a strength. Imported descriptions are full of them.
var fillers = strings.Fields(`a about an and any are as at be by can do for from good has have how i if in is it
	its me my not of on or our s should that the their this to use we what when which who why will with you your`)

// stems drops the fillers and the commonest English endings, so that "tests" finds "testing".
func stems(terms []string) map[string]bool {
	const shortest = 3
	set := make(map[string]bool, len(terms))
	for _, term := range terms {
		if slices.Contains(fillers, term) {
			continue
		}
		for _, ending := range []string{"ies", "ing", "ed", "s", "e", "y"} {
			if stem, ok := strings.CutSuffix(term, ending); ok && len(stem) >= shortest {
				term = stem
			}
		}
		if n := len(term); n > shortest && term[n-1] == term[n-2] && 'a' <= term[n-1] && term[n-1] <= 'z' {
			term = term[:n-1] // planning, debugged
		}
		set[term] = true
	}
	return set
}
