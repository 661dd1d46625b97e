// Package fit says which crows suit a text best, with no model call.
package fit

import (
	"cmp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Order orders crows for a question: those mentioned, then by how many words of their
// strengths it holds. Ties keep their order.
func Order(crows []record.Crow, question string, mentioned []string) []record.Crow {
	asked := stems(words.Index(question))
	score := make(map[string]int, len(crows))
	for _, crow := range crows {
		for stem := range stems(words.Terms(strings.Join(crow.Strengths, " "))) {
			if asked[stem] {
				score[crow.Name]++
			}
		}
	}
	place := func(crow record.Crow) int {
		if i := slices.Index(mentioned, crow.Name); i >= 0 {
			return i
		}
		return len(mentioned)
	}
	crows = slices.Clone(crows)
	slices.SortStableFunc(crows, func(a, b record.Crow) int {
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

// Named gives the crows whose names a text holds, with or without an @.
func Named(text string, crows []record.Crow) (names []string) {
	text = words.Key(text)
	for _, crow := range crows {
		if strings.Contains(text, words.Key(crow.Name)) {
			names = append(names, crow.Name)
		}
	}
	return names
}
