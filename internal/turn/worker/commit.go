package worker

import (
	"errors"
	"slices"

	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/call"
)

// unsavedCall is a model call on its way to the store.
type unsavedCall struct {
	store.Call

	spend store.Spend
	shown string // to watchers, of its reply
	// doubtful is set once a Write that held it has failed at its very end, and so may have landed.
	doubtful bool
}

// Settle ends the turn in its one message.
func (w *Worker) Settle(entry record.Entry, files ...record.File) error {
	return w.commit(func(e *thread.Tx, turn *record.Turn) error {
		return e.Answer(turn.N, w.renamed(e, entry), files...)
	})
}

// renamed brings a message up to date, since a relay or a plan names crows as the worker knew them.
func (w *Worker) renamed(e *thread.Tx, entry record.Entry) record.Entry {
	return *e.Room.Renames[len(w.Cast.Room.Renames):].Entry(&entry)
}

// settleStall ends the turn in a stall. If working out what that opens panics, it opens nothing.
func (w *Worker) settleStall(s *stall.Error) error {
	err := w.Settle(s.Entry())
	if _, ok := errors.AsType[call.Crashed](err); !ok {
		return err
	}
	return w.commit(func(e *thread.Tx, turn *record.Turn) error {
		if err := e.End(turn.N, s.Entry()); err != nil {
			return err
		}
		return e.Advance(nil)
	})
}

// save stores a step of a turn that goes on.
func (w *Worker) save(change func(*record.Work)) error {
	return w.commit(func(e *thread.Tx, turn *record.Turn) error {
		change(&turn.Work)
		return e.SaveTurn(turn)
	})
}

// commit records the unsaved call and changes the turn, together. It keeps trying while the store
// fails, since a model's answer has been paid for. If the turn is no longer this worker's, only the
// call is recorded, and it gives store.ErrStale.
func (w *Worker) commit(change func(*thread.Tx, *record.Turn) error) error {
	var e *thread.Tx
	var stale bool
	err := w.Persist(w.Alive, func() error {
		applied := false
		err := w.Store.Write(w.Alive, func(tx store.Tx) error {
			return call.Guard(w.Log, "storing my turn", func() (err error) { // a store may run this on a goroutine of its own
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
	w.Turn, w.Thread = *e.Turn(w.Turn.N), e.Thread
	return nil
}

func (w *Worker) apply(tx store.Tx, change func(*thread.Tx, *record.Turn) error) (e *thread.Tx, stale bool, err error) {
	e, err = w.Threads.LockFor(tx, w.Turn)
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
	turn := e.Turn(w.Turn.N)
	stale = w.Lost(*turn)
	if w.unsaved != nil {
		if landed, err := w.landed(tx, *turn); err != nil || landed {
			return e, stale, err
		}
		made := w.unsaved.Call
		if stale && made.Facts.Error == "" { // or a trace would give it the flaws and the tools of the call that took its place
			made.Facts.Error = "the reply was not used: its turn had ended, or another server had taken it over"
		}
		e.Forget(&made)
		if err := tx.AddCall(made); err != nil {
			return nil, false, err
		}
		if err := tx.AddSpend(w.unsaved.spend); err != nil {
			return nil, false, err
		}
		turn.Calls, turn.Funded = turn.Calls+1, false
		turn.Work.Model, turn.Work.Reasoned = made.Facts.Model, turn.Work.Reasoned || thread.ReasoningOf(made) != ""
		if err := e.KeepPartial(*turn, w.unsaved.shown); err != nil {
			return nil, false, err
		}
	}
	if stale {
		return e, true, nil
	}
	return e, false, change(e, turn)
}

// landed reports whether a commit that seemed to fail has stored the unsaved call after all. If the turn is still
// this worker's and its count of calls is unchanged, it has not.
func (w *Worker) landed(tx store.Tx, stored record.Turn) (bool, error) {
	made := w.unsaved.Call
	if !w.Lost(stored) && stored.Calls == made.Number {
		return false, nil
	}
	calls, err := tx.Calls(made.Room, made.Root)
	return slices.ContainsFunc(calls, func(c store.Call) bool {
		return c.N == made.N && c.Epoch == made.Epoch && c.Number == made.Number
	}), err
}
