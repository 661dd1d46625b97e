package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

func (a *app) nestFlag(cmd *cobra.Command, nest *string) {
	cmd.Flags().StringVarP(nest, "nest", "n", "", "the nest's `name` (default "+record.DefaultNest+", or your only one)")
	completeFlag(cmd, "nest", a.completeNames(-1, nestNames))
}

// findMessage gives the message with this number, as the log shows it, or this msg_id.
func findMessage(ctx context.Context, c *client.Client, nest, which string) (crows.Message, error) {
	var candidates []crows.Message
	seq, err := strconv.ParseInt(strings.Trim(which, "#[]"), 10, 64)
	if err == nil && seq > 0 {
		candidates, _, err = c.Messages(ctx, nest, crows.Page{After: new(seq - 1), Limit: 1})
	} else if err = nil; which != "" {
		var thread crows.Thread
		if thread, err = c.Thread(ctx, nest, which); err == nil {
			candidates = append(thread.Replies, thread.Message) //nolint:gocritic // the thread is ours to spend
		}
	}
	if err != nil && crows.CodeOf(err) != crows.CodeNotFound {
		return crows.Message{}, err
	}
	i := slices.IndexFunc(candidates, func(m crows.Message) bool { return m.ID == which || m.Seq == seq })
	if i < 0 {
		return crows.Message{}, fmt.Errorf("%s has no message %q; `crows log --nest %s` shows their numbers", nest, which, quoted(nest))
	}
	return candidates[i], nil
}

// newest gives the last message that fits, of a topic or with "" of the whole nest.
func newest(ctx context.Context, c *client.Client, nest, topic string, fits func(crows.Message) bool) (crows.Message, bool, error) {
	for page := (crows.Page{Topic: topic}); ; page.Limit = client.MaxPage {
		messages, more, err := c.Messages(ctx, nest, page)
		for _, m := range slices.Backward(messages) {
			if fits(m) {
				return m, true, nil
			}
		}
		if err != nil || !more {
			return crows.Message{}, false, err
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
