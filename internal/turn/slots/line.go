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

// ring holds members that take turns, each with waiters of its own. Its zero value is empty.
type ring[K comparable, M any] struct {
	order list.List // of *seated[K, M], the next to be served first
	seats map[K]*list.Element
}

type seated[K comparable, M any] struct {
	key    K
	member M
}

// seat gives a member, who joins at the back if new.
func (r *ring[K, M]) seat(key K) *M {
	if r.seats == nil {
		r.seats = map[K]*list.Element{}
	}
	if r.seats[key] == nil {
		r.seats[key] = r.order.PushBack(&seated[K, M]{key: key})
	}
	return &r.seats[key].Value.(*seated[K, M]).member
}

func (r *ring[K, M]) toBack(key K) { r.order.MoveToBack(r.seats[key]) }

func (r *ring[K, M]) remove(key K) {
	r.order.Remove(r.seats[key])
	delete(r.seats, key)
}

func (r *ring[K, M]) all(yield func(K, *M) bool) {
	for e := r.order.Front(); e != nil; e = e.Next() {
		if s := e.Value.(*seated[K, M]); !yield(s.key, &s.member) {
			return
		}
	}
}

func (r *ring[K, M]) keys() (keys []K) {
	for key := range r.all {
		keys = append(keys, key)
	}
	return keys
}

// arrange moves those of the keys that are members to the front, in that order.
func (r *ring[K, M]) arrange(keys []K) {
	for _, key := range slices.Backward(keys) {
		if e := r.seats[key]; e != nil {
			r.order.MoveToFront(e)
		}
	}
}

// place gives the place, among all members' waiters, of one member's nth.
func (r *ring[K, M]) place(own K, nth int, waiting func(*M) int) (place int) {
	laps := nth
	for key, member := range r.all {
		place += min(waiting(member), laps)
		if key == own {
			laps--
		}
	}
	return place
}

// front gives the first n waiters, taking one of each member's in turn.
func (r *ring[K, M]) front(n int, of func(*M, int) []*waiter) (first []*waiter) {
	var turns [][]*waiter
	for _, member := range r.all {
		if len(turns) == n {
			break
		}
		turns = append(turns, of(member, n-len(turns)))
	}
	for i := 0; i < len(turns) && i < n; i++ {
		first = append(first, turns[i][0])
		if rest := turns[i][1:]; len(rest) > 0 {
			turns = append(turns, rest)
		}
	}
	return first
}
