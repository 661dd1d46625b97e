package slots

import (
	"container/list"
	"slices"
)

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
