package server

import (
	"context"
	"io"
	"sync"

	"crows.example/crows/internal/door/mcpserver"
)

// Visit is one tool call's use of a flock. The command line makes them, and may not import another door.
type Visit = mcpserver.Visit

// ServeMCP offers the crows as tools to one MCP client, until its input or ctx ends.
func ServeMCP(ctx context.Context, version string, in io.Reader, out io.Writer, connect mcpserver.Reach) error {
	visits := &mcpVisits{connect: connect, connecting: make(chan struct{}, 1)}
	return mcpserver.Serve(ctx, version, in, out, visits.reach)
}

// mcpVisits connects anew for each tool call, since a server may start or stop while an editor
// stays open. Calls that ask at the same time share one connection, and so the home's lock.
type mcpVisits struct {
	connect    mcpserver.Reach
	connecting chan struct{} // held by the one call that may wait for that lock

	mu     sync.Mutex
	shared mcpserver.Visit
	askers int
}

func (v *mcpVisits) reach(ctx context.Context, asks bool) (mcpserver.Visit, error) {
	if !asks {
		return v.connect(ctx, false)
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
		if v.shared, err = v.connect(ctx, true); err != nil {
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
