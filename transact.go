package crows

import (
	"context"

	"crows.example/crows/internal/store"
)

// read and write run fn in a transaction, and give what it gave.
func read[T any](ctx context.Context, f *Flock, fn func(store.Tx) (T, error)) (T, error) {
	return transact(ctx, f.store.Read, fn)
}

func write[T any](ctx context.Context, f *Flock, fn func(store.Tx) (T, error)) (T, error) {
	return transact(ctx, f.store.Write, fn)
}

func transact[T any](ctx context.Context, run func(context.Context, func(store.Tx) error) error, fn func(store.Tx) (T, error)) (T, error) {
	var result, none T
	err := run(ctx, func(tx store.Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	if err != nil {
		return none, explain(err)
	}
	return result, nil
}

// editCatalog runs an owner's change to crows, nests or people, one at a time.
func (f *Flock) editCatalog(ctx context.Context, deed string, fn func(store.Tx) error) error {
	if err := f.ownerOnly(deed); err != nil {
		return err
	}
	return explain(f.store.Write(ctx, func(tx store.Tx) error {
		if err := tx.LockCatalog(); err != nil {
			return err
		}
		return fn(tx)
	}))
}
