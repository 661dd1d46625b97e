package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"regexp"

	"github.com/dustin/go-humanize/english"

	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
)

func helpOrSuggest(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return misuse("there is no command %q (did you mean %s?)", args[0], strings.Join(near, " or "))
	}
	return misuse("there is no command %q", args[0])
}

// takes allows least to most arguments; a negative most allows any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch usage := strings.TrimSuffix(cmd.UseLine(), " [flags]"); {
		case len(args) < least:
			return misuse("an argument is missing: %s", usage)
		case least > 0 && strings.TrimSpace(args[0]) == "": // an unset variable must not pick a default
			return misuse("an argument is empty: %s", usage)
		case most >= 0 && len(args) > most:
			return misuse("%q is one argument too many: %s", args[most], usage)
		default:
			return nil
		}
	}
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	return cmd
}

// section lists commands under a title in the help.
func section(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		parent.AddCommand(cmd)
	}
}

// listCommand makes the command that lists one kind of thing, as a table or as JSON.
func listCommand[T any](a *app, short string, list func(*client.Client, context.Context) ([]T, error), heading []any, row func(T) []any) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   short,
		Args:    takes(0, 0),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, _ []string) error {
			items, err := list(c, ctx)
			return a.print(items, err, func() {
				rows := [][]any{heading}
				for _, item := range items {
					rows = append(rows, row(item))
				}
				a.out.Table(rows)
			})
		}),
	}
	return a.withJSON("print the list as JSON", cmd)
}

// showCommand makes a command print the one thing that get gives for its argument, or with --json its JSON.
func showCommand[T any](a *app, cmd *cobra.Command, get getter[T], show func(context.Context, *client.Client, T) error) *cobra.Command {
	a.withJSON("print it as JSON", cmd)
	cmd.RunE = a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
		item, err := get(c, ctx, strings.Join(args, ""))
		if err != nil {
			return err
		} else if a.json {
			return a.out.PrintJSON(item, "  ")
		}
		return show(ctx, c, item)
	})
	return cmd
}

// getter gives a thing by its name. It has the shape of the client's methods.
type getter[T any] = func(c *client.Client, ctx context.Context, name string) (T, error)

// deleteCommand makes a command delete the thing that its argument names, once the person is sure.
// describe gives its name as it is stored, and says what is lost with it.
func deleteCommand[T any](a *app, cmd *cobra.Command, get getter[T], remove func(*client.Client, context.Context, string) error, describe func(T) (name, lost string)) *cobra.Command {
	yes := yesFlag(cmd)
	cmd.Args = takes(1, 1)
	cmd.RunE = a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
		item, err := get(c, ctx, args[0])
		if err != nil {
			return err
		}
		name, lost := describe(item)
		if err := a.makeSure(ctx, *yes, screen.Sprintf("Delete %s and its %s for good?", a.log.Bold(name), lost)); err != nil {
			return err
		}
		return a.done(remove(c, ctx, name), "Deleted %s and its %s.", a.out.Bold(name), lost)
	})
	return cmd
}

// withJSON gives a command the flag --json.
func (a *app) withJSON(usage string, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, usage)
	return cmd
}

// print writes what a call gave, unless the call failed: as JSON with --json, and otherwise through show.
func (a *app) print(value any, err error, show func()) error {
	if err == nil && a.json {
		return a.out.PrintJSON(value, "  ")
	} else if err == nil {
		show()
	}
	return err
}

func yesFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("yes", "y", false, "do not ask first")
}

// done says what was done, unless err says that it was not.
func (a *app) done(err error, format string, args ...any) error {
	if err == nil {
		a.out.Printf(format+"\n", args...)
	}
	return err
}

// The exit codes.
const (
	exitFailed     = 1 // a stall or a failure
	exitUsage      = 2
	exitUnexpected = 3 // the choice of --expect did not win outright, or fell short of --quorum; a step ended unapproved; or an answer has flaws
)

// report says why a command failed, and gives its exit code.
func (a *app) report(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	failure, ok := errors.AsType[exit](err)
	switch {
	case !ok, failure.code == exitUsage: // what fails before a command runs is its usage
		a.log.Printf("crows: %s; see `%s --help`\n", screen.Line(err.Error()), cmd.CommandPath())
		return exitUsage
	case errors.Is(err, context.Canceled):
		a.log.Printf("crows: interrupted\n")
	case failure.error != nil:
		a.log.Printf("crows: %s\n", err)
	}
	return failure.code
}

// exit is an error with its exit code. With no error inside, the command has said why already.
type exit struct {
	code int
	error
}

func (e exit) Error() string { return fmt.Sprint(e.error) }

func (e exit) Unwrap() error { return e.error }

// errReported makes a command exit 1 without another word.
var errReported = exit{code: exitFailed}

// misuse makes a command exit 2.
func misuse(format string, args ...any) error { return exit{exitUsage, fmt.Errorf(format, args...)} }

// markFailures tells the errors of running commands from cobra's own, and has every command that
// only holds others refuse an unknown one.
func markFailures(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		markFailures(child)
	}
	run := cmd.RunE
	if run == nil {
		cmd.Args, run = cobra.ArbitraryArgs, helpOrSuggest
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, marked := errors.AsType[exit](err); err == nil || marked {
			return err
		}
		return exit{exitFailed, err}
	}
}

func count(n int, noun string) string { return english.Plural(n, noun, noun+"s") }

var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`)

// quoted gives a name as it would be typed into a shell.
func quoted(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
