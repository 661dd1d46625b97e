package cli

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the crows as tools to an MCP client, on stdio",
		Long: `Serve the tools ask, conspire, list_crows and search to the MCP client that starts this command.

Each call goes to the running server if there is one. Otherwise this process does the work, holds the
home only while crows are answering, and denies any tool call that needs an approval.`,
		Example: `  claude mcp add crows -- crows mcp`,
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.settings(); err != nil {
				return err
			}
			visits := &mcpVisits{app: a, connecting: make(chan struct{}, 1)}
			return mcpserver.Serve(cmd.Context(), version(), a.Stdin, a.Stdout, visits.reach)
		},
	}
	a.modelFlags(cmd)
	return cmd
}

// mcpVisits connects anew for each tool call, since a server may start or stop while an editor
// stays open. Calls that ask at the same time share one connection, and so the home's lock.
type mcpVisits struct {
	app        *app
	connecting chan struct{} // held by the one call that may wait for that lock

	mu     sync.Mutex
	shared mcpserver.Visit
	askers int
}

func (v *mcpVisits) reach(ctx context.Context, asks bool) (mcpserver.Visit, error) {
	if !asks {
		return v.open(ctx, toEdit)
	}
	select {
	case v.connecting <- struct{}{}:
		defer func() { <-v.connecting }()
	case <-ctx.Done():
		return mcpserver.Visit{}, ctx.Err()
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.askers == 0 {
		var err error
		if v.shared, err = v.open(ctx, toAsk); err != nil {
			return mcpserver.Visit{}, err
		}
	}
	v.askers++
	visit := v.shared
	visit.Leave = v.leave
	return visit, nil
}

func (v *mcpVisits) leave() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.askers--; v.askers == 0 {
		v.shared.Leave()
	}
}

// open connects as a command of its own would, with the settings as they are now.
func (v *mcpVisits) open(ctx context.Context, n need) (mcpserver.Visit, error) {
	run := *v.app
	run.config, run.cleanups = nil, nil
	c, err := run.connect(ctx, n)
	if err != nil {
		run.cleanUp()
		return mcpserver.Visit{}, err
	}
	return mcpserver.Visit{Flock: c, Unattended: run.local, Leave: run.cleanUp}, nil
}
