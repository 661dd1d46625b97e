package crows

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/prompt"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/words"
)

// toolbox is the tools that a crow is offered for one call.
type toolbox struct {
	tools   []plug.Tool
	trouble error // why some are missing
}

func (c *core) offerTools(ctx context.Context, crow Crow) (box toolbox) {
	switch {
	case len(crow.Tools) == 0:
		return box
	case c.plugs.Tools == nil:
		box.trouble = errors.New("no tool servers are configured")
	default:
		box.tools, box.trouble = c.plugs.Tools.Offer(ctx, crow.Tools)
	}
	if box.trouble != nil && ctx.Err() == nil {
		c.log.Warn("a crow is missing tools", "crow", crow.Name, "error", box.trouble)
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

// takeStep stores a reply that asks for tools, before any of them runs.
func (w *worker) takeStep(reply Reply, box toolbox) error {
	step := record.ToolStep{Text: words.Storable(reply.Text)}
	if json.Valid(reply.Opaque) {
		step.Opaque = reply.Opaque
	}
	for i, call := range reply.ToolCalls {
		use := box.plan(call)
		if use.ID == "" || slices.ContainsFunc(step.Uses, func(u record.ToolUse) bool { return u.ID == use.ID }) {
			use.ID = fmt.Sprintf("call_%d_%d", len(w.turn.Work.Steps), i)
		}
		step.Uses = append(step.Uses, use)
	}
	return w.save(func(work *record.Work) { work.Steps, work.Failures = append(work.Steps, step), 0 })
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

// runTools brings each call of the turn's newest step to a result, in order.
func (w *worker) runTools(ctx context.Context) error {
	for {
		uses := w.turn.Work.LastUses()
		i := slices.IndexFunc(uses, func(u record.ToolUse) bool { return u.State != record.Done })
		if i < 0 {
			return nil
		}
		var err error
		switch uses[i].State {
		case record.Asking:
			err = w.awaitApproval(ctx, i)
		case record.Allowed:
			err = w.runTool(ctx, i)
		default: // it was running when its worker died
			err = w.finishUse(i, prompt.LostResult, true)
		}
		if err != nil {
			return err
		}
	}
}

// runTool notes that a tool is running before it runs, so that no later worker runs it again.
func (w *worker) runTool(ctx context.Context, i int) error {
	if w.open.Err() != nil {
		return errClosing
	}
	if w.plugs.Tools == nil {
		return w.finishUse(i, fmt.Sprintf(prompt.UnknownToolResult, w.turn.Work.LastUses()[i].Name), true)
	}
	if err := w.save(func(work *record.Work) { work.LastUses()[i].State = record.Running }); err != nil {
		return err
	}
	use := w.turn.Work.LastUses()[i]
	w.report(TurnTool, use.Tool)

	w.clock.start() // after a restart, no slot has started it yet
	ctx, cancel := w.clock.bound(ctx)
	defer cancel()
	result, err := w.plugs.Tools.Run(ctx, use.Tool, json.RawMessage(use.Arguments))
	switch {
	case err == nil:
		return w.finishUse(i, result, false)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return w.finishUse(i, err.Error(), true)
	}
}

// leastResultTokens is what a result may take however much the earlier ones took.
const leastResultTokens = 64

// resultTokens gives the most that one result of the newest step may take. A turn's results share
// two thirds of the prompt, and each step gets half of what is left, so that the next still fits.
func resultTokens(work record.Work, size prompt.Size) int {
	left := size.Prompt() * 2 / 3
	for _, step := range work.Steps[:len(work.Steps)-1] {
		for _, use := range step.Uses {
			left -= prompt.Tokens(use.Result)
		}
	}
	return max(left/2/len(work.LastUses()), leastResultTokens)
}

func (w *worker) finishUse(i int, result string, failed bool) error {
	crow, _ := w.cast.Crow(w.turn.Crow)
	if fits := prompt.FirstTokens(result, resultTokens(w.turn.Work, w.sizeFor(crow))); fits != result {
		result = fits + fmt.Sprintf(prompt.CutResult, len(result))
	}
	if strings.TrimSpace(result) == "" {
		result = prompt.EmptyResult
	}
	return w.save(func(work *record.Work) {
		use := &work.LastUses()[i]
		use.State, use.Result, use.Failed = record.Done, words.Storable(result), failed
	})
}
