package crows

import (
	"context"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/hub"
)

// Wait gives a message's thread once it is settled. If ctx ends or the flock closes first, it gives
// the thread as it stands and no error; the crows go on.
func (f *Flock) Wait(ctx context.Context, nest, id string) (Thread, error) {
	var w *hub.Waiter
	defer func() { f.hub.Dismiss(w) }()
	thread, err := atMessage(context.WithoutCancel(ctx), f, read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (Thread, error) {
		w = f.hub.Await(room.ID, entry.Root)
		return readThread(tx, room.ID, entry.Root)
	})
	if err != nil || thread.Settled {
		return thread, err
	}
	return f.settled(ctx, w)
}

// settled does the waiting of Wait.
func (f *Flock) settled(ctx context.Context, w *hub.Waiter) (Thread, error) {
	for {
		select {
		case <-w.Stirred:
		case <-ctx.Done():
		case <-f.alive.Done():
		}
		thread, err := read(context.WithoutCancel(ctx), f, func(tx store.Tx) (Thread, error) {
			t, err := tx.Thread(w.Thread())
			if err := f.stillSees(tx, t.Room, err); err != nil {
				return Thread{}, err
			}
			return publicThread(t), nil
		})
		if err != nil || thread.Settled || ctx.Err() != nil || f.alive.Err() != nil {
			return thread, err
		}
	}
}
