package store

import (
	"context"
	"errors"
	"fmt"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
)

// MaxPageBytes is the most text in a page of messages, and in a nest's pins.
const MaxPageBytes = 4 << 20

// Runner is a Store's Read or its Write.
type Runner func(context.Context, func(Tx) error) error

// Transact runs fn in a transaction, and gives what it gave. Its error is explained.
func Transact[T any](ctx context.Context, run Runner, fn func(Tx) (T, error)) (T, error) {
	var result, none T
	err := run(ctx, func(tx Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	if err != nil {
		return none, Explain(err)
	}
	return result, nil
}

// Explain turns a store's failure into a refusal with a code and a fix. Other errors pass unchanged.
func Explain(err error) error {
	switch {
	case err == nil, refusal.CodeOf(err) != "", errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, ErrFull):
		return refusal.Wrap(refusal.DiskFull, "the store's disk is full, so nothing was stored; make room and try again", err)
	case errors.Is(err, ErrBusy):
		return refusal.Wrap(refusal.Busy, err.Error(), err)
	default:
		return refusal.Wrap(refusal.Unavailable, fmt.Sprintf("the store failed (%v); try again, and check the database if it goes on", err), err)
	}
}

// UnlessGone turns ErrNotFound into nil, for work whose subject may have been deleted meanwhile.
func UnlessGone(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// CastOf gives a room with the crows that can appear in it.
func CastOf(tx Tx, room *record.Room) (record.Cast, error) {
	crows, err := tx.Crows()
	return record.Cast{Room: room, Crows: crows}, err
}

// AnnounceAccess has everyone who waits or watches check their rights again. It names no room, since
// the right to an aside depends on other rooms.
func AnnounceAccess(tx Tx) { tx.Announce(News{Subject: Access}) }
