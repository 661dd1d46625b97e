package crows

import (
	"errors"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// unsavedCall is a model call on its way to the store.
type unsavedCall struct {
	store.Call

	spend store.Spend
	shown string // to watchers, of its reply
	// doubtful is set once a Write that held it has failed at its very end, and so may have landed.
	doubtful bool
}

// settle ends the turn in its one message.
func (w *worker) settle(entry record.Entry) error {
	return w.commit(func(e *threadTx, turn *record.Turn) error {
		unheard := e.Room.Renames[len(w.cast.Room.Renames):] // a relay or a plan names crows as the worker knew them
		return e.answer(turn.N, *unheard.Entry(&entry))
	})
}

// settleStall ends the turn in a stall. If working out what that opens panics, it opens nothing.
func (w *worker) settleStall(s *stall) error {
	err := w.settle(s.entry())
	if _, ok := errors.AsType[crashed](err); !ok {
		return err
	}
	return w.commit(func(e *threadTx, turn *record.Turn) error {
		if err := e.end(turn.N, s.entry()); err != nil {
			return err
		}
		return e.advance(nil)
	})
}

// save stores a step of a turn that goes on.
func (w *worker) save(change func(*record.Work)) error {
	return w.commit(func(e *threadTx, turn *record.Turn) error {
		change(&turn.Work)
		return e.saveTurn(turn)
	})
}

// commit records the unsaved call and changes the turn, together. It keeps trying while the store
// fails, since a model's answer has been paid for. If the turn is no longer this worker's, only the
// call is recorded, and it gives store.ErrStale.
func (w *worker) commit(change func(*threadTx, *record.Turn) error) error {
	var e *threadTx
	var stale bool
	err := w.persist(w.alive, func() error {
		applied := false
		err := w.store.Write(w.alive, func(tx store.Tx) error {
			return w.guard("storing my turn", func() (err error) { // a store may run this on a goroutine of its own
				e, stale, err = w.apply(tx, change)
				applied = err == nil
				return err
			})
		})
		if err != nil && applied && w.unsaved != nil {
			w.unsaved.doubtful = true
		}
		return err
	})
	if err != nil {
		return err
	}
	w.unsaved = nil
	if stale {
		return store.ErrStale
	}
	w.turn, w.thread = e.Turns[w.turn.N], e.Thread
	w.observe(e)
	return nil
}

func (w *worker) apply(tx store.Tx, change func(*threadTx, *record.Turn) error) (e *threadTx, stale bool, err error) {
	e, err = w.lockThread(tx, w.turn.Room, w.turn.Root)
	if errors.Is(err, store.ErrNotFound) {
		// The room is gone, and with it any receipt. An aside's goes as soon as its last commit lands.
		if w.unsaved == nil || w.unsaved.doubtful {
			return nil, true, nil
		}
		return nil, true, tx.AddSpend(w.unsaved.spend)
	}
	if err != nil {
		return nil, false, err
	}
	turn := &e.Turns[w.turn.N]
	stale = w.lost(*turn)
	if w.unsaved != nil {
		if landed, err := w.landed(tx, *turn); err != nil || landed {
			return e, stale, err
		}
		call := w.unsaved.Call
		e.forget(&call)
		if err := tx.AddCall(call); err != nil {
			return nil, false, err
		}
		if err := tx.AddSpend(w.unsaved.spend); err != nil {
			return nil, false, err
		}
		turn.Calls, turn.Funded = turn.Calls+1, false
		turn.Work.Model, turn.Work.Reasoned = call.Facts.Model, turn.Work.Reasoned || reasoningOf(call) != ""
		if err := e.keepPartial(*turn, w.unsaved.shown); err != nil {
			return nil, false, err
		}
	}
	if stale {
		return e, true, nil
	}
	return e, false, change(e, turn)
}

// landed reports whether the unsaved call is recorded already, by a commit that only seemed to fail.
// Such a commit has also changed the stored turn, unless that was lost before.
func (w *worker) landed(tx store.Tx, stored record.Turn) (bool, error) {
	call := w.unsaved.Call
	if !w.lost(stored) && stored.Calls == call.Number {
		return false, nil
	}
	calls, err := tx.Calls(call.Room, call.Root)
	return slices.ContainsFunc(calls, func(c store.Call) bool {
		return c.N == call.N && c.Epoch == call.Epoch && c.Number == call.Number
	}), err
}
