// Package worker is what the goroutine on a turn does: it reads the turn, calls the model until there is
// a good reply, runs tools, and commits. The root package starts workers and says how a relay and a
// plain request are answered.
package worker

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/wait"
)

// Worker is the goroutine that is on one turn.
type Worker struct {
	*Shared

	// Other goroutines may use these two.
	Epoch int64
	Poked wait.Signal

	// The turn and what it works from, as last read.
	Turn         record.Turn
	Thread       record.Thread
	Cast         record.Cast
	pins         []record.Entry
	hasDocuments bool

	outdated bool // something has been waited for since they were read

	inBatch bool // its calls fold some of a step's inputs, and owe nothing else

	clock call.Clock
	// unsaved is a model call that the next commit records, with whatever came of it.
	unsaved *unsavedCall
}

// New gives a worker for an open turn.
func New(shared *Shared, turn record.Turn) *Worker {
	return &Worker{Shared: shared, Epoch: turn.Epoch, Poked: wait.NewSignal(), Turn: turn, clock: call.Clock{Limit: shared.Settings().Limits.TurnTimeout}}
}

// Run sees the turn through, by respond. A failing store only delays it.
func (w *Worker) Run(ctx context.Context, respond func(context.Context) error) {
	err := w.Persist(ctx, func() error { return w.attempt(ctx, respond) })
	if w.unsaved != nil && !w.unsaved.doubtful { // closing has cut its call off, which a later worker makes again
		if err := w.Budget.Charge(w.unsaved.spend); err != nil {
			w.Log.Warn("a call that was hung up stays reserved until midnight", "error", err)
		}
	}
	if !errors.Is(err, store.ErrStale) {
		return
	}
	// Watchers may have heard from this worker after they heard that the turn was closed.
	if turn, err := w.StoredTurn(w.Alive, w.Turn.TurnKey); errors.Is(err, store.ErrNotFound) || err == nil && turn.State == record.Closed {
		w.Turn.Answer = turn.Answer
		w.report(record.TurnDone, "")
	}
}

// attempt takes the turn from wherever it stands to its one message. After any error but
// store.ErrStale the turn is still open.
func (w *Worker) attempt(ctx context.Context, respond func(context.Context) error) error {
	if w.Open.Err() != nil {
		return refusal.ErrClosing
	}
	if err := w.Load(ctx); err != nil {
		return err
	}
	err := call.Guard(w.Log, "my turn", func() error { return respond(ctx) })
	if s, ok := errors.AsType[*stall.Error](err); ok {
		return w.settleStall(w.withOffer(ctx, s))
	}
	if r, ok := errors.AsType[*call.Rehearsal](err); ok {
		return w.Settle(r.Entry())
	}
	return err
}

// report tells watchers what the turn is doing.
func (w *Worker) report(state record.Activity, detail string) {
	n := store.ProgressOf(w.Named(), state)
	n.Status.Detail = detail
	w.Store.Broadcast(n)
}

// Request gives the message that the turn answers.
func (w *Worker) Request() *record.Entry { return w.Thread.Entry(w.Turn.Request) }

// Named gives the turn under its crow's present name.
func (w *Worker) Named() record.Turn {
	if w.Cast.Room == nil { // it was lost before it was read
		return w.Turn
	}
	return w.Cast.Room.Renames.Turn(w.Turn)
}

// OwnCrow gives the crow that owes the turn, on the model that was chosen for it.
func (w *Worker) OwnCrow() (record.Crow, error) {
	crow, err := w.crow(w.Named().Crow)
	return w.Turn.Work.Choice.For(crow), err
}

// crow gives a crow that has to think for this turn.
func (w *Worker) crow(name string) (record.Crow, error) {
	crow, ok := w.Cast.Crow(name)
	if !ok {
		return crow, stall.CrowGone(name)
	}
	return crow, nil
}

// Lost reports whether the stored turn is no longer this worker's to answer.
func (w *Worker) Lost(stored record.Turn) bool {
	return stored.State == record.Closed || stored.Epoch != w.Epoch
}

// Load reads the turn as it is now, or gives store.ErrStale.
func (w *Worker) Load(ctx context.Context) error {
	var s store.Snapshot
	err := w.Store.Read(ctx, func(tx store.Tx) (err error) {
		if s, err = tx.Snapshot(w.Turn); err != nil {
			return err
		}
		// The room is read before the crows, and a rename may fall between the two.
		if _, found := (record.Cast{Room: s.Room, Crows: s.Crows}).Crow(s.Room.Renames.Turn(w.Turn).Crow); !found {
			s, err = tx.Snapshot(w.Turn)
		}
		return err
	})
	if errors.Is(err, store.ErrNotFound) || err == nil && w.Lost(*s.Turn(w.Turn.N)) {
		return store.ErrStale
	}
	if err == nil {
		w.Turn, w.Thread, w.Cast, w.pins = *s.Turn(w.Turn.N), s.Thread, record.Cast{Room: s.Room, Crows: s.Crows, About: s.About}, s.Pins
		w.hasDocuments, w.outdated = s.HasDocuments, false
	}
	return err
}
