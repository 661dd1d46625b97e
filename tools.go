package crows

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/prompt"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/reply"
	"crows.example/crows/internal/words"
)

// toolbox is the tools that a crow is offered for one call.
type toolbox struct {
	tools   []plug.Tool
	trouble error // why some are missing
}

func (w *worker) offerTools(ctx context.Context, crow Crow) (box toolbox) {
	switch {
	case len(crow.Tools) == 0:
		return box
	case w.plugs.Tools == nil:
		box.trouble = errors.New("no tool servers are configured")
	default:
		box.tools, box.trouble = w.plugs.Tools.Offer(ctx, crow.Tools)
		w.stale = true // starting a tool server is a wait
	}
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
	i := slices.IndexFunc(b.tools, func(t plug.Tool) bool { return t.Name == call.Name })
	if i < 0 {
		use.Result = fmt.Sprintf(prompt.UnknownToolResult, words.Brief(use.Name))
		return use
	}
	use.Tool = b.tools[i].ID
	switch {
	case !sound:
		use.Result = prompt.BadArgumentResult
	case b.tools[i].AutoApproved:
		use.State, use.Failed = record.Allowed, false
	default:
		use.State, use.Failed = record.Asking, false
	}
	return use
}
