package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/people"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// lister gives names to complete.
type lister func(context.Context, *client.Client) ([]string, error)

var (
	nestNames     = namesOf((*client.Client).Nests, func(n crows.Nest) string { return n.Name })
	crowNames     = namesOf((*client.Client).Crows, func(c crows.Crow) string { return c.Name })
	personNames   = namesOf((*client.Client).People, func(p people.Person) string { return p.Name })
	workflowNames = namesOf((*client.Client).Workflows, func(w record.Workflow) string { return w.Name })
)

func namesOf[T any](list func(*client.Client, context.Context) ([]T, error), name func(T) string) lister {
	return func(ctx context.Context, c *client.Client) ([]string, error) {
		all, err := list(c, ctx)
		return words.Each(all, name), err
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the command has no such flag
	}
}

// completeNames completes so many of a command's first arguments, or all of them if that number is negative. It
// stays silent about failures, and never creates a store.
func (a *app) completeNames(arguments int, list lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if arguments >= 0 && len(args) >= arguments || !a.hasStore() {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
		defer cancel()
		var all []string
		if c, err := a.connect(ctx, toEdit); err == nil {
			all, _ = list(ctx, c)
		}
		unfit := func(name string) bool { return !strings.HasPrefix(words.Key(name), words.Key(typed)) }
		return slices.DeleteFunc(all, unfit), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeMention completes @names in a question.
func (a *app) completeMention() cobra.CompletionFunc {
	return a.completeNames(-1, func(ctx context.Context, c *client.Client) ([]string, error) {
		found, err := c.FindNest(ctx, a.nest)
		return words.Each(append([]string{crows.Quill}, found.Members...), func(name string) string { return "@" + name }), err
	})
}

func (a *app) hasStore() bool {
	cfg, err := a.settings()
	if err != nil {
		return false
	}
	_, err = os.Stat(cfg.StorePath())
	return err == nil || cfg.URL != "" || cfg.DatabaseURL != ""
}
