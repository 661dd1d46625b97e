package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cmp"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

func (a *app) nestFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&a.nest, "nest", "n", "", "the nest's `name` (default "+record.DefaultNest+", or your only one)")
	completeFlag(cmd, "nest", a.completeNames(-1, nestNames))
}

// connectToNest connects, and finds the nest of --nest.
func (a *app) connectToNest(ctx context.Context, n need) (*client.Client, crows.Nest, error) {
	c, err := a.connect(ctx, n)
	if err != nil {
		return nil, crows.Nest{}, err
	}
	nest, err := c.FindNest(ctx, a.nest)
	return c, nest, err
}

// inNest makes a RunE of a function that works in the nest of --nest.
func (a *app) inNest(n need, run func(ctx context.Context, c *client.Client, nest string, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, nest, err := a.connectToNest(cmd.Context(), n)
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, nest.Name, args)
	}
}

// ofNest turns a function that lists a given nest's things into one that uses the nest of --nest.
func ofNest[T any](a *app, list func(*client.Client, context.Context, string) ([]T, error)) func(*client.Client, context.Context) ([]T, error) {
	return func(c *client.Client, ctx context.Context) ([]T, error) { //nolint:revive // as a method's would be
		nest, err := c.FindNest(ctx, a.nest)
		if err != nil {
			return nil, err
		}
		return list(c, ctx, nest.Name)
	}
}

// groupInNest is group for commands that all take --nest. Where one takes a NAME, names completes it.
func (a *app) groupInNest(name, short string, names lister, commands ...*cobra.Command) *cobra.Command {
	for _, cmd := range commands {
		a.nestFlag(cmd)
		if strings.Contains(cmd.Use, "NAME") {
			cmd.ValidArgsFunction = a.completeNames(1, names)
		}
	}
	return group(name, short, commands...)
}

// findMessage gives the message with this number, as the log shows it, or this msg_id.
func findMessage(ctx context.Context, c *client.Client, nest, which string) (m crows.Message, err error) {
	var candidates []crows.Message
	seq, notNumber := strconv.ParseInt(strings.Trim(which, "#[]"), 10, 64)
	if notNumber == nil && seq > 0 {
		candidates, _, err = c.Messages(ctx, nest, crows.Page{After: new(seq - 1), Limit: 1})
	} else if which != "" {
		var thread crows.Thread
		if thread, err = c.Thread(ctx, nest, which); err == nil {
			candidates = append([]crows.Message{thread.Message}, thread.Replies...)
		}
	}
	if err != nil && crows.CodeOf(err) != crows.CodeNotFound {
		return m, err
	}
	i := slices.IndexFunc(candidates, func(m crows.Message) bool { return m.ID == which || m.Seq == seq })
	if i < 0 {
		return m, fmt.Errorf("%s has no message %q; `crows log --nest %s` shows their numbers", nest, which, quoted(nest))
	}
	return candidates[i], nil
}

// newest gives the last message that fits, of a topic or with "" of the whole nest. If none does, it fails with missing.
func newest(ctx context.Context, c *client.Client, nest, topic string, fits func(crows.Message) bool, missing error) (crows.Message, error) {
	for page := (crows.Page{Topic: topic}); ; page.Limit = client.MaxPage {
		messages, more, err := c.Messages(ctx, nest, page)
		for _, m := range slices.Backward(messages) {
			if fits(m) {
				return m, nil
			}
		}
		if err != nil || !more {
			return crows.Message{}, cmp.Or(err, missing)
		}
		page.Before = &messages[0].Seq
	}
}

// topicFlag is --topic: a title, an id, or main.
type topicFlag struct {
	name  string
	given func(string) bool
	begun bool // by find
}

func (t *topicFlag) add(cmd *cobra.Command, usage string) {
	t.given = cmd.Flags().Changed
	cmd.Flags().StringVarP(&t.name, "topic", "t", "", usage)
	completeFlag(cmd, "topic", cobra.NoFileCompletions)
}

// find gives the topic's ID, crows.MainLog, or "" if the flag is not given. With begin, a title
// that no topic has begins one.
func (t *topicFlag) find(ctx context.Context, c *client.Client, nest string, begin bool) (string, error) {
	name := words.OneLine(t.name)
	switch {
	case !t.given("topic"):
		return "", nil
	case words.Blank(name): // an unset variable must not pick the main log
		return "", misuse("--topic is empty; give a topic's title or id, or main")
	case words.Same(name, crows.MainLog):
		return crows.MainLog, nil
	}
	topics, err := c.Topics(ctx, nest)
	if err != nil {
		return "", err
	}
	if found := client.TopicsNamed(topics, name); found != nil {
		return found[0].ID, nil // the last used, if several have the title
	}
	if begin && record.TopicNumber(name) == 0 {
		topic, err := c.CreateTopic(ctx, nest, crows.NewTopic{Title: name})
		t.begun = true
		return topic.ID, err
	}
	known := append(words.Each(topics, func(topic crows.Topic) string { return strings.TrimSpace(topic.ID + " " + topic.Title) }), crows.MainLog)
	return "", fmt.Errorf("%s has no topic %q; choose one of %s", nest, screen.Excerpt(name, 60), screen.Excerpt(strings.Join(known, ", "), 400))
}

// walkTopic gives a topic's last messages up to a seq to show, in order.
func walkTopic(ctx context.Context, c *client.Client, nest crows.Nest, topic string, limit int, show func(crows.Message) error) error {
	var last []crows.Message
	for before, more := nest.LastSeq+1, true; more && len(last) < limit; {
		page, older, err := c.Messages(ctx, nest.Name, crows.Page{Topic: topic, Before: &before, Limit: min(limit-len(last), client.MaxPage)})
		if err != nil {
			return err
		}
		if last, more = append(page, last...), older; more {
			before = last[0].Seq
		}
	}
	for _, m := range last {
		if err := show(m); err != nil {
			return err
		}
	}
	return nil
}
