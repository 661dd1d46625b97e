package crows

import (
	"context"
)

// Post adds a message to a nest, with the turns that it opens, and returns once both are on disk.
// The crows answer in the background; the post's Wait, Flock.Wait and Subscribe follow them.
// A wait that fails gives the thread as it was stored, since the post stands.
func (f *Flock) Post(ctx context.Context, nest string, post Post) (Thread, error) {
	return f.view.Posts.Post(ctx, nest, post)
}

// Plan says who would answer a post, or how it would be refused. It stores nothing, and takes a
// blank body, so that it can follow a person's typing.
func (f *Flock) Plan(ctx context.Context, nest string, post Post) (Plan, error) {
	return f.view.Posts.Plan(ctx, nest, post)
}

// Wait gives a message's thread once it is settled. If ctx ends or the flock closes first, it gives
// the thread as it stands and no error; the crows go on.
func (f *Flock) Wait(ctx context.Context, nest, id string) (Thread, error) {
	return f.view.Watch.Wait(ctx, nest, id)
}

// Subscribe follows a nest from the message after a seq. It starts with the messages so far, then
// with where each open turn stands.
func (f *Flock) Subscribe(ctx context.Context, nest string, after int64) (*Subscription, error) {
	return f.view.Watch.Subscribe(ctx, nest, after)
}

// Thread gives the thread that a message belongs to, as it stands.
func (f *Flock) Thread(ctx context.Context, nest, id string) (Thread, error) {
	return f.view.Threads.Thread(ctx, nest, id)
}

// Cancel stops a thread: its calls are hung up, and every crow that still owes an answer stalls
// with cancelled.
func (f *Flock) Cancel(ctx context.Context, nest, id string) (Thread, error) {
	return f.view.Threads.Cancel(ctx, nest, id)
}

// Retry gives a new turn to each of a thread's stalls that has not been retried yet. It never asks
// again for an answer that was given.
func (f *Flock) Retry(ctx context.Context, nest, id string) (Thread, error) {
	return f.view.Threads.Retry(ctx, nest, id)
}

// Approvals gives what waits for the caller.
func (f *Flock) Approvals(ctx context.Context) ([]Approval, error) {
	return f.view.Approvals.Approvals(ctx)
}

// Decide lets a waiting tool call run or tells the model that it may not; or it confirms a draft,
// sends it back or leaves it unapproved.
func (f *Flock) Decide(ctx context.Context, id string, d Decision) error {
	return f.view.Approvals.Decide(ctx, id, d)
}

// Approve is Decide without a note.
func (f *Flock) Approve(ctx context.Context, id string, allow bool) error {
	return f.Decide(ctx, id, Decision{Allow: allow})
}

// Trace gives the model calls of a message's thread, oldest first. Their prompts are written again
// from the log, so they hold nothing that has been erased since.
func (f *Flock) Trace(ctx context.Context, nest, id string) ([]TracedCall, error) {
	return f.view.Reports.Trace(ctx, nest, id)
}
