package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools/builtin"
	"crows.example/crows/internal/tools/grant"
	"crows.example/crows/internal/turn/call"
)

// toolbox is the tools that a crow is offered for one call.
type toolbox struct {
	tools   []grant.Tool
	trouble error             // why some are missing
	in      builtin.Situation // that it was filled for
}

// situation gives what decides the tools that the turn's crow gets with no set-up. An aside's caller
// gets no files, and a workflow's files are its steps' to name.
func (w *Worker) situation(documents, files, tables bool) builtin.Situation {
	return builtin.Situation{Documents: documents, Files: files, Tables: tables, Attaches: w.Turn.Step == "" && w.Thread.Room.Hidden == nil}
}

var errTakesNoTools = errors.New("its model takes none")

// offerTools gives a crow the tools that it was granted, and those that all get. A server that has taken
// the name of a built-in one must be granted like any other.
func (w *Worker) offerTools(ctx context.Context, crow record.Crow, in builtin.Situation) toolbox {
	box, unasked := toolbox{in: in}, builtin.Unasked(in)
	switch {
	case w.inBatch:
	case w.Turn.Work.NoTools && len(crow.Tools) > 0:
		box.trouble = errTakesNoTools
	case !w.Turn.Work.NoTools && len(crow.Tools)+len(unasked) > 0:
		var tables record.Tables // a tool runs on those that its call was told of
		if last := w.Turn.Work.Layout; last != nil {
			tables = last.Tables.Tables
		}
		servers := w.ToolServers(w.Thread.Room, w.Thread.Root().Author, tables)
		unasked = slices.DeleteFunc(unasked, func(name string) bool { return !servers[name].BuiltIn })
		box.tools, box.trouble = grant.Offer(ctx, servers, slices.Concat(crow.Tools, unasked))
		w.outdated = w.outdated || len(crow.Tools) > 0 // starting a tool server is a wait
	}
	if box.trouble != nil && ctx.Err() == nil {
		w.Log.Warn("a crow is missing tools", "crow", crow.Name, "error", box.trouble)
	}
	return box
}

// composeWithTools makes the sheet of the turn's next call, and settles its tools: more if the sheet turns
// out to show a file, and only the granted ones if the request does not fit beside the others.
func (w *Worker) composeWithTools(ctx context.Context, spec *CallSpec) (*prompt.Sheet, error) {
	with := func(in builtin.Situation) (*prompt.Sheet, error) {
		spec.tools = w.offerTools(ctx, spec.Crow, in)
		return w.compose(ctx, *spec)
	}
	in := spec.tools.in
	if w.Turn.Work.NoTools && len(spec.tools.tools) > 0 {
		spec.tools = w.offerTools(ctx, spec.Crow, in)
	}
	sheet, err := w.compose(ctx, *spec)
	in.Files = in.Files || err == nil && spec.takesTools && sheet.ShowsFiles()
	in.Tables = in.Tables || err == nil && spec.takesTools && sheet.Layout.Tables.Any()
	if len(builtin.Unasked(in)) > len(builtin.Unasked(spec.tools.in)) && spec.tools.trouble == nil { // a server that is down would be waited for again
		sheet, err = with(in)
	}
	if long, ok := errors.AsType[*prompt.TooLong](err); ok && long.ByTools && len(w.Turn.Work.Steps) == 0 && builtin.Unasked(in) != nil {
		sheet, err = with(builtin.Situation{})
	}
	if long, ok := errors.AsType[*prompt.TooLong](err); ok {
		return nil, w.tooLong(spec.Crow, long)
	}
	return sheet, err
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
func (w *Worker) takeStep(r *Reply) error {
	step := record.ToolStep{Text: words.Storable(r.Text)}
	if json.Valid(r.Opaque) {
		step.Opaque = r.Opaque
	}
	most, inDoubt := callsAtOnce(r.layout), turns.ToolsInDoubt(w.Thread, w.Turn)
	for i, call := range r.ToolCalls[:min(len(r.ToolCalls), most+1)] {
		use := r.tools.plan(call, inDoubt)
		if i == most {
			use.State, use.Failed, use.Result = record.Done, true, fmt.Sprintf(prompt.TooManyResult, most)
		}
		if use.ID == "" || slices.ContainsFunc(step.Uses, func(u record.ToolUse) bool { return u.ID == use.ID }) {
			use.ID = fmt.Sprintf("call_%d_%d", len(w.Turn.Work.Steps), i)
		}
		step.Uses = append(step.Uses, use)
	}
	return w.save(func(work *record.Work) { work.AddStep(step, r.layout) })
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
