package display

import (
	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
)

// Approval gives a tool call with all of its arguments, or a whole draft:
// nobody should allow what they cannot see.
func Approval(s *screen.Screen, approval crows.Approval) screen.Styled {
	if approval.Step != "" {
		return screen.Sprintf("%s%s (in %s) has a draft to confirm:\n%s", StepTag(s, approval.Step, approval.Item), s.Name(approval.Crow), approval.Nest, s.Markdown(approval.Text, "    "))
	}
	indent := ""
	if s.Rich() {
		indent = "  "
	}
	arguments, _ := screen.JSON(approval.Arguments, indent) // what was read from JSON can be written as JSON
	call := screen.Sprintf("%s (in %s) wants to run %s with %s", s.Name(approval.Crow), approval.Nest, s.Bold(toolOf(approval)), arguments)
	if approval.Warning != "" {
		return screen.Sprintf("%s\n%s", call, approval.Warning)
	}
	return call
}

// Outcome says what was decided.
func Outcome(s *screen.Screen, approval crows.Approval, d crows.Decision) screen.Styled {
	switch step := StepTag(s, approval.Step, approval.Item); {
	case step == "" && d.Allow:
		return screen.Sprintf("Allowed %s to run %s.", s.Name(approval.Crow), toolOf(approval))
	case step == "":
		return screen.Sprintf("Denied %s the use of %s.", s.Name(approval.Crow), toolOf(approval))
	case d.Allow:
		return step + "Confirmed the draft."
	case d.Note != "":
		return screen.Sprintf("%sSent the draft back to %s.", step, s.Name(approval.Crow))
	default:
		return step + "Left the draft unapproved."
	}
}

func toolOf(approval crows.Approval) string {
	return screen.Line(approval.Server + "/" + approval.Tool)
}
