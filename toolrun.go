package crows

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/prompt"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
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
	granted, err := w.stillGranted(ctx, w.turn.Work.LastUses()[i].Tool)
	if err != nil {
		return err
	}
	if !granted {
		return w.finishUse(i, prompt.WithdrawnResult, true)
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

// stillGranted reports whether the crow has a tool now: it may have lost it while the call waited.
func (w *worker) stillGranted(ctx context.Context, id string) (bool, error) {
	if err := w.load(ctx); err != nil {
		return false, err
	}
	crow, err := w.ownCrow()
	if err != nil {
		return false, err
	}
	box := w.offerTools(ctx, crow)
	return slices.ContainsFunc(box.tools, func(t plug.Tool) bool { return t.ID == id }), context.Cause(ctx)
}

func (w *worker) finishUse(i int, result string, failed bool) error {
	crow, _ := w.ownCrow()
	result = prompt.FitResult(words.Storable(result), w.turn.Work, w.sizeFor(crow))
	return w.save(func(work *record.Work) {
		use := &work.LastUses()[i]
		use.State, use.Result, use.Failed = record.Done, result, failed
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
