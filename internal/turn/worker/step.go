package worker

import (
	"context"
	"fmt"

	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// RespondPlan is Quill's turn for a workflow without steps: one call, and one request with the
// steps. An unsound plan goes back once, with the reason.
func (w *Worker) RespondPlan(ctx context.Context) error {
	for {
		quill, err := w.crow(record.Quill)
		if err != nil {
			return err
		}
		if len(w.Cast.Members()) == 0 {
			return stall.New(record.StallBadPlan, "This nest has no members left to do the steps. Add some crows to it, then retry.")
		}
		r, err := w.CallUntilGood(ctx, CallSpec{Crow: quill, material: prompt.Material{Listed: w.hasDocuments || w.Thread.Room.Hidden != nil}, Instruct: func(s prompt.Speaker) prompt.Instructions {
			return s.Planning(w.Request().Message, w.Turn.Work.PlanFault)
		}})
		if err != nil {
			return err
		}
		steps, err := reply.Plan(r.Body)
		if err == nil {
			steps, err = workflow.Prepare(steps, workflow.Setting{Members: w.Cast.Members(), Files: len(w.Request().Attachments), MaxSteps: w.Settings().Limits.MaxSteps})
		}
		switch {
		case err == nil:
			return w.Settle(record.Spoken(record.Message{Kind: record.Request, Mode: record.AsWorkflow, Steps: steps, Asked: workflow.Crows(steps), Body: workflow.Outline(steps)}))
		case w.Turn.Work.PlanFault != "":
			return stall.New(record.StallBadPlan, "I could not make a sound plan: "+stall.Sentence(err.Error())+" Retry, word the job differently, or write its steps yourself.")
		}
		reason := words.Storable(err.Error())
		if err := w.save(func(work *record.Work) { *work = record.Work{PlanFault: reason} }); err != nil {
			return err
		}
	}
}

// RespondStep is a crow's turn in a workflow: a draft or a review, and no claim or relay.
func (w *Worker) RespondStep(ctx context.Context) error {
	run := workflow.Of(w.Thread, w.Request())
	step, turn := run.Step(w.Turn.Step), w.Turn
	if run.Draft(turn) == nil { // a step that runs again after another's revision starts afresh
		turn.Round = 1
	}
	r, err := w.Work(ctx, reply.Preview{}, func(s prompt.Speaker) prompt.Instructions { return s.Working(step, turn, w.Request().Inputs) })
	if err != nil {
		return err
	}
	said := r.Checked(r.Message(record.Deliver))
	if w.Turn.Purpose == record.ToReview {
		said.Review, said.History = ballot.Review(r.Body), false
		if r.Truncated { // its last line is missing
			said.Review = record.Revise
		}
		return w.Settle(said)
	}
	if r.Truncated {
		crow, _ := w.OwnCrow()
		provider, _ := w.Settings().ProviderFor(crow)
		_, replySetting := w.Settings().SettingNames(crow)
		return stall.New(record.StallTooLong, fmt.Sprintf("My draft was cut off at %s (%d), and later steps need the whole of it. Raise that and retry, or ask for less in one step.",
			replySetting, provider.ReplyTokens()))
	}
	files, err := w.draftFiles(ctx, step, r)
	if err != nil {
		return err
	}
	return w.commit(func(e *thread.Tx, turn *record.Turn) error {
		if last := workflow.Of(e.Thread, e.Entry(turn.Request)).Draft(*turn); last != nil {
			if err := e.Retire(last); err != nil {
				return err
			}
		}
		return e.Answer(turn.N, said, files...)
	})
}

// checkInputs stalls a step's turn that needs an erased draft.
func (w *Worker) checkInputs() error {
	if w.Turn.Step == "" {
		return nil
	}
	if workflow.Of(w.Thread, w.Request()).Lacks(w.Turn) {
		return stall.New(record.StallCancelled, "I cannot do this step, since a draft that it needs was erased. Start the workflow anew.")
	}
	return nil
}
