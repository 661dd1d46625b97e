package worker

import (
	"context"
	"errors"
	"fmt"

	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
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
		stocked := w.hasDocuments || w.Thread.Room.Library() != w.Thread.Room.ID
		r, err := w.CallUntilGood(ctx, CallSpec{Crow: quill, material: prompt.Material{Listed: stocked}, Instruct: func(s prompt.Speaker) prompt.Instructions {
			return s.Planning(w.Request(), stocked, w.Turn.Work.PlanFault)
		}})
		if err != nil {
			return err
		}
		steps, err := reply.Plan(r.Body)
		var cut posts.Cut
		if err == nil {
			if steps, cut, err = w.prepare(ctx, steps); err != nil && refusal.CodeOf(err) == "" { // the store has failed, and not the plan
				return err
			}
		}
		switch {
		case err == nil:
			return w.settlePlan(steps, cut)
		case w.Turn.Work.PlanFault != "":
			return stall.New(record.StallBadPlan, "I could not make a sound plan: "+stall.Sentence(err.Error())+" Retry, word the job differently, or write its steps yourself.")
		}
		reason := words.Storable(err.Error())
		if err := w.save(func(work *record.Work) { *work = record.Work{PlanFault: reason} }); err != nil {
			return err
		}
	}
}

// settlePlan ends Quill's turn in a request with some steps. The person's message keeps their parts.
func (w *Worker) settlePlan(steps []record.Step, cut posts.Cut) error {
	plan := record.Spoken(record.Message{Kind: record.Request, Mode: record.AsWorkflow, Steps: steps, Asked: workflow.Crows(steps), Body: workflow.Outline(steps)})
	if cost := cut.Cost(steps, w.Settings().Limits); cost.Items > 0 {
		plan.Notes = append(cut.Notes(), fmt.Sprintf("It takes %s.", cost))
	}
	return w.commit(func(e *thread.Tx, turn *record.Turn) error {
		root := e.Root()
		if err := cut.Keep(e.Store, e.Room, root); err != nil {
			return err
		}
		if err := e.Store.SaveEntry(e.Room, *root); err != nil {
			return err
		}
		return e.Answer(turn.N, w.renamed(e, plan))
	})
}

// RespondStep is a crow's turn in a workflow: a draft or a review, and no claim or relay.
func (w *Worker) RespondStep(ctx context.Context) error {
	step := workflow.Of(w.Thread, w.Request()).Step(w.Turn.Step)
	r, err := w.workFolding(ctx, step)
	if errors.Is(err, errPartGone) {
		return w.settleDraft(record.Entry{Message: record.Message{Kind: record.Deliver, Body: "(Not read.)", Flaws: []record.Flaw{workflow.Unread}}})
	}
	if err != nil {
		return err
	}
	said := r.Checked(r.Message(record.Deliver))
	if c, read := said.Coverage, workflow.Of(w.Thread, w.Request()).ReadWhole(step); c != nil && read > 0 { // through the items that it sees
		c.Whole = min(c.Whole+read, c.Documents)
		c.Excerpted = min(c.Excerpted, c.Documents-c.Whole)
	}
	if w.Turn.Purpose == record.ToReview {
		said.Review, said.History = ballot.Review(r.Body), false
		if r.Truncated { // its last line is missing
			said.Review = record.Revise
		}
		return w.Settle(said)
	}
	if r.Truncated {
		return w.cutOff()
	}
	files, err := w.draftFiles(ctx, step, r)
	if err != nil {
		return err
	}
	return w.settleDraft(said, files...)
}

func (w *Worker) cutOff() error {
	crow, _ := w.OwnCrow()
	provider, _ := w.Settings().ProviderFor(crow)
	_, replySetting := w.Settings().SettingNames(crow)
	return stall.New(record.StallTooLong, fmt.Sprintf("My draft was cut off at %s (%d), and later steps need the whole of it. Raise that and retry, or ask for less in one step.",
		replySetting, provider.ReplyTokens()))
}

// settleDraft ends the turn in a draft, which takes the place of its piece's last one.
func (w *Worker) settleDraft(said record.Entry, files ...record.File) error {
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
