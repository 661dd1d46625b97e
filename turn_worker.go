package crows

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

// worker is the goroutine that is on one turn.
type worker struct {
	*engine

	// The engine uses these from other goroutines.
	epoch int64
	stop  context.CancelCauseFunc
	poked wait.Signal

	// The turn and what it works from, as last read.
	turn    record.Turn
	thread  record.Thread
	cast    record.Cast
	pins    []record.Entry
	stocked bool // its nest has documents

	stale bool // something has been waited for since

	clock clock
	// unsaved is a model call that the next commit records, with whatever came of it.
	unsaved *unsavedCall
}

func (en *engine) newWorker(turn record.Turn, stop context.CancelCauseFunc) *worker {
	return &worker{engine: en, epoch: turn.Epoch, stop: stop, poked: wait.NewSignal(), turn: turn, clock: clock{limit: en.limits().TurnTimeout}}
}

// run sees the turn through. A failing store only delays it.
func (w *worker) run(ctx context.Context) {
	err := w.persist(ctx, func() error { return w.respond(ctx) })
	if w.unsaved != nil && !w.unsaved.doubtful { // closing has cut its call off, which a later worker makes again
		if err := w.charge(w.unsaved.spend); err != nil {
			w.log.Warn("a call that was hung up stays reserved until midnight", "error", err)
		}
	}
	if !errors.Is(err, store.ErrStale) {
		return
	}
	// Watchers may have heard from this worker after they heard that the turn was closed.
	if turn, err := w.storedTurn(w.alive, w.turn.TurnKey); errors.Is(err, store.ErrNotFound) || err == nil && turn.State == record.Closed {
		w.turn.Answer = turn.Answer
		w.report(TurnDone, "")
	}
}

// report tells watchers what the turn is doing.
func (w *worker) report(state Activity, detail string) {
	n := store.ProgressOf(w.named(), state)
	n.Status.Detail = detail
	w.store.Broadcast(n)
}

func (w *worker) request() *record.Entry { return w.thread.Entry(w.turn.Request) }

// named gives the turn under its crow's present name.
func (w *worker) named() record.Turn {
	if w.cast.Room == nil { // it was lost before it was read
		return w.turn
	}
	return w.cast.Room.Renames.Turn(w.turn)
}

// ownCrow gives the crow that owes the turn, on the model that was chosen for it.
func (w *worker) ownCrow() (Crow, error) {
	crow, err := w.crow(w.named().Crow)
	return w.turn.Work.Choice.For(crow), err
}

// crow gives a crow that has to think for this turn.
func (w *worker) crow(name string) (Crow, error) {
	crow, ok := w.cast.Crow(name)
	if !ok {
		return crow, goneStall(name)
	}
	return crow, nil
}

// lost reports whether the stored turn is no longer this worker's to answer.
func (w *worker) lost(stored record.Turn) bool {
	return stored.State == record.Closed || stored.Epoch != w.epoch
}

// load reads the turn as it is now, or gives store.ErrStale. A thread that came with the turn serves
// once, since reading it is a third of a step's cost in a long workflow.
func (w *worker) load(ctx context.Context) error {
	var s store.Snapshot
	known := w.turn.Thread
	w.turn.Thread = nil
	err := w.store.Read(ctx, func(tx store.Tx) (err error) {
		if s, err = tx.Snapshot(w.turn.Room, w.turn.Root, known); err != nil {
			return err
		}
		// The room is read before the crows, and a rename may fall between the two.
		if _, found := (record.Cast{Room: s.Room, Crows: s.Crows}).Crow(s.Room.Renames.Turn(w.turn).Crow); !found {
			s, err = tx.Snapshot(w.turn.Room, w.turn.Root, nil)
		}
		return err
	})
	if errors.Is(err, store.ErrNotFound) || err == nil && w.lost(s.Turns[w.turn.N]) {
		return store.ErrStale
	}
	if err == nil {
		w.turn, w.thread, w.cast, w.pins = s.Turns[w.turn.N], s.Thread, record.Cast{Room: s.Room, Crows: s.Crows}, s.Pins
		w.stocked, w.stale = s.Stocked, false
	}
	return err
}
