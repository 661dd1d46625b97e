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
	"crows.example/crows/internal/record"
)

// toolbox is the tools that a crow is offered for one call.
type toolbox struct {
	tools   []plug.Tool
	trouble error // why some are missing
}

func (f *Flock) offerTools(ctx context.Context, crow Crow) (box toolbox) {
	switch {
	case len(crow.Tools) == 0:
		return box
	case f.plugs.Tools == nil:
		box.trouble = errors.New("no tool servers are configured")
	default:
		box.tools, box.trouble = f.plugs.Tools.Offer(ctx, crow.Tools)
	}
	if box.trouble != nil && ctx.Err() == nil {
		f.log.Warn("a crow is missing tools", "crow", crow.Name, "error", box.trouble)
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
func (f *Flock) takeStep(j *job, reply Reply, box toolbox) error {
	step := record.ToolStep{Text: storable(reply.Text)}
	if json.Valid(reply.Opaque) {
		step.Opaque = reply.Opaque
	}
	for i, call := range reply.ToolCalls {
		use := box.plan(call)
		if use.ID == "" || slices.ContainsFunc(step.Uses, func(u record.ToolUse) bool { return u.ID == use.ID }) {
			use.ID = fmt.Sprintf("call_%d_%d", len(j.turn.Work.Steps), i)
		}
		step.Uses = append(step.Uses, use)
	}
	return f.save(j, func(work *record.Work) { work.Steps, work.Failures = append(work.Steps, step), 0 })
}

// plan decides what becomes of a tool call. Only a tool that was offered can ever run.
func (b toolbox) plan(call ToolCall) record.ToolUse {
	use := record.ToolUse{ID: storable(call.ID), Name: storable(cmp.Or(call.Name, "unnamed")), Arguments: "{}", State: record.Done, Failed: true}
	var object map[string]json.RawMessage
	sound := blank(call.Arguments) || json.Unmarshal([]byte(call.Arguments), &object) == nil
	if object != nil {
		use.Arguments = storable(call.Arguments)
	}
	i := slices.IndexFunc(b.tools, func(t plug.Tool) bool { return t.Name == call.Name })
	if i < 0 {
		use.Result = fmt.Sprintf(unknownToolResult, clip(use.Name, maxNameLength))
		return use
	}
	switch use.Tool = b.tools[i].ID; {
	case !sound:
		use.Result = badArgumentResult
	case b.tools[i].AutoApproved:
		use.State, use.Failed = record.Allowed, false
	default:
		use.State, use.Failed = record.Asking, false
	}
	return use
}

// lastUses gives the tool calls of a turn's newest step. Those of earlier steps are all done.
func lastUses(work record.Work) []record.ToolUse {
	if len(work.Steps) == 0 {
		return nil
	}
	return work.Steps[len(work.Steps)-1].Uses
}

// runTools brings each call of the turn's newest step to a result, in order.
func (f *Flock) runTools(ctx context.Context, j *job) error {
	for {
		uses := lastUses(j.turn.Work)
		i := slices.IndexFunc(uses, func(u record.ToolUse) bool { return u.State != record.Done })
		if i < 0 {
			return nil
		}
		var err error
		switch uses[i].State {
		case record.Asking:
			err = f.awaitApproval(ctx, j, i)
		case record.Allowed:
			err = f.runTool(ctx, j, i)
		default: // it was running when its worker died
			err = f.finishUse(j, i, lostResult, true)
		}
		if err != nil {
			return err
		}
	}
}

// runTool notes that a tool is running before it runs, so that no later worker runs it again.
func (f *Flock) runTool(ctx context.Context, j *job, i int) error {
	if f.open.Err() != nil {
		return errClosing
	}
	if f.plugs.Tools == nil {
		return f.finishUse(j, i, fmt.Sprintf(unknownToolResult, lastUses(j.turn.Work)[i].Name), true)
	}
	if err := f.save(j, func(work *record.Work) { lastUses(*work)[i].State = record.Running }); err != nil {
		return err
	}
	use := lastUses(j.turn.Work)[i]
	n := progress(j.turn, TurnTool)
	n.Status.Detail = use.Tool
	f.store.Broadcast(n)

	j.clock.start() // after a restart, no slot has started it yet
	ctx, cancel := j.clock.bound(ctx)
	defer cancel()
	result, err := f.plugs.Tools.Run(ctx, use.Tool, json.RawMessage(use.Arguments))
	switch {
	case err == nil:
		return f.finishUse(j, i, result, false)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return f.finishUse(j, i, err.Error(), true)
	}
}

// leastResultTokens is what a result may take however much the earlier ones took.
const leastResultTokens = 64

// resultTokens gives the most that one result of the newest step may take. A turn's results share
// two thirds of the prompt, and each step gets half of what is left, so that the next still fits.
func resultTokens(work record.Work, p Provider) int {
	left := p.promptTokens() * 2 / 3
	for _, step := range work.Steps[:len(work.Steps)-1] {
		for _, use := range step.Uses {
			left -= tokens(use.Result)
		}
	}
	return max(left/2/len(lastUses(work)), leastResultTokens)
}

func (f *Flock) finishUse(j *job, i int, result string, failed bool) error {
	crow, _ := j.cast.crow(j.turn.Crow)
	provider, err := f.providerFor(crow)
	if err != nil {
		provider = f.noProvider()
	}
	if fits := firstTokens(result, resultTokens(j.turn.Work, provider)); fits != result {
		result = fits + fmt.Sprintf(cutResult, len(result))
	}
	if strings.TrimSpace(result) == "" {
		result = emptyResult
	}
	return f.save(j, func(work *record.Work) {
		use := &lastUses(*work)[i]
		use.State, use.Result, use.Failed = record.Done, storable(result), failed
	})
}
