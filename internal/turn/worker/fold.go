package worker

import (
	"context"
	"errors"
	"time"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// errFolds says that a step's prompt does not fit until some of the answers that it sees have been summed up.
var errFolds = errors.New("the step's inputs must be folded")

// workFolding is Work for a step, which first folds its inputs for as long as they do not fit.
func (w *Worker) workFolding(ctx context.Context, step record.Step) (*Reply, error) {
	turn := w.Turn
	if workflow.Of(w.Thread, w.Request()).Draft(turn) == nil { // a step that runs again after another's revision starts afresh
		turn.Round = 1
	}
	for {
		if last := w.Turn.Work.Layout; last == nil || last.Batch == 0 { // or a crash has cut a batch off
			r, err := w.Work(ctx, reply.Preview{}, func(s prompt.Speaker) prompt.Instructions { return s.Working(w.Request(), step, turn) })
			if !errors.Is(err, errFolds) {
				return r, err
			}
		}
		if err := w.foldBatch(ctx, step); err != nil {
			return nil, err
		}
	}
}

// foldBatch has the crow sum up the next batch, and stores that. Each batch has the whole of TurnTimeout.
func (w *Worker) foldBatch(ctx context.Context, step record.Step) error {
	w.inBatch = true
	defer func() { w.inBatch, w.clock.Deadline = false, time.Time{} }()
	r, err := w.Work(ctx, reply.Preview{}, func(s prompt.Speaker) prompt.Instructions { return s.Folding(w.Request(), step) })
	if err != nil {
		return err
	}
	if r.stream.Retract(); r.Truncated {
		return w.cutOff()
	}
	found := r.inspect(r.Body)
	return w.save(func(work *record.Work) {
		work.Folds = append(work.Folds, record.Fold{Of: r.layout.Thread[1:], Text: words.Storable(r.Body), Sources: found.Sources, Flaws: found.Flaws, Steps: work.Steps})
		work.Steps, work.Layout, work.Failures = nil, nil, 0
	})
}
