package cli

import (
	"context"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/client"
)

const confirmPrompt = "Confirm it? [y, n, or a note that sends it back] "

func (a *app) askAbout(approval crows.Approval) {
	question := confirmPrompt
	if approval.Step == "" {
		question = "Allow it? [y/N] "
	}
	a.log.Printf("%s\n%s", display.Approval(a.log, approval), question)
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

// approver deals with the tool calls and drafts of a thread that is being followed: it asks about
// one at a time on the terminal, and denies them where there is none.
type approver struct {
	*app

	client *client.Client
	board  *display.Board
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
			p.log.Notef("decided elsewhere")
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
		if theirs := err == nil || crows.CodeOf(err) == crows.CodeForbidden; theirs && !p.board.Live { // it is another's to decide
			p.log.Printf("%s %s\n", p.log.Name(status.Crow), p.log.Faint(display.Activity(status)))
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
		p.log.Printf("%sThe draft needs confirming, and there is no terminal to ask on.\n", display.StepTag(p.log, approval.Step, approval.Item))
	} else {
		p.log.Printf("%s\nThere is no terminal to ask on; list the tool under auto_approve in crows.yaml to allow it.\n", display.Approval(p.log, approval))
	}
	p.send(ctx, approval, crows.Decision{})
}

func (p *approver) askNext() {
	if p.board.Paused = len(p.queue) > 0; p.board.Paused {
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
		p.log.Printf("%s\n", display.Outcome(p.log, approval, decision))
	}
}
