package crows

import (
	"context"
	"fmt"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// respondPlan is Quill's turn for a workflow without steps: one call, and one request with the
// steps. An unsound plan goes back once, with the reason.
func (w *worker) respondPlan(ctx context.Context) error {
	for {
		quill, err := w.crow(Quill)
		if err != nil {
			return err
		}
		if len(w.cast.Members()) == 0 {
			return &stall{StallBadPlan, "This nest has no members left to do the steps. Add some crows to it, then retry."}
		}
		r, err := w.callUntilGood(ctx, brief{crow: quill, instruct: func(s prompt.Speaker) prompt.Instructions {
			return s.Planning(w.request().Message, w.turn.Work.Unsound)
		}})
		if err != nil {
			return err
		}
		steps, err := reply.Plan(r.body)
		if err == nil {
			steps, err = workflow.Prepare(steps, workflow.Setting{Members: w.cast.Members(), Files: len(w.request().Attachments), MaxSteps: w.limits().MaxSteps})
		}
		switch {
		case err == nil:
			return w.settle(spoken(Message{Kind: Request, Mode: AsWorkflow, Steps: steps, Asked: workflow.Crows(steps), Body: workflow.Outline(steps)}))
		case w.turn.Work.Unsound != "":
			return &stall{StallBadPlan, "I could not make a sound plan: " + sentence(err.Error()) + " Retry, word the job differently, or write its steps yourself."}
		}
		reason := words.Storable(err.Error())
		if err := w.save(func(work *record.Work) { *work = record.Work{Unsound: reason} }); err != nil {
			return err
		}
	}
}

// respondStep is a crow's turn in a workflow: a draft or a review, and no claim or relay.
func (w *worker) respondStep(ctx context.Context) error {
	step := workflow.Of(w.thread, w.request()).Step(w.turn.Step)
	r, err := w.work(ctx, reply.Preview{}, func(s prompt.Speaker) prompt.Instructions { return s.Working(step, w.turn) })
	if err != nil {
		return err
	}
	said := r.cited(r.message(Deliver))
	if w.turn.Purpose == record.ToReview {
		said.Review, said.History = ballot.Review(r.body), false
		if r.Truncated { // its last line is missing
			said.Review = record.Revise
		}
		return w.settle(said)
	}
	if r.Truncated {
		crow, _ := w.ownCrow()
		_, replySetting := w.settingNames(crow)
		return &stall{StallTooLong, fmt.Sprintf("My draft was cut off at %s (%d), and later steps need the whole of it. Raise that and retry, or ask for less in one step.",
			replySetting, w.sizeFor(crow).Reply)}
	}
	var files []record.File
	if step.File != "" {
		files = append(files, workflow.FileOf(step, w.turn.Item, words.Storable(r.body)))
	}
	return w.commit(func(e *threadTx, turn *record.Turn) error {
		if turn.Round > 1 {
			if err := e.retire(workflow.Of(e.Thread, e.Entry(turn.Request)).Draft(*turn)); err != nil {
				return err
			}
		}
		return e.answer(turn.N, said, files...)
	})
}
