package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools/grant"
	"crows.example/crows/internal/turn/call"
)

// toolbox is the tools that a crow is offered for one call.
type toolbox struct {
	tools   []grant.Tool
	trouble error // why some are missing
}

func (w *Worker) offerTools(ctx context.Context, crow record.Crow) (box toolbox) {
	if len(crow.Tools) == 0 {
		return box
	}
	box.tools, box.trouble = grant.Offer(ctx, w.ToolServers(w.Thread.Room, w.Thread.Root().Author), crow.Tools)
	w.outdated = true // starting a tool server is a wait
	if box.trouble != nil && ctx.Err() == nil {
		w.Log.Warn("a crow is missing tools", "crow", crow.Name, "error", box.trouble)
	}
	return box
}

// Offered gives tools as a model is told of them.
func Offered(granted []grant.Tool) []brain.Tool {
	var tools []brain.Tool
	for _, t := range granted {
		tools = append(tools, brain.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return tools
}

// readWritten makes tool calls of those that a reply has as text, so that none is taken for an answer.
func (b toolbox) readWritten(r *Reply) {
	if len(b.tools) == 0 {
		return
	}
	names := make([]string, len(b.tools))
	for i, tool := range b.tools {
		names[i] = tool.Name
	}
	calls := reply.ToolCalls(r.Body, names)
	for _, written := range calls[:min(len(calls), call.MaxToolCalls)] {
		r.Text, r.ToolCalls = "", append(r.ToolCalls, brain.ToolCall{Name: written.Name, Arguments: written.Arguments})
	}
}

// takeStep stores a reply that asks for tools, before any of them runs.
func (w *Worker) takeStep(r Reply, box toolbox) error {
	step := record.ToolStep{Text: words.Storable(r.Text)}
	if json.Valid(r.Opaque) {
		step.Opaque = r.Opaque
	}
	most, inDoubt := callsAtOnce(r.layout), turns.ToolsInDoubt(w.Thread, w.Turn)
	for i, call := range r.ToolCalls[:min(len(r.ToolCalls), most+1)] {
		use := box.plan(call, inDoubt)
		if i == most {
			use.State, use.Failed, use.Result = record.Done, true, fmt.Sprintf(prompt.TooManyResult, most)
		}
		if use.ID == "" || slices.ContainsFunc(step.Uses, func(u record.ToolUse) bool { return u.ID == use.ID }) {
			use.ID = fmt.Sprintf("call_%d_%d", len(w.Turn.Work.Steps), i)
		}
		step.Uses = append(step.Uses, use)
	}
	return w.save(func(work *record.Work) {
		work.Steps, work.Layout, work.Failures = append(work.Steps, step), &r.layout, 0
	})
}

// callsAtOnce gives how many calls of one reply are run: as many as leave room for their results.
func callsAtOnce(layout record.Layout) int {
	const least, tokensEach = 32, 100
	return min(max(layout.StepRoom/tokensEach, least), call.MaxToolCalls-1)
}

// plan decides what becomes of a tool call. Only a tool that was offered can ever run, and one that
// is in doubt waits for the owner, unless it is built in and so safe to repeat.
func (b toolbox) plan(call brain.ToolCall, inDoubt []string) record.ToolUse {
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
	case b.tools[i].AutoApprove && (b.tools[i].Server.BuiltIn || !slices.Contains(inDoubt, use.Tool)):
		use.State, use.Failed = record.Allowed, false
	default:
		use.State, use.Failed = record.Asking, false
	}
	return use
}
