package crows

import (
	"context"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Backlog counts the turns that are owed, in all nests.
func (f *Flock) Backlog(ctx context.Context) (int, error) {
	if err := f.ownerOnly("see the backlog"); err != nil {
		return 0, err
	}
	return read(ctx, f, func(tx store.Tx) (int, error) { return tx.Backlog(f.limits().MaxBacklog) })
}

// admit refuses n new turns past the backlog. An empty backlog takes any one request. A person may
// fill half of what the others leave free, so that nobody can fill it for everyone.
func (f *Flock) admit(tx store.Tx, n int) error {
	if n == 0 {
		return nil
	}
	limit := f.limits().MaxBacklog
	owed, err := tx.Backlog(limit)
	if err == nil && owed > 0 && owed+n > limit {
		return refuse(CodeBacklogFull, "%d turns are waiting and MaxBacklog is %d; try again in a moment", owed, limit)
	}
	if err != nil || owed == 0 || f.who == Owner {
		return err
	}
	own, err := tx.BacklogOf(f.who)
	if err == nil && own > 0 && own+n > (limit-(owed-own))/2 {
		return refuse(CodeBacklogFull, "%d of your turns are waiting, which is your share of MaxBacklog (%d); try again once some are answered", own, limit)
	}
	return err
}

// cancelStrangers cancels a room's threads whose authors it no longer lists.
func (c *core) cancelStrangers(tx store.Tx, room *record.Room) ([]*threadTx, error) {
	owed, err := tx.Unclosed(room.ID)
	if err != nil || room.Hidden != nil { // an aside ends with its caller's right to it
		return nil, err
	}
	var cancelled []*threadTx
	for _, turn := range slices.CompactFunc(owed, func(a, b record.Turn) bool { return a.Root == b.Root }) {
		stays := func(person string) bool { return person == Owner || slices.Contains(room.People, person) }
		if stays(turn.Person) { // which is empty in the oldest stores
			continue
		}
		e, err := c.lockThread(tx, room.ID, turn.Root)
		if err == nil && !stays(e.Root().Author) {
			err = e.cancel(Owner)
		}
		if err != nil {
			return nil, err
		}
		cancelled = append(cancelled, e)
	}
	return cancelled, nil
}
