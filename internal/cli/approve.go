package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/client"
	"crows.example/crows/internal/screen"
)

func (a *app) approveCommand() *cobra.Command {
	var deny, asJSON bool
	cmd := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Allow or deny the tool calls that wait for you",
		Long: `Allow the tool call with this ID, or deny it. Without an ID, ask about each waiting call on a
terminal, and list them anywhere else.

Where no server is running, the command stays until the crow has answered.`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return a.decide(cmd.Context(), map[string]bool{args[0]: !deny})
			} else if deny {
				return misuse("--deny needs the ID of a call; `crows approve` lists them")
			}
			return a.review(cmd.Context(), asJSON)
		},
		ValidArgsFunction: a.completeNames(1, func(ctx context.Context, c *client.Client) ([]string, error) {
			approvals, err := c.Approvals(ctx)
			return each(approvals, func(p crows.Approval) string { return p.ID }), err
		}),
	}
	cmd.Flags().BoolVar(&deny, "deny", false, "deny the call; the crow is told so, and goes on")
	cmd.Flags().BoolVar(&asJSON, "json", false, "list the waiting calls as JSON")
	return cmd
}

// review lists the waiting calls, or asks about each. Looking starts no model call.
func (a *app) review(ctx context.Context, asJSON bool) error {
	c, err := a.connect(ctx, toEdit)
	if err != nil {
		return err
	}
	approvals, err := c.Approvals(ctx)
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.out.PrintJSON(approvals, "  ")
	case len(approvals) == 0:
		a.log.Printf("No tool call is waiting.\n")
		return nil
	case !screen.IsTerminal(a.Stdin) || !screen.IsTerminal(a.Stdout) || a.keyboard() == nil:
		for _, approval := range approvals {
			a.out.Printf("%s  %s\n", approval.ID, wish(a.out, approval))
		}
		return nil
	}
	decisions := map[string]bool{}
	for _, approval := range approvals {
		if decisions[approval.ID], err = a.confirm(ctx, wish(a.log, approval)+"\nAllow it?"); err != nil {
			return err
		}
	}
	return a.decide(ctx, decisions)
}

// decide allows or denies calls by their IDs. Without a server, only this process can take their
// turns further, so it follows them to their end.
func (a *app) decide(ctx context.Context, decisions map[string]bool) error {
	c, err := a.connect(ctx, toAsk)
	if err != nil {
		return err
	}
	waiting, err := c.Approvals(ctx)
	if err != nil {
		return err
	}
	var threads []crows.Thread
	for id, allow := range decisions {
		i := slices.IndexFunc(waiting, func(p crows.Approval) bool { return p.ID == id })
		if i < 0 {
			return fmt.Errorf("no tool call %q is waiting; `crows approve` lists those that are", id)
		}
		thread, err := c.Thread(ctx, waiting[i].Nest, waiting[i].Thread)
		if err != nil {
			return err
		}
		if err := c.Approve(ctx, id, allow); err != nil {
			return err
		}
		a.log.Printf("%s\n", outcome(a.log, waiting[i], allow))
		if !slices.ContainsFunc(threads, func(t crows.Thread) bool { return t.Message.ID == thread.Message.ID }) {
			threads = append(threads, thread)
		}
	}
	for _, thread := range threads {
		if a.local && ctx.Err() == nil {
			if _, failure := a.follow(ctx, c, thread, false); failure != nil {
				err = failure
			}
		}
	}
	return err
}

// wish describes a tool call with all of its arguments: nobody should allow what they cannot see.
func wish(s *screen.Screen, approval crows.Approval) screen.Styled {
	indent := ""
	if s.Rich() {
		indent = "  "
	}
	arguments, _ := screen.JSON(approval.Arguments, indent) // what was read from JSON can be written as JSON
	return screen.Sprintf("%s (in %s) wants to run %s with %s", s.Name(approval.Crow), approval.Nest, s.Bold(toolOf(approval)), arguments)
}

func outcome(s *screen.Screen, approval crows.Approval, allowed bool) screen.Styled {
	if allowed {
		return screen.Sprintf("Allowed %s to run %s.", s.Name(approval.Crow), toolOf(approval))
	}
	return screen.Sprintf("Denied %s the use of %s.", s.Name(approval.Crow), toolOf(approval))
}

func toolOf(approval crows.Approval) string {
	return screen.Line(approval.Server + "/" + approval.Tool)
}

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
