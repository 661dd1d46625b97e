package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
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
		// An aside's thread is hidden, and cannot be followed.
		known := slices.ContainsFunc(threads, func(t crows.Thread) bool { return t.Message.ID == waiting[i].Thread })
		if !waiting[i].Aside && !known {
			thread, err := c.Thread(ctx, waiting[i].Nest, waiting[i].Thread)
			if err != nil {
				return err
			}
			threads = append(threads, thread)
		}
		if err := c.Approve(ctx, id, allow); err != nil {
			return err
		}
		a.log.Printf("%s\n", outcome(a.log, waiting[i], allow))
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
