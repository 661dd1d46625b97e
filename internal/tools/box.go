// Package tools gives crows the tools of MCP servers, over stdio or streamable HTTP.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/rules/record"
)

const maxDescriptionBytes = 4096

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

// Runner calls a tool, named as server/tool.
type Runner func(ctx context.Context, id string, arguments json.RawMessage) (string, error)

// Tools starts a server if need be, and gives its tools, which call run.
func (b *Box) Tools(ctx context.Context, name string, run Runner) (tools []record.RunnableTool, err error) {
	defer recoverAsError(&err)
	s, err := b.server(name)
	if err != nil {
		return nil, err
	}
	l, listed, err := s.acquire(ctx)
	if err != nil {
		return nil, err
	}
	s.release(l)
	for _, tool := range listed {
		tools = append(tools, record.RunnableTool{
			Name:        tool.Name,
			Description: cut(cmp.Or(tool.Description, tool.Title), maxDescriptionBytes),
			Schema:      schema(tool.InputSchema),
			AutoApprove: slices.Contains(s.AutoApprove, tool.Name),
			Run: func(ctx context.Context, in record.ToolInput) (record.ToolOutput, error) {
				text, err := run(ctx, name+"/"+tool.Name, in.Arguments)
				return record.ToolOutput{Text: text}, err
			},
		})
	}
	return tools, nil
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
	return nil, fmt.Errorf("there is no tool server %q; add it under mcpServers in crows.yaml", name)
}
