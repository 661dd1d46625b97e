package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/turn/wait"
)

// logPoll is how often --follow reads a store that no server has open. No event leaves the process
// that runs its turns.
const logPoll = 250 * time.Millisecond

func (a *app) logCommand() *cobra.Command {
	var (
		topic  topicFlag
		limit  int
		follow bool
	)
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Print a nest's newest messages",
		Args:  takes(0, 0),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, _ []string) error {
			if limit < 0 {
				return misuse("--limit is %d; give a number of messages", limit)
			}
			nest, err := c.FindNest(ctx, a.nest)
			if err != nil {
				return err
			}
			if nest.LastSeq == 0 && !follow {
				a.log.Printf("%s has no messages yet.\n", nest.Name)
			}
			only, err := topic.find(ctx, c, nest.Name, false)
			if err != nil {
				return err
			}
			printer := a.messagePrinter(func(m crows.Message) string { return strings.TrimPrefix(m.Topic, only) })
			show := func(m crows.Message) error {
				if only != "" && cmp.Or(m.Topic, crows.MainLog) != only {
					return nil
				}
				return printer(m)
			}
			after := nest.LastSeq
			if only == "" {
				after, err = c.Walk(ctx, nest.Name, max(0, nest.LastSeq-int64(limit)), show)
			} else {
				err = walkTopic(ctx, c, nest, only, limit, show)
			}
			if err == nil && follow {
				if err = a.tail(ctx, c, nest.Name, after, show); ctx.Err() != nil {
					return nil //nolint:nilerr // Ctrl-C is how following ends
				}
			}
			return err
		}),
	}
	a.nestFlag(cmd)
	topic.add(cmd, "print only the topic with this `title` or id, or with main only what is in none")
	cmd.Flags().IntVar(&limit, "limit", 100, "how many of the newest messages to print")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new messages until Ctrl-C")
	return a.withJSON("print each message as a line of JSON", cmd)
}

// tail shows the messages after a seq as they come. It ends only in an error.
func (a *app) tail(ctx context.Context, c *client.Client, nest string, after int64, show func(crows.Message) error) (err error) {
	if !a.local {
		return c.Follow(ctx, nest, after, func(event crows.Event) error {
			if event.Message == nil {
				return nil
			}
			return show(*event.Message)
		})
	}
	for err == nil {
		if err = wait.For(ctx, logPoll); err == nil {
			after, err = c.Walk(ctx, nest, after, show)
		}
	}
	return err
}

// messagePrinter prints each message after where it is, unless that is "".
func (a *app) messagePrinter(where func(crows.Message) string) func(crows.Message) error {
	log := display.NewLog()
	return func(m crows.Message) error {
		if a.json {
			return a.printJSONLine(m)
		}
		log.Print(a.out, where(m), m)
		return a.out.Err()
	}
}

func (a *app) printJSONLine(m crows.Message) error { return a.out.PrintJSON(m, "") }

func (a *app) searchCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "search WORD...",
		Short: "Find the messages that hold every word",
		Long:  "Find the newest messages that hold every word, in any script. Case and punctuation are ignored.",
		Args:  takes(1, -1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			if limit < 1 || limit > client.MaxPage {
				return misuse("--limit is %d; give a number from 1 to %d", limit, client.MaxPage)
			}
			found, err := c.Search(ctx, strings.Join(args, " "), a.nest, limit)
			if err != nil {
				return err
			}
			show := a.messagePrinter(func(m crows.Message) string { return strings.TrimSpace(m.Nest + " " + m.Topic) })
			for _, m := range found {
				if err := show(m); err != nil {
					return err
				}
			}
			switch len(found) {
			case 0:
				a.log.Printf("No message holds all of those words.\n")
			case limit:
				a.log.Printf("These are the newest %d; there may be more, which --limit shows.\n", limit)
			}
			return nil
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().StringVarP(&a.nest, "nest", "n", "", "search only the nest of this `name` (default: all of yours)")
	completeFlag(cmd, "nest", a.completeNames(-1, nestNames))
	cmd.Flags().IntVar(&limit, "limit", 100, "how many of the newest matches to print")
	return a.withJSON("print each message as a line of JSON", cmd)
}
