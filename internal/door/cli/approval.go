package cli

import (
	"context"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
)

const confirmPrompt = "Confirm it? [y, n, or a note that sends it back] "

func (a *app) askAbout(approval crows.Approval) {
	if approval.Step == "" {
		a.prompt(describeApproval(a.log, approval) + "\nAllow it?")
	} else {
		a.log.Printf("%s\n"+confirmPrompt, describeApproval(a.log, approval))
	}
}

// decisionOf reads what was typed. A stray Enter decides nothing about a draft, since a step that
// is left unapproved cannot be taken up again.
func decisionOf(approval crows.Approval, line string) (d crows.Decision, decided bool) {
	line = strings.TrimSpace(line)
	if approval.Step == "" || isYes(line) || strings.EqualFold(line, "n") || strings.EqualFold(line, "no") {
		return crows.Decision{Allow: isYes(line)}, true
	}
	return crows.Decision{Note: line}, line != ""
}

// awaitDecision asks on the keyboard, which there must be.
func (a *app) awaitDecision(ctx context.Context, approval crows.Approval) (crows.Decision, error) {
	for a.askAbout(approval); ; a.log.Printf(confirmPrompt) {
		line, err := a.readLine(ctx)
		if decision, decided := decisionOf(approval, line); decided || err != nil {
			return decision, err
		}
	}
}

// describeApproval gives a tool call with all of its arguments, or a whole draft:
// nobody should allow what they cannot see.
func describeApproval(s *screen.Screen, approval crows.Approval) screen.Styled {
	if approval.Step != "" {
		return screen.Sprintf("%s%s (in %s) has a draft to confirm:\n%s", stepTag(s, approval.Step, approval.Item), s.Name(approval.Crow), approval.Nest, s.Markdown(approval.Text, "    "))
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

func outcome(s *screen.Screen, approval crows.Approval, d crows.Decision) screen.Styled {
	switch step := stepTag(s, approval.Step, approval.Item); {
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
