package personafile

import (
	"regexp"
	"strings"

	"crows.example/crows/internal/rules/words"
)

var (
	agentNames  = []string{"role", "goal", "backstory"}
	placeholder = regexp.MustCompile(`\{\w+\}`)
)

// readAgent reads a CrewAI agent.
func readAgent(r *record) persona {
	var p persona
	role, goal := r.text("role"), r.text("goal")
	if p.Name = r.text("name"); p.Name == "" {
		p.Name = words.OneLine(role)
	}
	p.Prompt = paragraphs("Your role: ", role, "Your goal: ", goal, "", r.text("backstory"))
	for _, strength := range []string{role, goal} {
		if strength != "" {
			p.Strengths = append(p.Strengths, excerpt(strength, maxStrengthRunes))
		}
	}
	if unfilled := placeholder.FindString(p.Prompt); unfilled != "" {
		p.note("placeholders such as %s stay as typed, since nothing fills them here", excerpt(unfilled, 40))
	}
	return r.close(p)
}

// paragraphs joins pairs of a label and a text, leaving out those with no text.
func paragraphs(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		if text := strings.TrimSpace(pairs[i+1]); text != "" {
			parts = append(parts, pairs[i]+text)
		}
	}
	return words.Paragraphs(parts...)
}
