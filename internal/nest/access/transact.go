package access

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// InRoom runs fn on a nest that the caller may see.
func InRoom[T any](ctx context.Context, v *Viewer, run store.Runner, nest string, fn func(store.Tx, *record.Room) (T, error)) (T, error) {
	return store.Transact(ctx, run, func(tx store.Tx) (none T, err error) {
		room, err := v.Room(tx, nest)
		if err != nil {
			return none, err
		}
		return fn(tx, room)
	})
}

// AtMessage runs fn on a message of a nest that the caller may see.
func AtMessage[T any](ctx context.Context, v *Viewer, run store.Runner, nest, id string, fn func(store.Tx, *record.Room, *record.Entry) (T, error)) (T, error) {
	return InRoom(ctx, v, run, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
		entry, err := FindEntry(tx, room, id, refusal.NotFound)
		if err != nil {
			return none, err
		}
		return fn(tx, room, entry)
	})
}

// EditCatalog runs an owner's change to crows, nests or people, one at a time.
func (v *Viewer) EditCatalog(ctx context.Context, deed string, fn func(store.Tx) error) error {
	if err := v.OwnerOnly(deed); err != nil {
		return err
	}
	return store.Explain(v.Store.Write(ctx, func(tx store.Tx) error {
		if err := tx.LockCatalog(); err != nil {
			return err
		}
		return fn(tx)
	}))
}

// FindEntry gives a message of this room, or an error with this code.
func FindEntry(tx store.Tx, room *record.Room, id string, code refusal.Code) (*record.Entry, error) {
	entries, err := tx.Entries(room, record.SeqOf(room.ID, id))
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, refusal.New(code, "the nest %s has no message %q; use a msg_id from its log", room.Name, words.Brief(id))
	}
	return &entries[0], nil
}

// FindTopic gives a topic of this room, or an error with this code.
func FindTopic(tx store.Tx, room *record.Room, id string, code refusal.Code) (*record.StoredTopic, error) {
	stored, err := tx.Topic(room.ID, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && stored.Deleted {
		return nil, refusal.New(code, "the nest %s has no topic %q; it may have been deleted, so use an id from the list of its topics", room.Name, words.Brief(id))
	}
	return stored, err
}
