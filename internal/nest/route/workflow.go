package route

import (
	"maps"
	"slices"

	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// routeWorkflow makes a post into a workflow's request.
func routeWorkflow(g record.Limits, tx store.Tx, c record.Cast, post record.Post) (record.Message, error) {
	m := record.Message{Kind: record.Request, Mode: record.AsWorkflow, Asked: []string{record.Quill}, Inputs: post.Inputs}
	switch {
	case post.To != "" || post.Kind == record.Say || post.Mode != "" && post.Mode != record.AsWorkflow:
		return m, refusal.New(refusal.Invalid, "a workflow takes no to, no other mode and no kind say, since its steps say who answers; leave that out")
	case post.Workflow != "" && len(post.Steps) > 0:
		return m, refusal.New(refusal.Invalid, "the post has both steps and a saved workflow; leave one out")
	case post.Workflow != "":
		saved, err := catalog.FindWorkflow(tx, post.Workflow, refusal.Invalid)
		if err != nil {
			return m, err
		}
		if m.Inputs, err = workflow.Values(saved, post.Inputs); err != nil {
			return m, catalog.WorkflowRefusal(err)
		}
		m.Workflow, post.Steps = saved.Name, saved.Steps
	case len(post.Steps) > 0:
	case len(post.Inputs) > 0:
		return m, refusal.New(refusal.Invalid, "inputs belong to a workflow; name one or give its steps, or leave them out")
	case post.Mode == record.AsWorkflow && len(c.Room.Members) > 0:
		return m, nil // for Quill to plan
	case post.Mode == record.AsWorkflow:
		return m, refusal.New(refusal.Invalid, "the nest %s has no members to do the steps; add some crows to it", c.Room.Name)
	}
	if err := workflow.CheckPlaceholders(post.Steps, slices.Sorted(maps.Keys(m.Inputs))); err != nil {
		return m, catalog.WorkflowRefusal(err)
	}
	steps, fits := workflow.Fill(post.Steps, m.Inputs, g.MaxBodyBytes)
	if !fits {
		return m, refusal.New(refusal.TooLarge, "the steps' tasks have more than MaxBodyBytes (%d) together, with their inputs; attach long texts as files", g.MaxBodyBytes)
	}
	var err error
	m.Steps, err = workflow.Prepare(steps, workflow.Setting{Members: c.Members(), Files: len(post.Attachments), MaxSteps: g.MaxSteps})
	m.Asked = workflow.Crows(m.Steps)
	return m, catalog.WorkflowRefusal(err)
}

const steerNote = "This steers the running workflow, from its next turn on. To ask a crow instead, mention it."

// inRunningWorkflow reports whether a message, which may be nil, belongs to a workflow that has not ended.
func inRunningWorkflow(tx store.Tx, room *record.Room, m *record.Entry) (bool, error) {
	if m == nil {
		return false, nil
	}
	owed, err := tx.Turns(room.ID, m.Root)
	return slices.ContainsFunc(owed, func(turn record.Turn) bool {
		return turn.State != record.Closed && (turn.Purpose == record.ToPlan || turn.Purpose == record.ToClose)
	}), err
}
