package thread

import (
	"context"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// Backlog counts the turns that are owed, in all nests.
func (v View) Backlog(ctx context.Context) (int, error) {
	if err := v.OwnerOnly("see the backlog"); err != nil {
		return 0, err
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) (int, error) { return tx.Backlog(v.Limits().MaxBacklog) })
}

// Admit refuses n new turns past the backlog. An empty backlog takes any one request. A person may
// fill half of what the others leave free, so that nobody can fill it for everyone.
func (k *Keeper) Admit(who string, tx store.Tx, n int) error {
	if n == 0 {
		return nil
	}
	limit := k.Limits().MaxBacklog
	owed, err := tx.Backlog(limit)
	if err == nil && owed > 0 && owed+n > limit {
		return refusal.New(refusal.BacklogFull, "%d turns are waiting and MaxBacklog is %d; try again in a moment", owed, limit)
	}
	if err != nil || owed == 0 || who == record.Owner {
		return err
	}
	own, err := tx.BacklogOf(who)
	if err == nil && own > 0 && own+n > (limit-(owed-own))/2 {
		return refusal.New(refusal.BacklogFull, "%d of your turns are waiting, which is your share of MaxBacklog (%d); try again once some are answered", own, limit)
	}
	return err
}
