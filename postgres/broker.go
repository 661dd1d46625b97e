package postgres

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/slots"
	"crows.example/crows/internal/turn/wait"
)

// broker gets this server's tickets their slots, from the queue that all servers share. Its memory
// is the truth about its own tickets: each round makes the table agree, so a round that fails, a
// crash of PostgreSQL and being given up for dead are all mended by the next.
type broker struct {
	store *db
	wake  wait.Signal
	ended <-chan struct{}

	mu       sync.Mutex
	waiters  map[int64]*waiter // by the id of their ticket, until it is released
	arrivals int64
}

type waiter struct {
	ticket

	arrival int64
	place   int // as last told
	ready   chan struct{}
}

func newBroker(s *db, ended <-chan struct{}) *broker {
	return &broker{store: s, wake: wait.NewSignal(), ended: ended, waiters: map[int64]*waiter{}}
}

func (b *broker) reserve(ctx context.Context, asked slots.Ticket) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w := &waiter{ticket: ticket{Ticket: asked, id: rand.Int64(), server: b.store.id}, ready: make(chan struct{})}
	b.change(func() {
		b.arrivals++
		b.waiters[w.id], w.arrival = w, b.arrivals
	})
	release = func() { b.change(func() { delete(b.waiters, w.id) }) }
	select {
	case <-w.ready:
		return release, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-b.ended:
		err = sqlstore.ErrClosed
	}
	release()
	return nil, err
}

func (b *broker) change(fn func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	fn()
	b.wake.Raise()
}

// run holds a round whenever it is woken. While a ticket waits it also looks now and then, in case
// another server died after its round and before it could wake this one.
func (b *broker) run(ctx context.Context) {
	for limit := time.Duration(0); b.wake.Wait(ctx, limit); {
		q, err := b.round(ctx)
		if err != nil {
			limit = b.store.timing.beat / 10
		} else if limit = 0; b.tell(q) {
			limit = min(cmp.Or(q.wait, time.Hour), b.store.timing.beat)
		}
	}
}

func (b *broker) round(ctx context.Context) (q *queue, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*b.store.timing.lease)
	defer cancel()
	// BEGIN and COMMIT travel with the rest, so the lock is held for one round trip. After a failure
	// the pool closes the connection, as it does any that is left in a transaction.
	err = try(ctx, b.store.chores, func(t *tx) error {
		t.later(`BEGIN`)
		if q, err = lockQueue(t); err != nil {
			return err
		}
		q.reconcile(b.store.id, b.tickets())
		q.serve()
		if call := q.save(t, b.store.id); len(call) > 0 {
			b.store.notify(t, envelope{Call: call[:min(len(call), maxCalled)], CallAll: len(call) > maxCalled})
		}
		t.later(`COMMIT`)
		return t.Flush()
	})
	return q, err
}

// maxCalled is how many servers' ids fit a payload.
const maxCalled = maxPayload / 20

// tickets gives this server's tickets, oldest first.
func (b *broker) tickets() []ticket {
	b.mu.Lock()
	defer b.mu.Unlock()
	waiters := slices.SortedFunc(maps.Values(b.waiters), func(a, b *waiter) int { return cmp.Compare(a.arrival, b.arrival) })
	return words.Each(waiters, func(w *waiter) ticket { return w.ticket })
}

// tell gives waiters the outcome of a round, and reports whether any is left waiting.
func (b *broker) tell(q *queue) (waiting bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range q.tickets {
		switch w := b.waiters[t.id]; {
		case w == nil || w.granted:
		case t.granted:
			w.granted = true
			close(w.ready)
		default:
			waiting = true
			if w.Waiting != nil && w.place != t.place && (w.place == 0 || t.place <= slots.Near) {
				w.place = t.place
				w.Waiting(t.place)
			}
		}
	}
	return waiting
}
