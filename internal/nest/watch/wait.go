package watch

import (
	"context"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/hub"
)

// Wait gives a message's thread once it is settled. If ctx ends or the flock closes first, it gives
// the thread as it stands and no error; the crows go on.
func (v View) Wait(ctx context.Context, nest, id string) (thread.Thread, error) {
	var w *hub.Waiter
	defer func() { v.Hub.Dismiss(w) }()
	current, err := access.AtMessage(context.WithoutCancel(ctx), v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (thread.Thread, error) {
		w = v.Hub.Await(room.ID, entry.Root)
		return thread.Read(tx, room.ID, entry.Root)
	})
	if err != nil || current.Settled {
		return current, err
	}
	return v.Settled(ctx, w)
}

// Settled does the waiting of Wait, for a caller who is listening already.
func (v View) Settled(ctx context.Context, w *hub.Waiter) (thread.Thread, error) {
	for {
		select {
		case <-w.Stirred:
		case <-ctx.Done():
		case <-v.Alive.Done():
		}
		current, err := store.Transact(context.WithoutCancel(ctx), v.Store.Read, func(tx store.Tx) (thread.Thread, error) {
			t, err := tx.Thread(w.Thread())
			if err := v.StillSees(tx, t.Room, err); err != nil {
				return thread.Thread{}, err
			}
			return thread.Of(t), nil
		})
		if err != nil || current.Settled || ctx.Err() != nil || v.Alive.Err() != nil {
			return current, err
		}
	}
}
