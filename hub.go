package crows

import (
	"strings"
	"sync"

	"crows.example/crows/internal/store"
)

// maxLag is how many notices a subscriber may have waiting before it is dropped.
const maxLag = 8192

// hub hands the store's notices to this process's subscribers and waiters. It never blocks on them.
type hub struct {
	mu      sync.Mutex
	inboxes map[int64]set[*inbox]
	waiters map[threadKey]set[*waiter]
	live    map[string]*liveTurn // by turn, so that a new subscriber can be told where each stands
}

type threadKey struct{ room, root int64 }

type set[T comparable] map[T]struct{}

// liveTurn is the last word on a turn that is running.
type liveTurn struct {
	status TurnStatus
	text   strings.Builder
}

// inbox is one subscriber's queue. The hub's lock guards it.
type inbox struct {
	notices []*store.Notice
	dropped bool
	ready   chan struct{}
}

func (h *hub) hear(n store.Notice) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.track(n)
	switch n.Topic {
	case store.Settled:
		settled, _ := n.Thread.(*thread)
		for waiter := range h.waiters[threadKey{n.Room, n.Root}] {
			offer(waiter.stirred, settled)
		}
	case store.Poked:
	case store.Access, store.Missed:
		for key, waiters := range h.waiters {
			for waiter := range waiters {
				if n.Room == 0 || n.Room == key.room {
					offer(waiter.stirred, nil)
				}
			}
		}
		for room := range h.inboxes {
			if n.Room == 0 || n.Room == room {
				h.deliver(room, &n)
			}
		}
	default:
		h.deliver(n.Room, &n)
	}
}

func (h *hub) deliver(room int64, n *store.Notice) {
	for box := range h.inboxes[room] {
		if box.dropped = box.dropped || len(box.notices) >= maxLag; box.dropped {
			box.notices = nil
		} else {
			box.notices = append(box.notices, n)
		}
		offer(box.ready, struct{}{})
	}
}

func (h *hub) track(n store.Notice) {
	switch {
	case n.Topic == store.Missed:
		clear(h.live)
	case n.Status != nil && (n.Status.State == TurnDone || n.Status.State == TurnHeld):
		delete(h.live, n.Status.ID)
	case n.Status != nil:
		if h.live == nil {
			h.live = map[string]*liveTurn{}
		}
		h.live[n.Status.ID] = &liveTurn{status: *n.Status}
	case n.Delta != nil && h.live[n.Delta.Turn] != nil:
		text := &h.live[n.Delta.Turn].text
		if n.Delta.Reset {
			text.Reset()
		}
		text.WriteString(n.Delta.Text)
	}
}

// waiter is someone who waits for a thread.
type waiter struct {
	threadKey

	// stirred gets the thread when this process settles it, and nil whenever it is worth reading again.
	stirred chan *thread
	leave   func()
}

func (h *hub) await(key threadKey) *waiter {
	w := &waiter{threadKey: key, stirred: make(chan *thread, 1)}
	w.leave = join(&h.mu, &h.waiters, key, w)
	return w
}

// stop may be called on a nil waiter, and more than once.
func (w *waiter) stop() {
	if w != nil {
		w.leave()
	}
}

// subscribe opens an inbox on a room.
func (h *hub) subscribe(room int64) (box *inbox, stop func()) {
	box = &inbox{ready: make(chan struct{}, 1)}
	return box, join(&h.mu, &h.inboxes, room, box)
}

// prime starts an inbox with where these open turns stand now. What it has heard of them so far is
// part of that, and is dropped.
func (h *hub) prime(box *inbox, first store.Notice, turns []store.Turn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	notices := []*store.Notice{&first}
	told := set[string]{}
	for _, turn := range turns {
		state := TurnQueued
		if turn.State == store.Held {
			state = TurnHeld
		}
		n := progress(turn, state)
		notices = append(notices, &n)
		if live := h.live[n.Status.ID]; live != nil {
			s := live.status
			n.Status, told[s.ID] = &s, struct{}{}
			if live.text.Len() > 0 {
				notices = append(notices, &store.Notice{Topic: store.Streamed, Delta: &Delta{
					Turn: s.ID, Crow: s.Crow, Thread: s.Thread, RefersTo: s.RefersTo, Text: live.text.String(), Reset: true,
				}})
			}
		}
	}
	for _, n := range box.notices {
		if _, old := told[turnOf(n)]; !old {
			notices = append(notices, n)
		}
	}
	box.notices = notices
}

func turnOf(n *store.Notice) string {
	switch {
	case n.Status != nil:
		return n.Status.ID
	case n.Delta != nil:
		return n.Delta.Turn
	default:
		return ""
	}
}

// take empties an inbox.
func (h *hub) take(box *inbox) (notices []*store.Notice, dropped bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	notices, box.notices = box.notices, nil
	return notices, box.dropped
}

// join adds a member to one of a map's sets, and gives the way to take it out again.
func join[K, M comparable](mu *sync.Mutex, sets *map[K]set[M], key K, member M) (leave func()) {
	mu.Lock()
	defer mu.Unlock()
	if *sets == nil {
		*sets = map[K]set[M]{}
	}
	if (*sets)[key] == nil {
		(*sets)[key] = set[M]{}
	}
	(*sets)[key][member] = struct{}{}
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if delete((*sets)[key], member); len((*sets)[key]) == 0 {
			delete(*sets, key)
		}
	}
}
