package worker

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// prepare makes steps ready to run on the person's message, and cuts its material for them. A fault of
// the steps is a refusal.
func (w *Worker) prepare(ctx context.Context, steps []record.Step) (_ []record.Step, cut posts.Cut, err error) {
	request := w.Thread.Root().Message
	request.Steps, err = workflow.Prepare(steps, workflow.Setting{Members: w.Cast.Members(), Files: len(request.Attachments), MaxSteps: w.Settings().Limits.MaxSteps})
	if err != nil || len(workflow.Materials(request.Steps)) == 0 {
		return request.Steps, cut, catalog.WorkflowRefusal(err)
	}
	cut, err = store.Transact(ctx, w.Store.Read, func(tx store.Tx) (_ posts.Cut, err error) {
		files := make([]record.File, len(request.Attachments))
		for n := range files {
			if files[n], err = tx.File(w.Thread.Room, request.Seq, n); err != nil {
				return posts.Cut{}, err
			}
		}
		return posts.CutFor(ctx, tx, w.Cast, request, files, w.Speaker)
	})
	return request.Steps, cut, err
}

// withOffer adds to a stall over large files which workflows would go through them, and at what cost. One
// that has been deleted, or that could not run here, is left out.
func (w *Worker) withOffer(ctx context.Context, s *stall.Error) *stall.Error {
	crow, _ := w.OwnCrow()
	hasText := slices.ContainsFunc(w.Thread.Root().Attachments, func(file record.Attachment) bool { return !record.IsTable(file.Name) }) // tables are queried
	if s.Code != record.StallTooLong || !hasText || w.Thread.Root().FileTokens < w.Settings().SizeFor(crow).Reply/2 || len(workflow.Materials(w.Request().Steps)) > 0 {
		return s
	}
	var offers []string
	for _, offer := range []struct{ name, does string }{{"read", "answers a question"}, {"rewrite", "changes the text, as in translating"}} {
		saved, err := store.Transact(ctx, w.Store.Read, func(tx store.Tx) (record.Workflow, error) {
			return catalog.FindWorkflow(tx, offer.name, refusal.NotFound)
		})
		if err != nil {
			continue
		}
		steps, cut, err := w.prepare(ctx, saved.Steps)
		if cost := cut.Cost(steps, w.Settings().Limits); err == nil && cost.Items > 1 {
			offers = append(offers, fmt.Sprintf("`%s` %s (%s)", saved.Name, offer.does, cost))
		}
	}
	if offers == nil {
		return s
	}
	return stall.New(s.Code, s.Text+stall.Offer+strings.Join(offers, ", and ")+".")
}
