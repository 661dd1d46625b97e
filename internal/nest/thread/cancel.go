package thread

import (
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/store"
)

// Cancel stalls every turn that is owed, each with what it had written, and opens none.
func (e *Tx) Cancel(who string) error { return e.stop(who, e.keeper.Written) }

// abandon is cancel for a request that is being erased, of which an unfinished answer keeps nothing.
func (e *Tx) abandon(who string) error {
	return e.stop(who, func(record.TurnKey) string { return "" })
}

func (e *Tx) stop(who string, written func(record.TurnKey) string) error {
	if e.Settled() {
		return nil
	}
	cancelled := stall.New(record.StallCancelled, "Stopped by "+who+" before I had answered. Retry to ask me again.")
	for n, turn := range e.Turns {
		if turn.State == record.Closed || turn.Purpose == record.ToClose { // advance ends that one
			continue
		}
		entry := cancelled.Entry()
		entry.Partial = written(turn.TurnKey)
		if err := e.End(n, entry); err != nil {
			return err
		}
	}
	e.Poke()
	return e.Advance(nil)
}

// Poke has the thread's workers, wherever they run, look at their turns again.
func (e *Tx) Poke() {
	e.Store.Announce(store.News{Subject: store.Poked, Room: e.Room.ID, Root: e.Root().Seq})
}

// KeepPartial gives a cancelled stall what only its worker knows: that there was reasoning, and the
// text that was shown. A cancel takes that from its own server's hub, which may have missed some or
// all of what another server's worker sent.
func (e *Tx) KeepPartial(turn record.Turn, shown string) error {
	if turn.State != record.Closed || e.Root().Erased || e.Entry(turn.Request).Erased {
		return nil
	}
	stopped := e.Entry(turn.Answer)
	missed := shown != "" && (stopped.Partial == "" || !strings.HasPrefix(shown, stopped.Partial))
	if stopped.Stall != record.StallCancelled || stopped.Erased || !missed && (stopped.Reasoned || !turn.Work.Reasoned) {
		return nil
	}
	if missed {
		stopped.Partial = shown
	}
	stopped.Reasoned = stopped.Reasoned || turn.Work.Reasoned
	return e.saveEntry(stopped)
}

// CancelStrangers cancels a room's threads whose authors it no longer lists.
func (k *Keeper) CancelStrangers(tx store.Tx, room *record.Room) error {
	owed, err := tx.Unclosed(room.ID)
	if err != nil || room.Hidden != nil { // an aside ends with its caller's right to it
		return err
	}
	for _, turn := range slices.CompactFunc(owed, func(a, b record.Turn) bool { return a.Root == b.Root }) {
		if turn.Person == record.Owner || slices.Contains(room.People, turn.Person) {
			continue
		}
		e, err := k.Lock(tx, room.ID, turn.Root)
		if err == nil {
			err = e.Cancel(record.Owner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// StallTurnsOf ends the turns that a deleted crow owes in one room. Their threads go on.
func (k *Keeper) StallTurnsOf(tx store.Tx, room *record.Room, crow string) error {
	owed, err := tx.Unclosed(room.ID)
	if err != nil {
		return err
	}
	for _, turn := range owed {
		if room.Renames.Turn(turn).Crow != crow {
			continue
		}
		e, err := k.Lock(tx, room.ID, turn.Root)
		if err != nil {
			return err
		}
		if err := e.Answer(turn.N, stall.CrowGone(crow).Entry()); err != nil {
			return err
		}
		e.Poke()
	}
	return nil
}
