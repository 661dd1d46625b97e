package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
)

func (a *app) approveCommand() *cobra.Command {
	var deny bool
	var note string
	cmd := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Decide on the tool calls and drafts that wait for you",
		Long: `Allow the tool call or confirm the workflow's draft with this ID, or deny it. Without an ID, ask
about each on a terminal, and list them anywhere else.

Where no server is running, the command stays until the crow has answered.`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return a.decide(cmd.Context(), map[string]crows.Decision{args[0]: {Allow: !deny && note == "", Note: note}})
			} else if deny || note != "" {
				return misuse("--deny and --note need the ID of a call or a draft; `crows approve` lists them")
			}
			return a.review(cmd.Context())
		},
		ValidArgsFunction: a.completeNames(1, namesOf((*client.Client).Approvals, func(p crows.Approval) string { return p.ID })),
	}
	cmd.Flags().BoolVar(&deny, "deny", false, "deny the call, which the crow is told; or leave the draft unapproved")
	cmd.Flags().StringVar(&note, "note", "", "send the draft back to its crow with this `text`")
	return a.withJSON("list what waits as JSON", cmd)
}

// review lists what waits, or asks about each. Looking starts no model call.
func (a *app) review(ctx context.Context) error {
	c, err := a.connect(ctx, toEdit)
	if err != nil {
		return err
	}
	approvals, err := c.Approvals(ctx)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.out.PrintJSON(approvals, "  ")
	case len(approvals) == 0:
		a.log.Printf("No tool call is waiting, and no draft.\n")
		return nil
	case !screen.IsTerminal(a.Stdin) || !screen.IsTerminal(a.Stdout) || a.keyboard() == nil:
		for _, approval := range approvals {
			a.out.Printf("%s  %s\n", approval.ID, display.Approval(a.out, approval))
		}
		return nil
	}
	decisions := map[string]crows.Decision{}
	for _, approval := range approvals {
		if decisions[approval.ID], err = a.awaitDecision(ctx, approval); err != nil {
			return err
		}
	}
	return a.decide(ctx, decisions)
}

// decide sends decisions by their IDs. Without a server, only this process can take their
// turns further, so it follows them to their end.
func (a *app) decide(ctx context.Context, decisions map[string]crows.Decision) error {
	c, err := a.connect(ctx, toAsk)
	if err != nil {
		return err
	}
	waiting, err := c.Approvals(ctx)
	if err != nil {
		return err
	}
	a.json = false // it is only for the list
	var threads []crows.Thread
	for id, decision := range decisions {
		i := slices.IndexFunc(waiting, func(p crows.Approval) bool { return p.ID == id })
		if i < 0 {
			return fmt.Errorf("no tool call %q is waiting, and no such draft; `crows approve` lists those that are", id)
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
		if err := c.Decide(ctx, id, decision); err != nil {
			return err
		}
		a.log.Printf("%s\n", display.Outcome(a.log, waiting[i], decision))
	}
	for _, thread := range threads {
		if a.local && ctx.Err() == nil {
			if _, failure := a.follow(ctx, c, thread, ""); failure != nil {
				err = failure
			}
		}
	}
	return err
}
