// Package hub hands a store's news to this process's subscribers and waiters.
package hub

import (
	"strings"
	"sync"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

// Hub is safe for concurrent use, and never blocks on those who listen.
type Hub struct {
	mu        sync.Mutex
	audiences map[int64]*audience // by room
	waiters   map[threadKey]set[*Waiter]
	live      map[string]*liveTurn // by turn, so that a new subscriber can be told where each stands
}

type set[T comparable] map[T]struct{}

// liveTurn is the last word on a turn that is running.
type liveTurn struct {
	status          record.TurnStatus
	text, reasoning strings.Builder
}

// New gives a hub that nobody listens to yet.
func New() *Hub {
	return &Hub{audiences: map[int64]*audience{}, waiters: map[threadKey]set[*Waiter]{}, live: map[string]*liveTurn{}}
}

// Hear passes news on.
func (h *Hub) Hear(n store.News) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.track(n)
	switch n.Subject {
	case store.Settled:
		for waiter := range h.waiters[threadKey{n.Room, n.Root}] {
			if n.Thread != nil && n.Thread.Room.LastSeq > waiter.after { // older news may be from before a retry
				waiter.Settled.Store(n.Thread)
			}
			waiter.Stirred.Raise()
		}
	case store.Poked:
	case store.Access, store.Missed:
		for key, waiters := range h.waiters {
			for waiter := range waiters {
				if n.Room == 0 || n.Room == key.room {
					waiter.Stirred.Raise()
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

func (h *Hub) track(n store.News) {
	switch {
	case n.Subject == store.Missed:
		clear(h.live)
	case n.Status != nil && (n.Status.State == record.TurnDone || n.Status.State == record.TurnHeld):
		delete(h.live, n.Status.ID)
	case n.Status != nil:
		h.live[n.Status.ID] = &liveTurn{status: *n.Status}
	case n.Delta != nil && h.live[n.Delta.Turn] != nil:
		extend(&h.live[n.Delta.Turn].text, n.Delta)
	case n.Reasoning != nil && h.live[n.Reasoning.Turn] != nil:
		extend(&h.live[n.Reasoning.Turn].reasoning, n.Reasoning)
	}
}

func extend(text *strings.Builder, delta *record.Delta) {
	if delta.Reset {
		text.Reset()
	}
	text.WriteString(delta.Text)
}

// Written gives what has been heard of a running turn's answer.
func (h *Hub) Written(turn record.TurnKey) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if live := h.live[turn.String()]; live != nil {
		return live.text.String()
	}
	return ""
}

// Subscribe opens an inbox on a room.
func (h *Hub) Subscribe(room int64) *Inbox {
	box := &Inbox{Ready: wait.NewSignal()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.audiences[room] == nil {
		h.audiences[room] = &audience{inboxes: set[*Inbox]{}}
	}
	h.audiences[room].inboxes[box] = struct{}{}
	return box
}

// Unsubscribe closes an inbox.
func (h *Hub) Unsubscribe(room int64, box *Inbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	box.oldest, box.lag = nil, 0 // or it would keep all that the room hears from now on
	if a := h.audiences[room]; a != nil {
		delete(a.inboxes, box)
		if len(a.inboxes) == 0 {
			delete(h.audiences, room)
		}
	}
}

// Prime gives a new subscriber's first news: where these open turns stand now, and then what its
// inbox holds. The inbox's news of those turns is dropped, since their present state includes it.
func (h *Hub) Prime(box *Inbox, first store.News, turns []record.Turn) []*store.News {
	h.mu.Lock()
	defer h.mu.Unlock()
	news := []*store.News{&first}
	told := set[string]{}
	for _, turn := range turns {
		n := store.News{Subject: store.Progress, Room: turn.Room, Status: turn.StoredStatus()}
		news = append(news, &n)
		if live := h.live[n.Status.ID]; live != nil {
			s := live.status
			n.Status, told[s.ID] = &s, struct{}{}
			if live.reasoning.Len() > 0 {
				news = append(news, &store.News{Subject: store.Streamed, Reasoning: s.Delta(live.reasoning.String(), true)})
			}
			if live.text.Len() > 0 {
				news = append(news, &store.News{Subject: store.Streamed, Delta: s.Delta(live.text.String(), true)})
			}
		}
	}
	for _, n := range box.take(maxLag) {
		if _, old := told[turnOf(n)]; !old {
			news = append(news, n)
		}
	}
	return news
}

func turnOf(n *store.News) string {
	switch {
	case n.Status != nil:
		return n.Status.ID
	case n.Delta != nil:
		return n.Delta.Turn
	case n.Reasoning != nil:
		return n.Reasoning.Turn
	default:
		return ""
	}
}

// Take gives an inbox's next news, and whether it was dropped for falling behind.
func (h *Hub) Take(box *Inbox) (news []*store.News, dropped bool) {
	const few = 64
	h.mu.Lock()
	defer h.mu.Unlock()
	return box.take(few), box.dropped
}
