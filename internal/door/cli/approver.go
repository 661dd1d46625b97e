package cli

import (
	"context"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
)

// approver deals with the tool calls of a thread that is being followed: it asks about one at a
// time on the terminal, and denies them where there is none.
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
	if crows.CodeOf(err) == crows.CodeForbidden && !p.board.live {
		p.log.Printf("%s %s\n", p.log.Name(status.Crow), p.log.Faint(activity(status)))
	}
	// After any other failure the stream reconnects too, and gives this state again.
	i := slices.IndexFunc(approvals, func(p crows.Approval) bool { return p.ID == status.Approval })
	if i < 0 {
		return
	}
	if p.typed = p.keyboard(); p.typed == nil {
		p.log.Printf("%s\nThere is no terminal to ask on; list the tool under auto_approve in crows.yaml to allow it.\n", wish(p.log, approvals[i]))
		p.send(ctx, approvals[i], false)
	} else if p.queue = append(p.queue, askedOfOwner{approvals[i], status.ID}); len(p.queue) == 1 {
		p.askNext()
	}
}

func (p *approver) askNext() {
	if p.board.paused = len(p.queue) > 0; p.board.paused {
		p.prompt(wish(p.log, p.queue[0].Approval) + "\nAllow it?")
	}
}

// decide takes a line that was typed. One typed with no question on the screen counts for nothing.
func (p *approver) decide(ctx context.Context, line string, open bool) {
	if !open {
		p.typed = nil
	}
	for len(p.queue) > 0 {
		p.send(ctx, p.queue[0].Approval, isYes(line))
		p.queue = p.queue[1:]
		if p.askNext(); open { // once the keyboard has closed, the rest are denied too
			return
		}
	}
}

func (p *approver) send(ctx context.Context, approval crows.Approval, allow bool) {
	if err := p.client.Approve(ctx, approval.ID, allow); err != nil {
		p.log.Printf("crows: %s\n", err)
		return
	}
	p.log.Printf("%s\n", outcome(p.log, approval, allow))
}
