package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/server"
)

func (a *app) serveCommand() *cobra.Command {
	var needsModel bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the page and the API",
		Long: `Serve the page, the HTTP API, the OpenAI endpoint and MCP, and take up the turns that are open.

On Ctrl-C or SIGTERM, model calls get 10 seconds to end. The rest stay open for the next start.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.settings()
			switch {
			case err != nil:
				return err
			case !needsModel:
				return a.serve(cmd.Context(), cfg)
			case !a.dryRun && !cfg.NamesModel():
				a.out.Printf("%s\n", cfg.File())
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&a.flags.Addr, "addr", "", "the `host:port` to listen on (CROWS_ADDR, default "+config.DefaultAddr+")")
	cmd.Flags().StringVar(&a.flags.PublicURL, "public-url", "", "the `URL` that people use, behind a proxy (CROWS_PUBLIC_URL)")
	a.modelFlags(cmd)
	cmd.Flags().BoolVar(&needsModel, "needs-model", false, "do not serve; if no setting names a model, print the path of crows.yaml")
	_ = cmd.Flags().MarkHidden("needs-model") // it is for scripts/start
	return cmd
}

func (a *app) serve(ctx context.Context, cfg *config.Config) error {
	options := server.Options{Version: version(), DryRun: a.dryRun, Getenv: a.Getenv, Log: slog.New(slog.NewTextHandler(a.Stderr, nil))}
	err := server.Serve(ctx, cfg, options, func(address, token string) {
		a.out.Printf("Crows is listening on %s\n", address)
		page := cmp.Or(cfg.PublicURL, address) + "/"
		// A token from the environment is its owner's secret, and stays out of logs.
		if cfg.Token != "" && !screen.IsTerminal(a.Stdout) {
			a.out.Printf("Sign in with CROWS_TOKEN at %s\n", page)
		} else {
			a.out.Printf("Sign in: %s\n", a.out.Bold(page+"?token="+url.QueryEscape(token)))
		}
		switch {
		case a.dryRun:
			a.out.Printf("Dry run: no model is called, and crows answer with their prompts.\n")
		case len(cfg.Providers) == 0:
			a.out.Printf("No model is connected yet: connect one on the page, or set CROWS_BASE_URL and CROWS_MODEL.\n")
		default:
			a.out.Printf("Model: %s (%s)\n", cmp.Or(cfg.Providers[0].Model, "each crow's own"), cfg.Providers[0].Preset)
		}
	})
	if errors.Is(err, context.Canceled) { // it was told to stop while it was starting
		return nil
	}
	return err
}

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the crows as tools to an MCP client, on stdio",
		Long: `Serve the tools ask, conspire, run_workflow, get_result, list_crows, search and search_documents to
the MCP client that starts this command.

Each call goes to the running server if there is one. Otherwise this process does the work, holds the
home only while crows are answering, and denies whatever needs an approval.`,
		Example: `  claude mcp add crows -- crows mcp`,
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.settings(); err != nil {
				return err
			}
			return server.ServeMCP(cmd.Context(), version(), a.Stdin, a.Stdout, a.connectAnew)
		},
	}
	a.modelFlags(cmd)
	return cmd
}

// connectAnew connects as a command of its own would, with the settings as they are now.
func (a *app) connectAnew(ctx context.Context, asks bool) (server.Visit, error) {
	run := *a
	run.config, run.cleanups = nil, nil
	n := toEdit
	if asks {
		n = toAsk
	}
	c, err := run.connect(ctx, n)
	if err != nil {
		run.cleanUp()
		return server.Visit{}, err
	}
	return server.Visit{Flock: c, Unattended: run.local, Leave: run.cleanUp}, nil
}
