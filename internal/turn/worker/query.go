package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

var queryFields = fields.Fields{{Name: "sql", Spec: `"text"`}}

// ranQuery reports whether the turn has used one of the tables' tools.
func (w *Worker) ranQuery() bool {
	for use := range record.Uses(w.Turn.Work.Steps) {
		if strings.HasPrefix(use.Tool, "tables/") {
			return true
		}
	}
	return false
}

// markResults appends the marks of a step's results to a draft that has figures but no marks. The figures
// are then checked, and a later step has a source for them.
func (w *Worker) markResults(r *Reply) {
	if w.Turn.Purpose != record.ToDraft || !w.ranQuery() {
		return
	}
	step := workflow.Of(w.Thread, w.Request()).Step(w.Turn.Step)
	if step.File != "" || step.Fields != nil || workflow.Lists(w.Request().Steps, step.ID) { // code reads these drafts
		return
	}
	if len(step.After) > 0 || step.Each != "" { // its figures may be another step's
		return
	}
	r.Body = r.basis.Sources.WithResultMarks(r.Body, r.basis.Context)
}

// wantsQuery reports whether a reply should have come from a query, and can still be taken back.
func (w *Worker) wantsQuery(r *Reply) bool {
	if w.ranQuery() || w.hasStreamed(r) || w.Turn.Work.AskedForQuery || w.inBatch || w.Turn.Item > 0 || w.Turn.Purpose == record.ToReview || w.Request().Mode == record.Conspiracy {
		return false
	}
	if workflow.Lists(w.Request().Steps, w.Turn.Step) { // it does not answer the request
		return r.sheet.WantsQuery(r.Body)
	}
	return r.sheet.WantsQuery(r.Body, slices.AppendSeq([]string{w.Thread.Root().Body, w.Request().Body}, maps.Values(w.Request().Inputs))...)
}

// askForQuery makes up for a small model, which calls no tool of its own accord: it asks the crow for a
// query alone, and stores that with its result as a tool step. If the crow gives none, its reply stands.
func (w *Worker) askForQuery(ctx context.Context, r *Reply, crow record.Crow) (ran bool, err error) {
	if !w.wantsQuery(r) {
		return false, nil
	}
	if err := w.save(func(work *record.Work) { work.AskedForQuery, work.Failures = true, 0 }); err != nil {
		return false, err
	}
	var task string
	if w.Turn.Step != "" {
		task = workflow.Of(w.Thread, w.Request()).Step(w.Turn.Step).Task
	}
	asked, err := w.CallUntilGood(ctx, CallSpec{Crow: crow, material: r.sheet.BestSample(), schema: queryFields.Schema(), Instruct: func(s prompt.Speaker) prompt.Instructions { return s.Querying(r.layout.Tables, task) }})
	if _, stalled := errors.AsType[*stall.Error](err); stalled {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var given struct{ SQL string }
	arguments := queryFields.Read(asked.Body).Data
	if found := json.Unmarshal(arguments, &given) == nil; !found || words.Blank(given.SQL) {
		return false, nil
	}
	r.stream.Retract()
	use := record.ToolUse{ID: fmt.Sprintf("call_%d_0", len(w.Turn.Work.Steps)), Name: "query_tables", Tool: "tables/query_tables", Arguments: words.Storable(string(arguments)), State: record.Done}
	w.report(record.TurnTool, use.Tool)
	set, err := w.Library.Tables.Open(ctx, w.Thread.Room, r.layout.Tables.Tables)
	if err != nil {
		return false, err
	}
	out, failure := set.Source(ctx, given.SQL)
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	layout := r.sheet.WithoutSamples()
	if use.Failed = failure != nil; use.Failed {
		out.Text, layout = words.Paragraphs(failure.Error(), prompt.FailedQueryResult), r.layout
	}
	return true, w.save(func(work *record.Work) {
		work.AddStep(record.ToolStep{Uses: []record.ToolUse{use}, Prompted: true}, layout)
		prompt.FitOutput(&work.LastUses()[0], out, *work, w.Settings().SizeFor(crow))
	})
}
