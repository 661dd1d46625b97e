package slots

import (
	"container/list"
	"slices"
)

// line holds waiters in round robin: a room joins at the back, and goes to the back when served.
type line struct {
	rotation list.List // of *room
	rooms    map[int64]*room
}

type room struct {
	at      *list.Element
	waiters list.List // of *waiter, oldest first
	// providers counts waiters by provider, so that heads can stop at the last provider's first.
	providers map[string]int
}

type waiter struct {
	Ticket

	at *list.Element // nil once it has left the line

	index   int           // among the tickets of Serve
	place   int           // as a Queue last told it
	granted chan struct{} // closed by a Queue
}

func (l *line) join(w *waiter) {
	r := l.rooms[w.Room]
	if r == nil {
		if l.rooms == nil {
			l.rooms = map[int64]*room{}
		}
		r = &room{providers: map[string]int{}}
		r.at = l.rotation.PushBack(r)
		l.rooms[w.Room] = r
	}
	w.at = r.waiters.PushBack(w)
	r.providers[w.Provider]++
}

func (l *line) leave(w *waiter, served bool) {
	r := l.rooms[w.Room]
	r.waiters.Remove(w.at)
	w.at = nil
	if r.providers[w.Provider]--; r.providers[w.Provider] == 0 {
		delete(r.providers, w.Provider)
	}
	switch {
	case r.waiters.Len() == 0:
		l.rotation.Remove(r.at)
		delete(l.rooms, w.Room)
	case served:
		l.rotation.MoveToBack(r.at)
	}
}

// heads yields, room by room, the oldest waiter for each provider: nobody else can be next.
func (l *line) heads(yield func(*waiter) bool) {
	var seen []string
	for at := l.rotation.Front(); at != nil; at = at.Next() {
		r := at.Value.(*room)
		seen = seen[:0]
		for e := r.waiters.Front(); len(seen) < len(r.providers); e = e.Next() {
			w := e.Value.(*waiter)
			if slices.Contains(seen, w.Provider) {
				continue
			}
			if !yield(w) {
				return
			}
			seen = append(seen, w.Provider)
		}
	}
}

// placeOfNewest gives the place of the waiter that joined last.
func (l *line) placeOfNewest(w *waiter) int {
	own := l.rooms[w.Room]
	laps := own.waiters.Len()
	if laps == 1 {
		return l.rotation.Len()
	}
	place := 0
	for at := l.rotation.Front(); at != nil; at = at.Next() {
		place += min(at.Value.(*room).waiters.Len(), laps)
		if at == own.at {
			laps--
		}
	}
	return place
}

// front gives the first waiters, at most n, in the order in which they will be served.
func (l *line) front(n int) []*waiter {
	var first []*waiter
	for at := l.rotation.Front(); at != nil && len(first) < n; at = at.Next() {
		first = append(first, at.Value.(*room).waiters.Front().Value.(*waiter))
	}
	for i := 0; i < len(first) && len(first) < n; i++ {
		if behind := first[i].at.Next(); behind != nil {
			first = append(first, behind.Value.(*waiter))
		}
	}
	return first
}
