package prompt

import (
	"fmt"
	"strings"

	"crows.example/crows/internal/rules/fit"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// rosterShare is the part of a prompt that a list of crows may take.
const rosterShare = 4

// roster lists crows with their strengths, in at most budget tokens. In a nest too large for that,
// the crows that the request names or suits come first, and the rest are listed by name or counted.
func roster(crows []record.Crow, request string, budget int) string {
	const heading, longestStrengths = "The crows here, and their strengths:", 200
	line := func(crow record.Crow) string {
		if len(crow.Strengths) == 0 {
			return "\n- " + crow.Name
		}
		return "\n- " + crow.Name + ": " + words.Clip(words.OneLine(strings.Join(crow.Strengths, ", ")), longestStrengths)
	}
	var list strings.Builder
	for _, crow := range crows {
		list.WriteString(line(crow))
	}
	if Tokens(list.String()) <= budget {
		return heading + list.String()
	}
	list.Reset()
	used := 0
	for i, crow := range fit.Order(crows, request, fit.Named(request, crows)) {
		item := line(crow)
		if used > budget/2 {
			item = "\n- " + crow.Name
		}
		used += Tokens(item)
		if used > budget {
			return fmt.Sprintf("%s%s\n- and %d more", heading, list.String(), len(crows)-i)
		}
		list.WriteString(item)
	}
	return heading + list.String()
}
