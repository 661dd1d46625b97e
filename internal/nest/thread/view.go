package thread

import (
	"context"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// View is the threads that one person may read and steer.
type View struct {
	*access.Viewer

	Keeper *Keeper
	// HasProvider reports whether a provider of this name is connected.
	HasProvider func(name string) bool
}

// Thread gives the thread that a message belongs to, as it stands.
func (v View) Thread(ctx context.Context, nest, id string) (Thread, error) {
	return access.AtMessage(ctx, v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (Thread, error) {
		return Read(tx, room.ID, entry.Root)
	})
}

// Progress gives how far the workflow that a message belongs to has come.
func (v View) Progress(ctx context.Context, nest, id string) (workflow.Progress, error) {
	return access.AtMessage(ctx, v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (workflow.Progress, error) {
		t, err := tx.Thread(room.ID, entry.Root)
		return workflow.ProgressOf(t), err
	})
}

// Cancel stops a thread: its calls are hung up, and every crow that still owes an answer stalls
// with cancelled.
func (v View) Cancel(ctx context.Context, nest, id string) (Thread, error) {
	return v.steer(ctx, nest, id, "cancel it", func(e *Tx) error { return e.Cancel(v.Who) })
}

// Retry gives a new turn to each of a thread's stalls that has not been retried yet. It never asks
// again for an answer that was given.
func (v View) Retry(ctx context.Context, nest, id string) (Thread, error) {
	return v.steer(ctx, nest, id, "retry it", func(e *Tx) error {
		retries := turns.Retries(e.Thread)
		if len(retries) == 0 {
			return nil
		}
		if err := v.Keeper.Admit(v.Who, e.Store, len(retries)); err != nil {
			return err
		}
		if i := slices.IndexFunc(retries, func(t record.Turn) bool { return t.Purpose == record.ToClose }); i >= 0 { // MaxCallsPerWorkflow may have been raised for a step that had too many items
			retries = append(retries, workflow.Of(e.Thread, e.Entry(retries[i].Request)).Opens(e.Limits.MaxCallsPerWorkflow)...)
		}
		return e.reopen(retries)
	})
}

// Erase removes a message's text and attachments, in every version of an edited one, from the log,
// search, traces and later prompts, with all that Crows copied or made from it. What others wrote
// about it stays, and so does its seq. Erasing a request that is still being answered cancels its thread.
func (v View) Erase(ctx context.Context, nest, id string) (record.Message, error) {
	return access.AtMessage(ctx, v.Viewer, v.Store.Write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (record.Message, error) {
		if err := v.AuthorOnly(entry, "erase it"); err != nil {
			return record.Message{}, err
		}
		if err := v.Keeper.eraseVersions(tx, room.ID, entry, v.Who); err != nil {
			return record.Message{}, err
		}
		erased, err := access.FindEntry(tx, room, id, refusal.NotFound)
		if err != nil {
			return record.Message{}, err
		}
		return erased.Message, nil
	})
}

// steer makes a person's change to a thread of their own.
func (v View) steer(ctx context.Context, nest, id, deed string, change func(*Tx) error) (Thread, error) {
	e, err := access.AtMessage(ctx, v.Viewer, v.Store.Write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (*Tx, error) {
		e, err := v.Keeper.Lock(tx, room.ID, entry.Root)
		if err != nil {
			return nil, err
		}
		if err := v.AuthorOnly(e.Root(), deed); err != nil {
			return nil, err
		}
		return e, change(e)
	})
	if err != nil {
		return Thread{}, err
	}
	return Of(e.Thread), nil
}
