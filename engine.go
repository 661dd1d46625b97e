package crows

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/jobs"
	"crows.example/crows/internal/turn/wait"
)

// engine runs this process's turns, one worker for each, and its background work. Only the store
// and Close reach it, so nothing that a view does can touch a worker.
type engine struct {
	*core

	door *Flock // the owner's view, for its ask
	jobs *jobs.Runner

	mu      sync.Mutex
	running map[record.TurnKey]*worker
	ended   bool
	group   sync.WaitGroup
}

func newEngine(door *Flock) *engine {
	en := &engine{core: door.core, door: door, running: map[record.TurnKey]*worker{}}
	en.jobs = jobs.New(en.alive, en.store, en.log, en.jobKinds())
	return en
}

// start takes up the store's open turns, and from then on each that a commit opens.
func (en *engine) start() error {
	if err := en.door.sweepAsides(abandonedAfter); err != nil {
		return err
	}
	if err := en.embedAll(); err != nil {
		return err
	}
	return en.store.Start(en.alive, store.Host{
		Alone:   func() error { return en.door.sweepAsides(0) },
		Take:    en.triggerResponse,
		Runs:    en.jobs.Runs,
		TakeJob: en.jobs.Take,
		Hear: func(n store.News) {
			en.hub.Hear(n)
			if n.Subject == store.Logged && n.Message != nil {
				en.embedSoon(n.Room)
			}
			if n.Subject == store.Poked || n.Subject == store.Missed {
				en.poke(n)
			}
		},
	})
}

// wait takes no more turns, and returns when the last worker has ended, and then the last job.
func (en *engine) wait() {
	en.mu.Lock()
	en.ended = true
	en.mu.Unlock()
	en.group.Wait()
	en.jobs.Close()
}

// triggerResponse starts a worker on an open turn. The store calls it after the commit that opened
// the turn, and at a start for every turn that was left open.
func (en *engine) triggerResponse(turn record.Turn) {
	en.mu.Lock()
	defer en.mu.Unlock()
	old := en.running[turn.TurnKey]
	if en.ended || old != nil && old.epoch >= turn.Epoch {
		return
	}
	if old != nil {
		old.stop(store.ErrStale)
	}
	ctx, stop := context.WithCancelCause(en.alive)
	w := en.newWorker(turn, stop)
	en.running[turn.TurnKey] = w
	en.group.Go(func() {
		defer stop(nil)
		if before := en.plugs.BeforeTurn; before != nil {
			before()
		}
		w.run(ctx)
		en.mu.Lock()
		defer en.mu.Unlock()
		if en.running[turn.TurnKey] == w {
			delete(en.running, turn.TurnKey)
		}
	})
}

// poke stops the workers whose turns were closed or taken over, and wakes the others.
func (en *engine) poke(n store.News) {
	en.mu.Lock()
	defer en.mu.Unlock()
	for key, w := range en.running {
		if en.ended || n.Room != 0 && n.Room != key.Room || n.Root != 0 && n.Root != key.Root {
			continue
		}
		en.group.Go(func() {
			err := en.persist(en.open, func() error {
				turn, err := en.storedTurn(en.open, key)
				if errors.Is(err, store.ErrNotFound) || err == nil && w.lost(turn) {
					return store.ErrStale
				}
				return err
			})
			if errors.Is(err, store.ErrStale) {
				w.stop(err)
			}
			w.poked.Raise()
		})
	}
}

func (en *engine) storedTurn(ctx context.Context, key record.TurnKey) (turn record.Turn, err error) {
	err = en.store.Read(ctx, func(tx store.Tx) error {
		turns, err := tx.Turns(key.Room, key.Root)
		if err != nil {
			return err
		}
		if key.N >= len(turns) {
			return store.ErrNotFound
		}
		turn = turns[key.N]
		return nil
	})
	return turn, err
}

const (
	firstStoreWait = 50 * time.Millisecond
	longestWait    = 2 * time.Second
)

// persist repeats fn while the store fails. It gives up when the turn is stale, fn has
// panicked, the flock closes or ctx ends.
func (en *engine) persist(ctx context.Context, fn func() error) error {
	for failures := 0; ; failures++ {
		err := fn()
		_, panicked := errors.AsType[crashed](err)
		switch {
		case err == nil, panicked, errors.Is(err, store.ErrStale), errors.Is(err, errClosing):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case failures == 0:
			en.log.Warn("a turn is waiting for the store, and goes on once it works again", "error", err)
		}
		if err := wait.For(ctx, backoff(firstStoreWait, longestWait, failures)); err != nil {
			return err
		}
	}
}

// backoff doubles with each failure, less up to a quarter so that turns do not come back together.
func backoff(first, longest time.Duration, failures int) time.Duration {
	d := min(first<<min(failures, 16), longest)
	return d - rand.N(d/4)
}
