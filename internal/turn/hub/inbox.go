package hub

import (
	"sync/atomic"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

// maxLag is how much news a subscriber may have waiting before it is dropped.
const maxLag = 8192

// audience is a room's subscribers. They share one chain of news, each at its own place in it,
// so a piece of news takes the same memory for a thousand of them as for one. The hub's lock guards it all.
type audience struct {
	inboxes set[*Inbox]
	newest  *link
}

type link struct {
	news *store.News
	next *link
}

// Inbox is what one subscriber has yet to take.
type Inbox struct {
	Ready wait.Signal // raised when there is more to take

	oldest  *link
	lag     int // the links from there on
	dropped bool
}

// tell does nothing for a room that nobody watches.
func (a *audience) tell(n *store.News) {
	if a == nil {
		return
	}
	added := &link{news: n}
	if a.newest != nil {
		a.newest.next = added
	}
	a.newest = added
	for box := range a.inboxes {
		box.lag++
		switch {
		case box.dropped || box.lag > maxLag:
			box.dropped, box.oldest, box.lag = true, nil, 0
		case box.oldest == nil:
			box.oldest = added
		}
		box.Ready.Raise()
	}
}

func (b *Inbox) take(most int) []*store.News {
	news := make([]*store.News, min(b.lag, most))
	for i := range news {
		news[i], b.oldest = b.oldest.news, b.oldest.next
	}
	b.lag -= len(news)
	return news
}

type threadKey struct{ room, root int64 }

// Waiter is someone who waits for a thread.
type Waiter struct {
	// Stirred is signalled whenever the thread is worth reading again: it may have settled, or its
	// nest may no longer be the waiter's to see.
	Stirred wait.Signal
	// Settled is the thread as an answer in this process has left it, once one has.
	Settled atomic.Pointer[record.Thread]

	key   threadKey
	after int64 // the room's last seq when the wait began
}

// Await starts a wait for the thread that began at seq root. Dismiss ends it.
func (h *Hub) Await(room *record.Room, root int64) *Waiter {
	w := &Waiter{key: threadKey{room.ID, root}, after: room.LastSeq, Stirred: wait.NewSignal()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiters[w.key] == nil {
		h.waiters[w.key] = set[*Waiter]{}
	}
	h.waiters[w.key][w] = struct{}{}
	return w
}

// Thread gives the thread that is waited for.
func (w *Waiter) Thread() (room, root int64) { return w.key.room, w.key.root }

// Dismiss ends a wait. It takes nil, and a waiter that it has dismissed before.
func (h *Hub) Dismiss(w *Waiter) {
	if w == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.waiters[w.key], w)
	if len(h.waiters[w.key]) == 0 {
		delete(h.waiters, w.key)
	}
}
