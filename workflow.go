package crows

import (
	"errors"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// maxSteers is how many of the says that steer a workflow its steps see: the newest.
const maxSteers = 100

func (p Post) isWorkflow() bool {
	return p.Mode == AsWorkflow || p.Steps != nil || p.Workflow != "" || len(p.Inputs) > 0
}

// routeWorkflow makes a post into a workflow's request.
func (g Guardrails) routeWorkflow(tx store.Tx, c record.Cast, post Post) (Message, error) {
	m := Message{Kind: Request, Mode: AsWorkflow, Asked: []string{Quill}, Inputs: post.Inputs}
	switch {
	case post.To != "" || post.Kind == Say || post.Mode != "" && post.Mode != AsWorkflow:
		return m, refuse(CodeInvalid, "a workflow takes no to, no other mode and no kind say, since its steps say who answers; leave that out")
	case post.Workflow != "" && len(post.Steps) > 0:
		return m, refuse(CodeInvalid, "the post has both steps and a saved workflow; leave one out")
	case post.Workflow != "":
		saved, err := findWorkflow(tx, post.Workflow, CodeInvalid)
		if err != nil {
			return m, err
		}
		if m.Inputs, err = workflow.Values(saved, post.Inputs); err != nil {
			return m, unsound(err)
		}
		m.Workflow, post.Steps = saved.Name, saved.Steps
	case len(post.Steps) > 0:
	case len(post.Inputs) > 0:
		return m, refuse(CodeInvalid, "inputs belong to a workflow; name one or give its steps, or leave them out")
	case post.Mode == AsWorkflow && len(c.Room.Members) > 0:
		return m, nil // for Quill to plan
	case post.Mode == AsWorkflow:
		return m, refuse(CodeInvalid, "the nest %s has no members to do the steps; add some crows to it", c.Room.Name)
	}
	steps, fits := workflow.Fill(post.Steps, m.Inputs, g.MaxBodyBytes)
	if !fits {
		return m, refuse(CodeTooLarge, "the steps' tasks have more than MaxBodyBytes (%d) together, with their inputs; attach long texts as files", g.MaxBodyBytes)
	}
	var err error
	m.Steps, err = workflow.Prepare(steps, workflow.Setting{Members: c.Members(), Files: len(post.Attachments), MaxSteps: g.MaxSteps})
	m.Asked = workflow.Crows(m.Steps)
	return m, unsound(err)
}

// unsound gives a workflow's fault its code.
func unsound(err error) error {
	fault, ok := errors.AsType[*workflow.Fault](err)
	switch {
	case !ok:
		return err
	case fault.UnknownCrow:
		return &Error{CodeUnknownCrow, fault.Error(), fault}
	default:
		return &Error{CodeInvalid, fault.Error(), fault}
	}
}

func partsOf(files []record.File) ([]record.Part, error) {
	parts, ok := workflow.Parts(files)
	if !ok {
		return nil, refuse(CodeTooLarge, "a workflow takes a diff of at most %d files; send it in parts", workflow.MaxChanges)
	}
	for i, part := range parts {
		parts[i].Tokens = prompt.FileTokens(part.Of(files))
	}
	return parts, nil
}

// noteSteer tells a workflow of a say that replies to one of its messages.
func noteSteer(tx store.Tx, room *record.Room, target *record.Entry, say record.Entry) error {
	if target == nil || say.Kind != Say {
		return nil
	}
	roots, err := tx.Entries(room, target.Root)
	if err != nil || len(roots) == 0 || roots[0].Mode != AsWorkflow {
		return err
	}
	root := roots[0]
	root.Steers = append(root.Steers[max(len(root.Steers)+1-maxSteers, 0):], say.Root)
	return tx.SaveEntry(room, root)
}

// Steps gives the steps of the thread's workflow, as posted or as Quill planned them; or nil.
func (t Thread) Steps() []Step {
	for _, m := range t.Replies {
		if m.Steps != nil {
			return m.Steps
		}
	}
	return t.Message.Steps
}

// Results gives the newest drafts of the workflow's last steps: those that no other waits for.
func (t Thread) Results() []Message { return workflow.Results(t.Replies, workflow.Last(t.Steps())...) }
