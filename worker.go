package crows

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/wait"
)

// workers are the goroutines of this process that are on a turn: one for each, mostly waiting.
type workers struct {
	mu      sync.Mutex
	running map[record.TurnKey]*worker
	ended   bool
	group   sync.WaitGroup
	rested  chan func() // goroutines that have finished a turn listen here for the next
}

// rest is how long a goroutine waits for another turn. Its stack has grown to what a turn needs,
// and growing a new one takes a twentieth of a relay.
const rest = time.Second

// start runs fn on a resting goroutine, or on a new one. None rests once open has ended.
func (w *workers) start(open context.Context, fn func()) {
	select {
	case w.rested <- fn:
	default:
		w.group.Go(func() {
			for {
				fn()
				select {
				case fn = <-w.rested:
				case <-time.After(rest):
					return
				case <-open.Done():
					return
				}
			}
		})
	}
}

// worker is what others may touch of a goroutine that is on a turn.
type worker struct {
	epoch int64
	stop  context.CancelCauseFunc
	poked chan struct{}
}

// wait takes no more workers, and returns when the last has ended.
func (w *workers) wait() {
	w.mu.Lock()
	w.ended = true
	w.mu.Unlock()
	w.group.Wait()
}

// triggerResponse starts a worker on an open turn. The store calls it after the commit that opened
// the turn, and at a start for every turn that was left open.
func (f *Flock) triggerResponse(turn record.Turn) {
	w := &f.workers
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.running[turn.TurnKey]
	if w.ended || old != nil && old.epoch >= turn.Epoch {
		return
	}
	if old != nil {
		old.stop(store.ErrStale)
	}
	if w.running == nil {
		w.running, w.rested = map[record.TurnKey]*worker{}, make(chan func())
	}
	ctx, stop := context.WithCancelCause(f.alive)
	self := &worker{epoch: turn.Epoch, stop: stop, poked: make(chan struct{}, 1)}
	w.running[turn.TurnKey] = self
	w.start(f.open, func() {
		defer stop(nil)
		f.work(ctx, f.newJob(turn, self.poked))
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.running[turn.TurnKey] == self {
			delete(w.running, turn.TurnKey)
		}
	})
}

// work sees a turn through. A failing store only delays it.
func (f *Flock) work(ctx context.Context, j *job) {
	err := f.persist(ctx, func() error { return f.respond(ctx, j) })
	if !errors.Is(err, store.ErrStale) {
		return
	}
	// Watchers may have heard from this worker after they heard that the turn was closed.
	if turn, err := f.storedTurn(f.alive, j.turn.TurnKey); errors.Is(err, store.ErrNotFound) || err == nil && turn.State == record.Closed {
		j.turn.Answer = turn.Answer
		f.store.Broadcast(progress(j.turn, TurnDone))
	}
}

// pokeWorkers stops the workers whose turns were closed or taken over, and wakes the others.
func (f *Flock) pokeWorkers(n store.News) {
	w := &f.workers
	w.mu.Lock()
	defer w.mu.Unlock()
	for key, worker := range w.running {
		if w.ended || n.Room != 0 && n.Room != key.Room || n.Root != 0 && n.Root != key.Root {
			continue
		}
		w.group.Go(func() {
			err := f.persist(f.open, func() error {
				turn, err := f.storedTurn(f.open, key)
				if errors.Is(err, store.ErrNotFound) || err == nil && (turn.State == record.Closed || turn.Epoch != worker.epoch) {
					return store.ErrStale
				}
				return err
			})
			if errors.Is(err, store.ErrStale) {
				worker.stop(err)
			}
			offer(worker.poked, struct{}{})
		})
	}
}

func (f *Flock) storedTurn(ctx context.Context, key record.TurnKey) (turn record.Turn, err error) {
	err = f.store.Read(ctx, func(tx store.Tx) error {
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

// offer wakes whoever waits on a channel of size one, now or next.
func offer[T any](c chan T, value T) {
	select {
	case c <- value:
	default:
	}
}

const (
	firstStoreWait = 50 * time.Millisecond
	longestWait    = 2 * time.Second
)

// persist repeats fn while the store fails. It gives up when the turn is stale, the flock closes
// or ctx ends.
func (f *Flock) persist(ctx context.Context, fn func() error) error {
	for failures := 0; ; failures++ {
		err := fn()
		switch {
		case err == nil, errors.Is(err, store.ErrStale), errors.Is(err, errClosing):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case failures == 0:
			f.log.Warn("a turn is waiting for the store, and goes on once it works again", "error", err)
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
