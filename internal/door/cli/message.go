package cli

import (
	"context"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
)

// messageCommand makes a command that acts on one message of a nest.
func (a *app) messageCommand(name, short string, n need, act func(context.Context, *client.Client, crows.Message) error) *cobra.Command {
	return &cobra.Command{
		Use:   name + " NEST MESSAGE",
		Short: short,
		Long:  short + ".\n\nMESSAGE is its number in `crows log`, or its msg_id.",
		Args:  takes(2, 2),
		RunE: a.withClient(n, func(ctx context.Context, c *client.Client, args []string) error {
			nest, err := c.FindNest(ctx, args[0])
			if err != nil {
				return err
			}
			m, err := findMessage(ctx, c, nest.Name, args[1])
			if err != nil {
				return err
			}
			return act(ctx, c, m)
		}),
		ValidArgsFunction: a.completeNames(1, nestNames),
	}
}

func (a *app) pinCommand() *cobra.Command {
	return a.messageCommand("pin", "Put a message in every prompt of its nest", toEdit, func(ctx context.Context, c *client.Client, m crows.Message) error {
		return a.done(c.Pin(ctx, m.Nest, m.ID, true), "Pinned message %d of %s.", m.Seq, m.Nest)
	})
}

func (a *app) unpinCommand() *cobra.Command {
	return a.messageCommand("unpin", "Let a pinned message age like the others", toEdit, func(ctx context.Context, c *client.Client, m crows.Message) error {
		return a.done(c.Pin(ctx, m.Nest, m.ID, false), "Unpinned message %d of %s.", m.Seq, m.Nest)
	})
}

func (a *app) eraseCommand() *cobra.Command {
	var yes *bool
	cmd := a.messageCommand("erase", "Erase a message's text and attachments for good", toEdit, func(ctx context.Context, c *client.Client, m crows.Message) error {
		if err := a.makeSure(ctx, *yes, screen.Sprintf("%s: %s\nErase it for good?", a.log.Name(m.Author), screen.Excerpt(m.Body, 200))); err != nil {
			return err
		}
		return a.done(c.Erase(ctx, m.Nest, m.ID), "Erased message %d of %s.", m.Seq, m.Nest)
	})
	yes = yesFlag(cmd)
	return cmd
}

func (a *app) retryCommand() *cobra.Command {
	return a.waitFlags(a.messageCommand("retry", "Ask again the crows that stalled in a message's thread", toAsk, func(ctx context.Context, c *client.Client, m crows.Message) error {
		before, err := c.Thread(ctx, m.Nest, m.ID)
		if err != nil {
			return err
		}
		if !before.Retryable {
			a.log.Printf("That thread has no stall left to retry.\n")
		}
		if err := retry(ctx, c, before); err != nil {
			return err
		}
		_, err = a.follow(ctx, c, before, "")
		return err
	}))
}

// retry asks again the crows that stalled in a thread, if any did.
func retry(ctx context.Context, c *client.Client, thread crows.Thread) error {
	if !thread.Retryable {
		return nil
	}
	ctx, cancel := outliving(ctx) // as for a post
	defer cancel()
	_, err := c.Retry(ctx, thread.Message.Nest, thread.Message.ID)
	return err
}

func (a *app) cancelCommand() *cobra.Command {
	return a.messageCommand("cancel", "Stop a message's thread", toEdit, func(ctx context.Context, c *client.Client, m crows.Message) error {
		before, err := c.Thread(ctx, m.Nest, m.ID)
		if err != nil || before.Settled {
			return a.done(err, "That thread has ended already.")
		}
		_, err = c.Cancel(ctx, m.Nest, m.ID)
		return a.done(err, "Cancelled the thread of message %d of %s.", before.Message.Seq, m.Nest)
	})
}
