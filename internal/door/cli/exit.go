package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/cli/screen"
)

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
