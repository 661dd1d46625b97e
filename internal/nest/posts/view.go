package posts

import (
	"context"
	"fmt"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/nest/watch"
	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/hub"
	"crows.example/crows/internal/turn/plug"
)

// View is posting as one person.
type View struct {
	*access.Viewer

	Poster *Poster
	Watch  watch.View
}

// Post adds a message to a nest, with the turns that it opens, and returns once both are on disk.
// The crows answer in the background; the post's Wait, Flock.Wait and Subscribe follow them.
// A wait that fails gives the thread as it was stored, since the post stands.
func (v View) Post(ctx context.Context, nest string, post record.Post) (thread.Thread, error) {
	prepared, err := v.Poster.Prepare(ctx, v.Who, post)
	if err != nil {
		return thread.Thread{}, err
	}
	prepared.Since = v.Since
	v.Poster.Cut(ctx, v.Store, &prepared, v.finding(nest))
	var w *hub.Waiter
	defer func() { v.Watch.Hub.Dismiss(w) }()
	posted, err := access.InRoom(ctx, v.Viewer, v.Store.Write, nest, func(tx store.Tx, room *record.Room) (thread.Thread, error) {
		stored, err := v.Poster.Store(tx, room, prepared)
		v.Watch.Hub.Dismiss(w) // of an earlier run
		if post.Wait > 0 {     // listening from before the commit saves a read after it
			w = v.Watch.Hub.Await(room, stored.Message.Seq)
		}
		return stored, err
	})
	if err != nil || posted.Settled || post.Wait <= 0 {
		return posted, err
	}
	ctx, cancel := context.WithTimeout(ctx, post.Wait)
	defer cancel()
	if settled, err := v.Watch.Settled(ctx, w); err == nil {
		return settled, nil
	}
	return posted, nil
}

// Plan is what a post would do.
type Plan struct {
	Kind     record.Kind   `json:"kind"`
	Mode     record.Mode   `json:"mode,omitempty"`
	Asked    []string      `json:"asked"`
	CappedBy string        `json:"capped_by,omitempty"`
	Notes    []string      `json:"notes,omitempty"` // as the message would have them
	Steps    []record.Step `json:"steps,omitempty"` // of a workflow, each with its crow
	Items    int           `json:"items,omitempty"` // the files, documents, sections and rows that its steps go through
	// The model calls that it makes, at least and at most. Quill may relay to one crow, and a
	// unanimous vote ends the rounds. Failures, claims, tools and further relays are not counted.
	Calls    int `json:"calls"`
	MaxCalls int `json:"max_calls"`
}

// Plan says who would answer a post, or how it would be refused. It stores nothing, and takes a
// blank body, so that it can follow a person's typing.
func (v View) Plan(ctx context.Context, nest string, post record.Post) (Plan, error) {
	if err := CheckSize(v.Limits(), post); err != nil {
		return Plan{}, err
	}
	d := Prepared{Post: post, Author: v.Who, Since: v.Since, Prose: mention.Prose(post.Body)}
	m, err := access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) (record.Message, error) {
		return v.Poster.Check(tx, room, d)
	})
	plan := Plan{Kind: m.Kind, Mode: m.Mode, Asked: append([]string{}, m.Asked...), CappedBy: m.CappedBy, Notes: m.Notes, Steps: m.Steps}
	if plan.Calls, plan.MaxCalls = plannedCalls(v.Limits(), m); err != nil || len(m.Steps) == 0 {
		return plan, err
	}
	// A file that is given by its name alone leaves the items unknown.
	if len(workflow.Materials(m.Steps)) > 0 && !slices.ContainsFunc(post.Attachments, func(u record.Upload) bool { return len(u.Data) == 0 }) {
		if d.Files, err = v.Poster.ReadFiles(plug.WithPerson(ctx, v.Who), post.Attachments); err != nil {
			return plan, err
		}
		v.Poster.Cut(ctx, v.Store, &d, v.finding(nest))
	}
	cost, limit := d.cut.Cost(m.Steps, v.Limits()), v.Limits().MaxCallsPerWorkflow
	if plan.Items, plan.Calls, plan.MaxCalls = cost.Items, cost.Least, cost.Most; cost.Items > 0 && cost.Least > limit {
		plan.Notes = append(plan.Notes, fmt.Sprintf("Its %d items need %d calls, and MaxCallsPerWorkflow is %d, so it would stall. Raise that, or ask for less at once.", cost.Items, cost.Least, limit))
	}
	return plan, d.uncut
}

func (v View) finding(nest string) func(store.Tx) (*record.Room, error) {
	return func(tx store.Tx) (*record.Room, error) { return v.Room(tx, nest) }
}

func plannedCalls(g record.Limits, request record.Message) (least, most int) {
	crows := len(request.Asked)
	calls := crows * max(request.Rounds, 1)
	switch {
	case request.Mode == record.AsWorkflow:
		return 2, g.MaxCallsPerWorkflow
	case request.To == record.Quill:
		return 1, 2
	case request.Verdict == record.Vote:
		return crows, calls
	case request.Verdict == record.Rank && crows > 1:
		calls += crows + 1
	case request.Verdict != "":
		calls++
	}
	return calls, calls
}
