package crows

import (
	"strings"
	"sync"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// hub hands the store's notices to this process's subscribers and waiters. It never blocks on them.
type hub struct {
	mu        sync.Mutex
	audiences map[int64]*audience // by room
	waiters   map[threadKey]set[*waiter]
	live      map[string]*liveTurn // by turn, so that a new subscriber can be told where each stands
}

func newHub() *hub {
	return &hub{audiences: map[int64]*audience{}, waiters: map[threadKey]set[*waiter]{}, live: map[string]*liveTurn{}}
}

type threadKey struct{ room, root int64 }

type set[T comparable] map[T]struct{}

// liveTurn is the last word on a turn that is running.
type liveTurn struct {
	status TurnStatus
	text   strings.Builder
}

func (h *hub) hear(n store.News) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.track(n)
	switch n.Subject {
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
		for room, audience := range h.audiences {
			if n.Room == 0 || n.Room == room {
				audience.tell(&n)
			}
		}
	default:
		h.audiences[n.Room].tell(&n)
	}
}

func (h *hub) track(n store.News) {
	switch {
	case n.Subject == store.Missed:
		clear(h.live)
	case n.Status != nil && (n.Status.State == TurnDone || n.Status.State == TurnHeld):
		delete(h.live, n.Status.ID)
	case n.Status != nil:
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
}

func (h *hub) await(key threadKey) *waiter {
	w := &waiter{threadKey: key, stirred: make(chan *thread, 1)}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiters[key] == nil {
		h.waiters[key] = set[*waiter]{}
	}
	h.waiters[key][w] = struct{}{}
	return w
}

// dismiss ends a wait. It takes nil, and a waiter that it has dismissed before.
func (h *hub) dismiss(w *waiter) {
	if w == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.waiters[w.threadKey], w); len(h.waiters[w.threadKey]) == 0 {
		delete(h.waiters, w.threadKey)
	}
}

// subscribe opens an inbox on a room.
func (h *hub) subscribe(room int64) *inbox {
	box := &inbox{ready: make(chan struct{}, 1)}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.audiences[room] == nil {
		h.audiences[room] = &audience{inboxes: set[*inbox]{}}
	}
	h.audiences[room].inboxes[box] = struct{}{}
	return box
}

func (h *hub) unsubscribe(room int64, box *inbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	box.oldest, box.lag = nil, 0 // or it would keep all that the room hears from now on
	if a := h.audiences[room]; a != nil {
		if delete(a.inboxes, box); len(a.inboxes) == 0 {
			delete(h.audiences, room)
		}
	}
}

// prime gives a new subscriber's first notices: where these open turns stand now, and then what its
// inbox holds. What that has heard of them so far is part of where they stand, and is dropped.
func (h *hub) prime(box *inbox, first store.News, turns []record.Turn) []*store.News {
	h.mu.Lock()
	defer h.mu.Unlock()
	notices := []*store.News{&first}
	told := set[string]{}
	for _, turn := range turns {
		state := TurnQueued
		if turn.State == record.Held {
			state = TurnHeld
		}
		n := progress(turn, state)
		notices = append(notices, &n)
		if live := h.live[n.Status.ID]; live != nil {
			s := live.status
			n.Status, told[s.ID] = &s, struct{}{}
			if live.text.Len() > 0 {
				notices = append(notices, &store.News{Subject: store.Streamed, Delta: &Delta{
					Turn: s.ID, Crow: s.Crow, Thread: s.Thread, RefersTo: s.RefersTo, Text: live.text.String(), Reset: true,
				}})
			}
		}
	}
	for _, n := range box.take(maxLag) {
		if _, old := told[turnOf(n)]; !old {
			notices = append(notices, n)
		}
	}
	return notices
}

func turnOf(n *store.News) string {
	switch {
	case n.Status != nil:
		return n.Status.ID
	case n.Delta != nil:
		return n.Delta.Turn
	default:
		return ""
	}
}

// take gives an inbox's next few notices.
func (h *hub) take(box *inbox) (notices []*store.News, dropped bool) {
	const few = 64
	h.mu.Lock()
	defer h.mu.Unlock()
	return box.take(few), box.dropped
}
