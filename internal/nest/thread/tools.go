package thread

import (
	"cmp"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const unknownOutcome = "unknown"

// toolOutcomes says what became of a turn's tool calls. One that never began is left out.
func toolOutcomes(work record.Work) (outcomes []record.ToolOutcome) {
	for _, step := range work.Steps {
		for _, use := range step.Uses {
			outcome := record.ToolOutcome{Tool: cmp.Or(use.Tool, words.Brief(use.Name)), State: "ran", Allowed: use.Decided && !use.Denied}
			switch {
			case use.State == record.Asking, use.State == record.Allowed:
				continue
			case use.Denied:
				outcome.State = "denied"
			case use.MayHaveRun():
				outcome.State = unknownOutcome
			case use.Failed:
				outcome.State = "failed"
			}
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// noteUnknown says in words which calls have an unknown outcome, for the doors that show only text.
// Of a stall, some show nothing but its body.
func noteUnknown(m *record.Message) {
	var tools []string
	for _, outcome := range m.Tools {
		if outcome.State == unknownOutcome {
			tools = words.AppendNew(tools, outcome.Tool)
		}
	}
	if tools == nil {
		return
	}
	note := "The outcome of calling " + words.List(tools) + " is unknown: it was cut off, and may have taken effect."
	if m.Stall != "" {
		m.Body = words.Paragraphs(m.Body, note)
	} else {
		m.Notes = append(m.Notes, note)
	}
}
