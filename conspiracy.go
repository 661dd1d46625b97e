package crows

import (
	"slices"
	"strings"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/fit"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

const (
	maxChoices      = 50
	maxChoiceLength = 200
)

// conspire makes a request into a conspiracy, and chooses its crows.
func (g Guardrails) conspire(c record.Cast, post Post, mentioned []string) (Message, error) {
	m := Message{Kind: Request, Mode: Conspiracy, Verdict: post.Verdict}
	members := c.Members()
	if len(post.Choices) == 1 && len(ballot.SplitChoices(post.Choices[0])) > 1 {
		post.Choices = ballot.SplitChoices(post.Choices[0])
	}
	if err := g.checkConspiracy(post); err != nil {
		return m, err
	}
	if len(members) == 0 {
		return m, refusal.New(refusal.Invalid, "the nest %s has no members to conspire; add some crows to it", c.Room.Name)
	}
	n := len(members)
	if post.Invited != nil {
		m.Invited, n = *post.Invited, min(n, *post.Invited)
	}
	if limit, setting := record.Limits(g).ConspiracyCap(); n > limit {
		n = limit
		// Whoever names just as many crows as may come has got all that they asked for.
		if post.Invited != nil || len(mentioned) != limit {
			m.CappedBy = setting
		}
	}
	if post.Rounds != nil {
		m.Rounds = *post.Rounds
	}
	if len(post.Choices) > 0 {
		m.Choices = valid.List(post.Choices)
	}
	for _, crow := range fit.Order(members, post.Body, mentioned)[:n] {
		m.Asked = append(m.Asked, crow.Name)
	}
	return m, nil
}

func (g Guardrails) checkConspiracy(post Post) error {
	switch {
	case post.Invited != nil && *post.Invited < 1:
		return refusal.New(refusal.Invalid, "invited is %d; invite at least one crow, or leave it out", *post.Invited)
	case post.Rounds != nil && (*post.Rounds < 1 || *post.Rounds > g.MaxRounds):
		return refusal.New(refusal.Invalid, "rounds is %d and MaxRounds is %d; ask for 1 to %[2]d", *post.Rounds, g.MaxRounds)
	case !slices.Contains([]Verdict{"", Vote, Merge, Rank}, post.Verdict):
		return refusal.New(refusal.Invalid, "there is no verdict %q; use vote, merge or rank", words.Brief(string(post.Verdict)))
	case len(post.Choices) > 0 && post.Verdict != Vote:
		return refusal.New(refusal.Invalid, "choices belong to a vote; set the verdict to vote, or leave them out")
	case len(post.Choices) == 1 || len(post.Choices) > maxChoices:
		return refusal.New(refusal.Invalid, "a vote takes 2 to %d choices, not %d", maxChoices, len(post.Choices))
	}
	seen := map[string]bool{}
	for _, choice := range post.Choices {
		key := ballot.Key(choice)
		switch {
		case key == "" || strings.ContainsAny(choice, "\r\n") || words.Clip(choice, maxChoiceLength) != choice:
			return refusal.New(refusal.Invalid, "%q cannot be a choice; write each as one line of 1 to %d characters", words.Brief(choice), maxChoiceLength)
		case seen[key]:
			return refusal.New(refusal.Invalid, "the choice %q is there twice; leave one out", choice)
		}
		seen[key] = true
	}
	return nil
}
