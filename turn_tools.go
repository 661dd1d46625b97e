package crows

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools/grant"
)

// WithTools gives a flock some tools, under a name that a crow's Tools can list as it would a
// server's. They take the place of built-in ones of that name.
func WithTools(name string, tools ...RunnableTool) Option {
	return func(o *options) { o.tools[name] = append(o.tools[name], tools...) }
}

func checkTools(name string, tools []RunnableTool) error {
	if words.Blank(name) || strings.Contains(name, "/") {
		return refuse(CodeInvalid, "%q cannot name some tools, since crows list them as name/tool; give a name without a /", name)
	}
	for i, tool := range tools {
		switch {
		case words.Blank(tool.Name) || tool.Run == nil:
			return refuse(CodeInvalid, "tool %d of %s lacks a Name or a Run; set both", i+1, name)
		case slices.ContainsFunc(tools[:i], func(t RunnableTool) bool { return t.Name == tool.Name }):
			return refuse(CodeInvalid, "%s has two tools named %s; rename one", name, tool.Name)
		case tool.Schema != nil && !json.Valid(tool.Schema):
			return refuse(CodeInvalid, "the Schema of %s/%s is not JSON; mend it, or leave it out", name, tool.Name)
		}
	}
	return nil
}

// OfferedTools gives what a model is offered for these grants, each "server" or "server/tool". Where
// a server is unknown or down, it gives the others' tools and an error that says so.
func (f *Flock) OfferedTools(ctx context.Context, grants ...string) ([]Tool, error) {
	if err := f.ownerOnly("start tool servers"); err != nil {
		return nil, err
	}
	tools, err := grant.Offer(ctx, f.toolServers(nil, f.who), grants)
	return toolbox{tools: tools}.offered(), err
}

// toolServers gives all that a crow of this room can be granted. Of one name, an MCP server wins
// over the program's tools, and those over the built-in ones.
func (c *core) toolServers(room *record.Room, person string) map[string]grant.Server {
	servers := c.builtIn(room, person)
	for name, tools := range c.settings.Load().Tools {
		servers[name] = grant.Fixed(tools...)
	}
	if c.plugs.Tools != nil {
		maps.Copy(servers, c.plugs.Tools.Servers())
	}
	return servers
}

// toolbox is the tools that a crow is offered for one call.
type toolbox struct {
	tools   []grant.Tool
	trouble error // why some are missing
}

func (w *worker) offerTools(ctx context.Context, crow Crow) (box toolbox) {
	if len(crow.Tools) == 0 {
		return box
	}
	box.tools, box.trouble = grant.Offer(ctx, w.toolServers(w.thread.Room, w.thread.Root().Author), crow.Tools)
	w.stale = true // starting a tool server is a wait
	if box.trouble != nil && ctx.Err() == nil {
		w.log.Warn("a crow is missing tools", "crow", crow.Name, "error", box.trouble)
	}
	return box
}

func (b toolbox) offered() []Tool {
	var tools []Tool
	for _, t := range b.tools {
		tools = append(tools, Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return tools
}

// readWritten makes tool calls of those that a reply has as text, so that none is taken for an answer.
func (b toolbox) readWritten(r *readReply) {
	if len(b.tools) == 0 {
		return
	}
	names := make([]string, len(b.tools))
	for i, tool := range b.tools {
		names[i] = tool.Name
	}
	calls := reply.ToolCalls(r.body, names)
	for _, call := range calls[:min(len(calls), maxToolCalls)] {
		r.Text, r.ToolCalls = "", append(r.ToolCalls, ToolCall{Name: call.Name, Arguments: call.Arguments})
	}
}

// maxToolCalls is how many of one reply's calls count. The model can make the others again.
const maxToolCalls = 32

// takeStep stores a reply that asks for tools, before any of them runs.
func (w *worker) takeStep(r readReply, box toolbox) error {
	step := record.ToolStep{Text: words.Storable(r.Text)}
	if json.Valid(r.Opaque) {
		step.Opaque = r.Opaque
	}
	for i, call := range r.ToolCalls {
		use := box.plan(call)
		if use.ID == "" || slices.ContainsFunc(step.Uses, func(u record.ToolUse) bool { return u.ID == use.ID }) {
			use.ID = fmt.Sprintf("call_%d_%d", len(w.turn.Work.Steps), i)
		}
		step.Uses = append(step.Uses, use)
	}
	return w.save(func(work *record.Work) {
		work.Steps, work.Layout, work.Failures = append(work.Steps, step), &r.layout, 0
	})
}

// plan decides what becomes of a tool call. Only a tool that was offered can ever run.
func (b toolbox) plan(call ToolCall) record.ToolUse {
	use := record.ToolUse{ID: words.Storable(call.ID), Name: words.Storable(cmp.Or(call.Name, "unnamed")), Arguments: "{}", State: record.Done, Failed: true}
	var object map[string]json.RawMessage
	sound := words.Blank(call.Arguments) || json.Unmarshal([]byte(call.Arguments), &object) == nil
	if object != nil {
		use.Arguments = words.Storable(call.Arguments)
	}
	i := slices.IndexFunc(b.tools, func(t grant.Tool) bool { return t.Name == call.Name })
	if i < 0 {
		use.Result = fmt.Sprintf(prompt.UnknownToolResult, words.Brief(use.Name))
		return use
	}
	use.Tool = b.tools[i].ID
	switch {
	case !sound:
		use.Result = prompt.BadArgumentResult
	case b.tools[i].AutoApprove:
		use.State, use.Failed = record.Allowed, false
	default:
		use.State, use.Failed = record.Asking, false
	}
	return use
}
