// Package slots is the queue in front of the flock's door: nests take free slots in rotation, and
// so do the people within a nest.
package slots

import (
	"context"
	"sync"
	"time"
)

// Near is how many places at the front of a queue hear of every step forward. Telling everyone
// would make each slot cost as much as the queue is long.
const Near = 10

// Queue hands out the slots of one process. Its zero value is ready, and it is safe for
// concurrent use.
type Queue struct {
	mu    sync.Mutex
	line  line
	load  Load
	alarm *time.Timer // set while someone waits for spacing alone
}

// Reserve waits for a slot. The caller calls release exactly once.
func (q *Queue) Reserve(ctx context.Context, ticket Ticket) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w := &waiter{Ticket: ticket, granted: make(chan struct{})}
	q.change(func() {
		q.line.join(w)
		if q.grant(); w.at != nil {
			w.tell(q.line.placeOfNewest(w))
		}
	})
	leave := func() {
		q.change(func() {
			if w.at != nil {
				q.line.leave(w, false)
			} else {
				q.load.Add(w.Provider, -1)
			}
			q.grant()
		})
	}
	select {
	case <-w.granted:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// change runs fn under the lock, and then tells those near the front where they stand.
func (q *Queue) change(fn func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	fn()
	for i, w := range q.line.front(Near) {
		w.tell(i + 1)
	}
}

// grant serves everyone who can be served now.
func (q *Queue) grant() {
	if q.alarm != nil {
		q.alarm.Stop()
		q.alarm = nil
	}
	if wait := serve(&q.line, &q.load, time.Now(), func(w *waiter) { close(w.granted) }); wait > 0 {
		q.alarm = time.AfterFunc(wait, func() { q.change(q.grant) })
	}
}

func (w *waiter) tell(place int) {
	if w.Waiting != nil && w.place != place {
		w.place = place
		w.Waiting(place)
	}
}

// Ticket asks for one slot, and carries the limits to grant it under. A ticket that its provider
// cannot serve yet holds no slot and delays no ticket of another provider.
type Ticket struct {
	Room     int64
	Person   string // who posted the thread
	Provider string

	Slots         int           // calls in flight in all
	ProviderSlots int           // calls in flight at this provider; 0: no limit
	Spacing       time.Duration // between two starts at this provider

	// Waiting, if set, gets the ticket's place in the queue, from 1: always at least once if it
	// has to wait, never if it does not, and again as it nears the front. It must not block or
	// call the queue, and is not called once the wait is over.
	Waiting func(place int)
}
