package cli

import (
	"context"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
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

// approver deals with the tool calls and drafts of a thread that is being followed: it asks about
// one at a time on the terminal, and denies them where there is none.
type approver struct {
	*app

	client *client.Client
	board  *board
	typed  <-chan string  // nil until there is something to ask
	queue  []askedOfOwner // the first is on the screen
}

type askedOfOwner struct {
	crows.Approval

	turn string
}

// update takes in a turn's new state. Someone may have decided its call elsewhere, as on the page.
func (p *approver) update(ctx context.Context, status crows.TurnStatus) {
	if i := slices.IndexFunc(p.queue, func(q askedOfOwner) bool { return q.turn == status.ID }); i >= 0 {
		if p.queue[i].ID == status.Approval {
			return
		}
		if p.queue = slices.Delete(p.queue, i, i+1); i == 0 {
			p.log.Printf("%s\n", p.log.Faint("decided elsewhere"))
			p.askNext()
		}
	}
	if status.State != crows.TurnApproval {
		return
	}
	approvals, err := p.client.Approvals(ctx)
	// After a failure the stream reconnects too, and gives this state again.
	i := slices.IndexFunc(approvals, func(p crows.Approval) bool { return p.ID == status.Approval })
	if i < 0 {
		if theirs := err == nil || crows.CodeOf(err) == crows.CodeForbidden; theirs && !p.board.live { // it is another's to decide
			p.log.Printf("%s %s\n", p.log.Name(status.Crow), p.log.Faint(activity(status)))
		}
		return
	}
	if p.typed = p.keyboard(); p.typed == nil {
		p.deny(ctx, approvals[i])
	} else if p.queue = append(p.queue, askedOfOwner{approvals[i], status.ID}); len(p.queue) == 1 {
		p.askNext()
	}
}

func (p *approver) deny(ctx context.Context, approval crows.Approval) {
	if approval.Step != "" {
		p.log.Printf("%sThe draft needs confirming, and there is no terminal to ask on.\n", stepTag(p.log, approval.Step, approval.Item))
	} else {
		p.log.Printf("%s\nThere is no terminal to ask on; list the tool under auto_approve in crows.yaml to allow it.\n", describeApproval(p.log, approval))
	}
	p.send(ctx, approval, crows.Decision{})
}

func (p *approver) askNext() {
	if p.board.paused = len(p.queue) > 0; p.board.paused {
		p.askAbout(p.queue[0].Approval)
	}
}

// decide takes a line that was typed. One typed with no question on the screen counts for nothing.
func (p *approver) decide(ctx context.Context, line string, open bool) {
	if !open {
		p.typed = nil
	}
	for len(p.queue) > 0 {
		decision, decided := decisionOf(p.queue[0].Approval, line)
		if !decided && open {
			p.log.Printf(confirmPrompt)
			return
		}
		p.send(ctx, p.queue[0].Approval, decision)
		p.queue = p.queue[1:]
		if p.askNext(); open { // once the keyboard has closed, the rest are denied too
			return
		}
	}
}

func (p *approver) send(ctx context.Context, approval crows.Approval, decision crows.Decision) {
	if err := p.client.Decide(ctx, approval.ID, decision); err != nil {
		p.log.Printf("crows: %s\n", err)
	} else if approval.Step == "" { // a word on a draft is a message, and is shown as one
		p.log.Printf("%s\n", outcome(p.log, approval, decision))
	}
}
