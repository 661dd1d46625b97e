package crows

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// job is one worker's view of its turn. Only that worker touches it.
type job struct {
	scene

	turn  record.Turn
	clock clock
	poked <-chan struct{}
	// unsaved is a model call that the next commit records, with whatever came of it.
	unsaved *madeCall
}

// scene is what a turn works from, besides the nest's history.
type scene struct {
	thread *thread
	cast   cast
	pins   []record.Entry
}

func sceneOf(tx store.Tx, t *thread) (s scene, err error) {
	s.thread = t
	if s.cast, err = castOf(tx, t.room); err == nil {
		s.pins, err = tx.Pins(t.room)
	}
	return s, err
}

// madeCall is a model call on its way to the store.
type madeCall struct {
	record store.Call
	spend  store.Spend
	// doubtful is set once a Write that held it has failed at its very end, and so may have landed.
	doubtful bool
}

func (f *Flock) newJob(turn record.Turn, poked <-chan struct{}) *job {
	return &job{turn: turn, clock: clock{limit: f.limits.TurnTimeout}, poked: poked}
}

func (j *job) request() *record.Entry { return j.thread.entry(j.turn.Request) }

// crow gives a crow that has to think for this turn.
func (j *job) crow(name string) (Crow, error) {
	crow, ok := j.cast.crow(name)
	if !ok {
		return crow, goneStall(name)
	}
	return crow, nil
}

// lost reports whether the stored turn is no longer this worker's to answer.
func (j *job) lost(stored record.Turn) bool {
	return stored.State == record.Closed || stored.Epoch != j.turn.Epoch
}

// load reads the turn as it is now, or gives store.ErrStale. A worker's first load is free if
// the commit that opened its turn handed it the scene.
func (f *Flock) load(ctx context.Context, j *job) error {
	if handed, ok := j.turn.Scene.(scene); ok {
		j.scene, j.turn.Scene = handed, nil
		return nil
	}
	err := f.store.Read(ctx, func(tx store.Tx) error {
		s, err := tx.Snapshot(j.turn.Room, j.turn.Root)
		if err != nil {
			return err
		}
		if j.lost(s.Turns[j.turn.N]) {
			return store.ErrStale
		}
		j.turn, j.scene = s.Turns[j.turn.N], scene{&thread{s.Room, s.Entries, s.Turns}, cast{s.Room, s.Crows}, s.Pins}
		return nil
	})
	if errors.Is(err, store.ErrNotFound) {
		return store.ErrStale
	}
	return err
}

// settle ends the turn in its one message.
func (f *Flock) settle(j *job, entry record.Entry) error {
	return f.commit(j, func(e *edit, turn *record.Turn) error { return e.answer(turn.N, entry) })
}

// save stores a step of a turn that goes on.
func (f *Flock) save(j *job, change func(*record.Work)) error {
	return f.commit(j, func(e *edit, turn *record.Turn) error {
		change(&turn.Work)
		turn.Parked = awaitsApproval(turn.Work)
		e.fund(turn)
		return e.tx.SaveTurn(*turn)
	})
}

// commit records the unsaved call and changes the turn, together. It keeps trying while the store
// fails, since a model's answer has been paid for. If the turn is no longer this worker's, only the
// call is recorded, and it gives store.ErrStale.
func (f *Flock) commit(j *job, change func(*edit, *record.Turn) error) error {
	var e *edit
	var stale bool
	err := f.persist(f.alive, func() error {
		applied := false
		err := f.store.Write(f.alive, func(tx store.Tx) (err error) {
			e, stale, err = f.apply(tx, j, change)
			applied = err == nil
			return err
		})
		if err != nil && applied && j.unsaved != nil {
			j.unsaved.doubtful = true
		}
		return err
	})
	if err != nil {
		return err
	}
	if j.unsaved = nil; stale {
		return store.ErrStale
	}
	j.turn, j.thread = e.turns[j.turn.N], e.thread
	f.observe(e)
	return nil
}

func (f *Flock) apply(tx store.Tx, j *job, change func(*edit, *record.Turn) error) (e *edit, stale bool, err error) {
	e, err = f.editThread(tx, j.turn.Room, j.turn.Root)
	if errors.Is(err, store.ErrNotFound) {
		// The room is gone, and with it any receipt. An aside's goes as soon as its last commit lands.
		if j.unsaved == nil || j.unsaved.doubtful {
			return nil, true, nil
		}
		return nil, true, tx.AddSpend(j.unsaved.spend)
	}
	if err != nil {
		return nil, false, err
	}
	turn := &e.turns[j.turn.N]
	stale = j.lost(*turn)
	if j.unsaved != nil {
		if landed, err := j.landed(tx, *turn); err != nil || landed {
			return e, stale, err
		}
		if err := cmp.Or(tx.AddCall(j.unsaved.record), tx.AddSpend(j.unsaved.spend)); err != nil {
			return nil, false, err
		}
		turn.Calls, turn.Funded = turn.Calls+1, false
	}
	if stale {
		return e, true, nil
	}
	return e, false, change(e, turn)
}

// landed reports whether the unsaved call is recorded already, by a commit that only seemed to fail.
// Such a commit has also changed the stored turn, unless that was lost before.
func (j *job) landed(tx store.Tx, stored record.Turn) (bool, error) {
	record := j.unsaved.record
	if !j.lost(stored) && stored.Calls == record.Number {
		return false, nil
	}
	calls, err := tx.Calls(record.Room, record.Root)
	return slices.ContainsFunc(calls, func(c store.Call) bool {
		return c.N == record.N && c.Epoch == record.Epoch && c.Number == record.Number
	}), err
}
