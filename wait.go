package crows

import (
	"context"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// Wait gives a message's thread once it is settled. If ctx ends or the flock closes first, it gives
// the thread as it stands and no error; the crows go on.
func (f *Flock) Wait(ctx context.Context, nest, id string) (Thread, error) {
	key, err := atMessage(context.WithoutCancel(ctx), f, read, nest, id, func(_ store.Tx, room *record.Room, entry *record.Entry) (threadKey, error) {
		return threadKey{room.ID, entry.Root}, nil
	})
	if err != nil {
		return Thread{}, err
	}
	w := f.hub.await(key)
	defer f.hub.dismiss(w)
	offer(w.stirred, nil) // it may have settled already
	return f.settled(ctx, w)
}

// settled does the waiting of Wait. It reads the store only if another process settles the thread,
// or there is news of who may see it.
func (f *Flock) settled(ctx context.Context, w *waiter) (Thread, error) {
	for {
		select {
		case settled := <-w.stirred:
			if settled != nil {
				return settled.public(), nil
			}
		case <-ctx.Done():
		case <-f.alive.Done():
		}
		thread, err := read(context.WithoutCancel(ctx), f, func(tx store.Tx) (Thread, error) {
			t, err := readThread(tx, w.room, w.root)
			if err := f.stillSees(t.room, err); err != nil {
				return Thread{}, err
			}
			return t.public(), nil
		})
		if err != nil || thread.Settled || ctx.Err() != nil || f.alive.Err() != nil {
			return thread, err
		}
	}
}
