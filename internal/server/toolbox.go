package server

import (
	"context"
	"encoding/json"
	"log/slog"
	"reflect"
	"sync"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/tools"
	"crows.example/crows/internal/tools/grant"
)

// toolbox is the tool servers that crows.yaml names now. When they change, the old ones finish
// their calls and end, and the new ones start when they are needed.
type toolbox struct {
	version string
	log     *slog.Logger

	mu      sync.Mutex
	servers map[string]tools.Settings
	box     *tools.Box
	calls   *sync.WaitGroup // of box
	closed  bool

	retiring sync.WaitGroup
}

func newToolbox(servers map[string]tools.Settings, version string, log *slog.Logger) *toolbox {
	return &toolbox{version: version, log: log, servers: servers, box: tools.New(servers, version, log), calls: new(sync.WaitGroup)}
}

func (t *toolbox) follow(servers map[string]tools.Settings) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed || reflect.DeepEqual(servers, t.servers) {
		return
	}
	old, calls := t.box, t.calls
	t.retiring.Go(func() {
		calls.Wait()
		old.Close()
	})
	t.servers, t.box, t.calls = servers, tools.New(servers, t.version, t.log), new(sync.WaitGroup)
}

func (t *toolbox) borrow() (box *tools.Box, giveBack func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls.Add(1)
	return t.box, t.calls.Done
}

// Servers gives servers that use whichever box is current when they are called.
func (t *toolbox) Servers() map[string]grant.Server {
	t.mu.Lock()
	defer t.mu.Unlock()
	servers := map[string]grant.Server{}
	for name := range t.servers {
		servers[name] = grant.Server{Foreign: true, Tools: func(ctx context.Context) ([]record.RunnableTool, error) {
			box, giveBack := t.borrow()
			defer giveBack()
			return box.Tools(ctx, name, t.run)
		}}
	}
	return servers
}

func (t *toolbox) run(ctx context.Context, id string, arguments json.RawMessage) (string, error) {
	box, giveBack := t.borrow()
	defer giveBack()
	return box.Run(ctx, id, arguments)
}

// Close ends every server. The flock must have closed, so that no call is left.
func (t *toolbox) Close() {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	t.box.Close()
	t.retiring.Wait()
}
