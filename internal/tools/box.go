// Package tools gives crows the tools of MCP servers, over stdio or streamable HTTP.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/plug"
)

// maxOffered is the most tools that OpenAI takes in one call.
const maxOffered = 128

// Box is the configured servers. Each is started when first needed, and again after it failed.
type Box struct {
	servers  map[string]*server
	self     *mcp.Implementation
	log      *slog.Logger
	patience time.Duration

	life  context.Context // ends at Close
	end   context.CancelFunc
	links sync.WaitGroup
}

var _ plug.Tools = (*Box)(nil)

// New starts nothing yet. What servers write to stderr is logged at the debug level.
func New(servers map[string]Settings, version string, log *slog.Logger) *Box {
	b := &Box{
		servers:  map[string]*server{},
		self:     &mcp.Implementation{Name: "crows", Version: version},
		log:      log,
		patience: startPatience,
	}
	b.life, b.end = context.WithCancel(context.Background())
	for name, settings := range servers {
		b.servers[name] = &server{Settings: settings, name: name, box: b}
	}
	return b
}

// Close ends every server that was started, and waits for them.
func (b *Box) Close() {
	b.end()
	for _, s := range b.servers {
		s.forget() // after this, no link of s is being opened
	}
	b.links.Wait()
}

// grant is what a crow may use of one server.
type grant struct {
	all   bool
	tools []string
}

// Offer gives the granted tools, by server and then by name.
func (b *Box) Offer(ctx context.Context, grants []string) ([]plug.Tool, error) {
	granted := map[string]grant{} // by server
	for _, given := range grants {
		name, tool, single := strings.Cut(given, "/")
		g := granted[name]
		if single {
			g.tools = append(g.tools, tool)
		}
		g.all = g.all || !single
		granted[name] = g
	}
	names := slices.Sorted(maps.Keys(granted))
	offers, errs := make([][]plug.Tool, len(names)), make([]error, len(names))
	var starting sync.WaitGroup
	for i, name := range names {
		starting.Go(func() {
			defer survive(&errs[i])
			offers[i], errs[i] = b.offer(ctx, name, granted[name])
		})
	}
	starting.Wait()

	tools := slices.Concat(offers...)
	if len(tools) > maxOffered {
		errs = append(errs, fmt.Errorf("%d tools are granted, and a model takes only %d, so some are left out; name those that the crow needs, each as server/tool", len(tools), maxOffered))
		tools = fewer(offers, grants)
	}
	giveNames(tools)
	return tools, errors.Join(errs...)
}

// fewer keeps maxOffered tools: first those that are granted by name, then each server's in turn.
func fewer(offers [][]plug.Tool, grants []string) []plug.Tool {
	rank := map[string]int{}
	for _, offer := range offers {
		for i, tool := range offer {
			if !slices.Contains(grants, tool.ID) {
				rank[tool.ID] = i + 1
			}
		}
	}
	tools := slices.Concat(offers...)
	slices.SortStableFunc(tools, func(a, b plug.Tool) int { return rank[a.ID] - rank[b.ID] })
	return slices.SortedFunc(slices.Values(tools[:maxOffered]), func(a, b plug.Tool) int { return strings.Compare(a.ID, b.ID) })
}

// Count gives the number of a server's tools.
func (b *Box) Count(ctx context.Context, server string) (int, error) {
	tools, err := b.offer(ctx, server, grant{all: true})
	return len(tools), err
}

func (b *Box) offer(ctx context.Context, name string, g grant) ([]plug.Tool, error) {
	s, err := b.server(name)
	if err != nil {
		return nil, err
	}
	l, listed, err := s.acquire(ctx)
	if err != nil {
		return nil, err
	}
	s.release(l)

	var tools []plug.Tool
	for _, tool := range slices.Sorted(maps.Keys(listed)) {
		if g.all || slices.Contains(g.tools, tool) {
			tools = append(tools, s.describe(listed[tool]))
		}
	}
	for _, tool := range g.tools {
		if listed[tool] == nil {
			err = errors.Join(err, fmt.Errorf("the tool server %s has no tool %q; it has %s", name, tool, keys(listed)))
		}
	}
	return tools, err
}

// Run sends the call once, whatever comes of it.
func (b *Box) Run(ctx context.Context, id string, arguments json.RawMessage) (string, error) {
	name, tool, _ := strings.Cut(id, "/")
	s, err := b.server(name)
	if err != nil {
		return "", err
	}
	result, err := s.call(ctx, tool, arguments)
	if err != nil {
		return "", err
	}
	return readResult(result)
}

func (b *Box) server(name string) (*server, error) {
	if s := b.servers[name]; s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("there is no tool server %q; add it under mcpServers in crows.yaml, which has %s", name, keys(b.servers))
}

// keys lists a map's first keys for a message.
func keys[V any](m map[string]V) string {
	const most = 20
	switch names := slices.Sorted(maps.Keys(m)); {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	default:
		return strings.Join(names, ", ")
	}
}
