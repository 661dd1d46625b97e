package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

func (a *app) nestFlag(cmd *cobra.Command, nest *string) {
	cmd.Flags().StringVarP(nest, "nest", "n", "", "the nest's `name` (default "+record.DefaultNest+", or your only one)")
	completeFlag(cmd, "nest", a.completeNames(-1, nestNames))
}

// findNest gives the nest of this name. Without a name it is general, or else the caller's only nest.
func (a *app) findNest(ctx context.Context, c *client.Client, name string) (crows.Nest, error) {
	nest, err := c.Nest(ctx, cmp.Or(name, record.DefaultNest))
	if crows.CodeOf(err) != crows.CodeNotFound {
		return nest, err
	}
	nests, err := c.Nests(ctx)
	switch {
	case err != nil:
		return nest, err
	case len(nests) == 0:
		return nest, fmt.Errorf("there is no nest for you yet; the owner makes one with `crows nest create`")
	case len(nests) == 1 && name == "":
		return nests[0], nil
	}
	known := excerpt(strings.Join(words.Each(nests, func(n crows.Nest) string { return n.Name }), ", "), 200)
	if name == "" {
		return nest, fmt.Errorf("there is no nest %q; choose one with --nest: %s", record.DefaultNest, known)
	}
	return nest, fmt.Errorf("there is no nest %q; choose one of %s", name, known)
}

// nestNamed is findNest as a getter.
func (a *app) nestNamed(c *client.Client, ctx context.Context, name string) (crows.Nest, error) { //nolint:revive // as a method's would be
	return a.findNest(ctx, c, name)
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
