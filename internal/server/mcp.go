package server

import (
	"context"
	"io"
	"sync"

	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/door/mcpserver"
)

// Connection is a client of a server, or of a site in this process.
type Connection struct {
	Client *client.Client
	Local  bool // the site is in this process, so no owner can see an approval
	Close  func()
}

// Connect makes a connection. asks says that crows must answer through it.
type Connect func(ctx context.Context, asks bool) (Connection, error)

// ServeMCP offers the crows as tools to one MCP client, until its input or ctx ends.
func ServeMCP(ctx context.Context, version string, in io.Reader, out io.Writer, connect Connect) error {
	visits := &mcpVisits{connect: connect, connecting: make(chan struct{}, 1)}
	return mcpserver.Serve(ctx, version, in, out, visits.reach)
}

// mcpVisits connects anew for each tool call, since a server may start or stop while an editor
// stays open. Calls that ask at the same time share one connection, and so the home's lock.
type mcpVisits struct {
	connect    Connect
	connecting chan struct{} // held by the one call that may wait for that lock

	mu     sync.Mutex
	shared mcpserver.Visit
	askers int
}

func (v *mcpVisits) reach(ctx context.Context, asks bool) (mcpserver.Visit, error) {
	if !asks {
		return v.open(ctx, false)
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
		if v.shared, err = v.open(ctx, true); err != nil {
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

func (v *mcpVisits) open(ctx context.Context, asks bool) (mcpserver.Visit, error) {
	c, err := v.connect(ctx, asks)
	return mcpserver.Visit{Flock: c.Client, Unattended: c.Local, Leave: c.Close}, err
}
