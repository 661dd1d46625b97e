package slots

import (
	"container/list"
	"slices"
)

// line holds waiters in round robin twice over: rooms take turns, and within a room people do.
type line struct {
	rooms ring[int64, room]
}

type room struct {
	people  ring[string, person]
	waiting int
}

type person struct {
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
	r := l.rooms.seat(w.Room)
	p := r.people.seat(w.Person)
	if p.providers == nil {
		p.providers = map[string]int{}
	}
	w.at = p.waiters.PushBack(w)
	p.providers[w.Provider]++
	r.waiting++
}

func (l *line) leave(w *waiter, served bool) {
	r := l.rooms.seat(w.Room)
	p := r.people.seat(w.Person)
	p.waiters.Remove(w.at)
	w.at = nil
	r.waiting--
	p.providers[w.Provider]--
	if p.providers[w.Provider] == 0 {
		delete(p.providers, w.Provider)
	}
	if served {
		r.people.toBack(w.Person)
		l.rooms.toBack(w.Room)
	}
	if p.waiters.Len() == 0 {
		r.people.remove(w.Person)
	}
	if r.waiting == 0 {
		l.rooms.remove(w.Room)
	}
}

// heads yields, in turn, each person's oldest waiter for each provider: nobody else can be next.
func (l *line) heads(yield func(*waiter) bool) {
	var seen []string
	for _, r := range l.rooms.all {
		for _, p := range r.people.all {
			seen = seen[:0]
			for e := p.waiters.Front(); len(seen) < len(p.providers); e = e.Next() {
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
}

// placeOfNewest gives the place of the waiter that joined last.
func (l *line) placeOfNewest(w *waiter) int {
	r := l.rooms.seat(w.Room)
	if r.waiting == 1 {
		return l.rooms.order.Len()
	}
	own := r.people.seat(w.Person).waiters.Len()
	inRoom := r.people.place(w.Person, own, func(p *person) int { return p.waiters.Len() })
	return l.rooms.place(w.Room, inRoom, func(r *room) int { return r.waiting })
}

// front gives the first waiters, at most n, in the order in which they will be served.
func (l *line) front(n int) []*waiter { return l.rooms.front(n, (*room).front) }

func (r *room) front(n int) []*waiter { return r.people.front(n, (*person).front) }

func (p *person) front(n int) (first []*waiter) {
	for e := p.waiters.Front(); e != nil && len(first) < n; e = e.Next() {
		first = append(first, e.Value.(*waiter))
	}
	return first
}
