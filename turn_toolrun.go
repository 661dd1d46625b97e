package crows

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/tools/grant"
)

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
			err = w.awaitApproval(ctx)
		case record.Allowed:
			err = w.runTool(ctx, i)
		default: // it was running when its worker died
			err = w.failUse(i, prompt.LostResult)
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
	tool, err := w.stillGranted(ctx, w.turn.Work.LastUses()[i].Tool)
	if err != nil {
		return err
	}
	if tool == nil {
		return w.failUse(i, prompt.WithdrawnResult)
	}
	if err := w.save(func(work *record.Work) { work.LastUses()[i].State = record.Running }); err != nil {
		return err
	}
	use := w.turn.Work.LastUses()[i]
	w.report(TurnTool, use.Tool)

	w.clock.start() // after a restart, no slot has started it yet
	ctx, cancel := w.clock.bound(ctx)
	defer cancel()
	out, err := tool.Run(ctx, ToolInput{Arguments: json.RawMessage(use.Arguments), Nest: w.thread.Room.Account(), Crow: w.named().Crow, Person: w.thread.Root().Author})
	files := w.turn.Work.Files
	if err == nil && len(out.Files) > 0 {
		files, err = w.readSaved(ctx, out.Files)
	}
	switch {
	case err == nil:
		return w.finishUse(i, storable(out, tool.Server), false, files)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return w.failUse(i, err.Error())
	}
}

// stillGranted gives a tool if the crow has it now, or nil: it may have lost it while the call waited.
func (w *worker) stillGranted(ctx context.Context, id string) (*grant.Tool, error) {
	if err := w.load(ctx); err != nil {
		return nil, err
	}
	crow, err := w.ownCrow()
	if err != nil {
		return nil, err
	}
	box := w.offerTools(ctx, crow)
	if i := slices.IndexFunc(box.tools, func(t grant.Tool) bool { return t.ID == id }); i >= 0 {
		return &box.tools[i], context.Cause(ctx)
	}
	return nil, context.Cause(ctx)
}

// storable readies a tool's output for the store. Only a built-in tool can name the passages of the
// nest's documents: any other's might be another nest's.
func storable(out ToolOutput, from grant.Server) ToolOutput {
	out.Text, out.Passages = words.Storable(out.Text), slices.Clone(out.Passages)
	if !from.BuiltIn {
		for i, p := range out.Passages {
			out.Passages[i] = record.Outside(Passage{Path: words.Storable(p.Path), At: words.Storable(p.At), Text: words.Storable(p.Text)})
		}
	}
	return out
}

func (w *worker) failUse(i int, why string) error {
	return w.finishUse(i, ToolOutput{Text: words.Storable(why)}, true, w.turn.Work.Files)
}

// finishUse stores a tool's output, and all the files that the turn has saved by now.
func (w *worker) finishUse(i int, out ToolOutput, failed bool, files []record.File) error {
	crow, _ := w.ownCrow()
	size := w.sizeFor(crow)
	return w.save(func(work *record.Work) {
		use := &work.LastUses()[i]
		prompt.FitOutput(use, out, *work, size)
		use.State, use.Failed, work.Files = record.Done, failed, files
	})
}

// toolOutcomes says what became of a turn's tool calls. One that never got its result is left out.
func toolOutcomes(work record.Work) (outcomes []ToolOutcome) {
	for _, step := range work.Steps {
		for _, use := range step.Uses {
			outcome := ToolOutcome{Tool: cmp.Or(use.Tool, words.Brief(use.Name)), State: "ran", Allowed: use.Decided && !use.Denied}
			switch {
			case use.State == record.Asking, use.State == record.Allowed:
				continue
			case use.Denied:
				outcome.State = "denied"
			case use.Failed, use.State == record.Running:
				outcome.State = "failed"
			}
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// awaitApproval parks a turn until it is poked. It holds no slot, and its clock stands still.
func (w *worker) awaitApproval(ctx context.Context) error {
	w.store.Broadcast(store.News{Subject: store.Progress, Room: w.turn.Room, Status: w.named().StoredStatus()})
	defer w.clock.pause()()
	ctx, cancel := w.untilClosing(ctx)
	defer cancel()
	select {
	case <-w.poked:
		return w.load(ctx)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
