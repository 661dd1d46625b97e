package cli

import (
	"context"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/server"
)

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
