// Package cli is the crows command. Apart from those that look after the store's own files, its
// commands reach the flock over HTTP, through app.connect.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/cli/screen"
)

// Process is what a command takes from outside.
type Process struct {
	Args           []string
	Getenv         func(string) string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// app is one run of one command.
type app struct {
	Process

	// Answers go to out and progress to log. Unlike Stdout and Stderr, they make text harmless.
	out, log *screen.Screen

	flags    config.Flags
	dryRun   bool
	nest     string         // --nest, of the commands that work in one
	json     bool           // --json, of the commands that have it
	config   *config.Config // once settings has read it
	local    bool           // connect found no server, and does the work in this process
	lines    chan string    // once keyboard has opened it
	cleanups []func()
}

func (a *app) commands() *cobra.Command {
	root := &cobra.Command{
		Use:   "crows",
		Short: "A chat room for a team of AI personas",
		Long: `Crows is a chat room for a team of AI personas. Ask one of them, let Quill hand the work to
the right one, or put a question to several at once.

Commands use CROWS_URL or the home's running server, and otherwise do the work themselves.`,
		Example: `  crows serve
  crows ask "@Quill get Hugin to draft the tagline"
  git diff | crows conspire --fresh "What could go wrong?"`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate(versionLine())
	root.PersistentFlags().StringVar(&a.flags.Home, "home", "", "the `folder` that holds the state (CROWS_HOME, default ~/.crows)")
	root.PersistentFlags().StringVar(&a.flags.URL, "url", "", "the server to talk to (CROWS_URL)")

	section(root, "Talk:",
		a.chatCommand(),
		a.askCommand(),
		a.conspireCommand(),
		a.runCommand(),
		a.approveCommand(),
		a.evalCommand(),
	)
	section(root, "Look back:",
		a.logCommand(),
		a.searchCommand(),
		a.traceCommand(),
		a.usageCommand(),
	)
	section(root, "Arrange:",
		a.nestCommand(),
		a.docsCommand(),
		a.crowCommand(),
		a.workflowCommand(),
		a.personCommand(),
		a.aboutCommand(),
		a.scheduleCommand(),
		a.hookCommand(),
		a.importCommand(),
		group("export", "Write a nest's log, the crows or the workflows to files",
			a.exportNestCommand(),
			a.exportCrowsCommand(),
			a.exportWorkflowsCommand(),
		),
	)
	section(root, "Run:",
		a.serveCommand(),
		a.mcpCommand(),
		a.doctorCommand(),
		a.backupCommand(),
		a.restoreCommand(),
		a.moveCommand(),
	)
	root.AddCommand(a.versionCommand())
	return root
}

// Main runs the command that this process was started with, and gives its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return Run(ctx, Process{os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr})
}

// Run runs one command, and gives its exit code. Ending ctx is Ctrl-C.
func Run(ctx context.Context, p Process) int {
	a := &app{Process: p, out: screen.New(p.Stdout, p.Getenv), log: screen.New(p.Stderr, p.Getenv)}
	defer a.cleanUp()

	root := a.commands()
	root.SetArgs(append([]string{}, p.Args...)) // given nil, cobra would read os.Args
	root.SetIn(p.Stdin)
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	root.InitDefaultCompletionCmd()
	markFailures(root)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil && a.out.Err() != nil {
		err = exit{exitFailed, fmt.Errorf("the output is incomplete: %w", a.out.Err())}
	}
	return a.report(cmd, err)
}

// later has Run call f once the command has ended. The last comes first.
func (a *app) later(f func()) { a.cleanups = append(a.cleanups, f) }

func (a *app) cleanUp() {
	for _, f := range slices.Backward(a.cleanups) {
		f()
	}
}

func init() { cobra.EnableCommandSorting = false }

// release is set by the linker: -X crows.example/crows/internal/door/cli.release=1.2.3.
var release string

// version gives a release's number or else what Go stamped the build with, which in a checkout
// names the commit and ends in +dirty if files differed from it.
func version() string {
	if release != "" {
		return strings.TrimPrefix(release, "v")
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			a.out.Printf("%s", versionLine())
			return nil
		},
	}
}

func versionLine() string {
	facts := []string{runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				facts = append(facts, "commit "+setting.Value[:min(12, len(setting.Value))])
			case setting.Key == "vcs.modified" && setting.Value == "true":
				facts = append(facts, "with uncommitted changes")
			}
		}
	}
	return "crows " + version() + " (" + strings.Join(facts, ", ") + ")\n"
}
