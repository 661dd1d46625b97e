package slots

import (
	"math"
	"time"
)

// Load is the calls in flight, which a ticket's limits are checked against. Its zero value is no load.
type Load struct {
	total    int
	inFlight map[string]int

	// Starts holds when each provider's last call began.
	Starts map[string]time.Time
}

// Add counts calls in flight at a provider, or with a negative number discounts them.
func (l *Load) Add(provider string, calls int) {
	if l.inFlight == nil {
		l.inFlight = map[string]int{}
	}
	l.inFlight[provider] += calls
	l.total += calls
}

func (l *Load) start(provider string, now time.Time) {
	if l.Starts == nil {
		l.Starts = map[string]time.Time{}
	}
	l.Starts[provider] = now
	l.Add(provider, 1)
}

// next chooses who gets a slot now: the first in line whose provider can serve it. If that is
// nobody, wait is how long until spacing alone lets someone go, or 0 if a call must end first.
func next(l *line, load *Load, now time.Time) (_ *waiter, wait time.Duration) {
	for w := range l.heads {
		if load.total >= w.Slots {
			break
		}
		if w.ProviderSlots > 0 && load.inFlight[w.Provider] >= w.ProviderSlots {
			continue
		}
		early := load.Starts[w.Provider].Add(w.Spacing).Sub(now)
		if w.Spacing == 0 || early <= 0 {
			return w, 0
		}
		if wait == 0 || early < wait {
			wait = early
		}
	}
	return nil, wait
}

// serve grants a slot to everyone in the line who can have one now, and gives the wait that next reports.
func serve(l *line, load *Load, now time.Time, grant func(*waiter)) time.Duration {
	for {
		w, wait := next(l, load, now)
		if w == nil {
			return wait
		}
		l.leave(w, true)
		load.start(w.Provider, now)
		grant(w)
	}
}

// Rotation is the order in which those who wait are next.
type Rotation struct {
	Rooms  []int64
	People map[int64][]string // by room
}

// Round is the outcome of Serve. It names tickets by their index.
type Round struct {
	Granted  []int
	Waiting  []int         // by place
	Rotation Rotation      // for the next round
	Wait     time.Duration // until spacing lets someone go; 0 if a call must end first
}

// Serve does what a Queue does, for a queue that is kept elsewhere: from the rotation after the
// round before and the waiting tickets, oldest first, it says who goes now. It adds them to load.
func Serve(rotation Rotation, tickets []Ticket, load *Load, now time.Time) (round Round) {
	var l line
	for i, ticket := range tickets {
		l.join(&waiter{Ticket: ticket, index: i})
	}
	l.rooms.arrange(rotation.Rooms)
	for id, r := range l.rooms.all {
		r.people.arrange(rotation.People[id])
	}
	round.Wait = serve(&l, load, now, func(w *waiter) { round.Granted = append(round.Granted, w.index) })
	for _, w := range l.front(math.MaxInt) {
		round.Waiting = append(round.Waiting, w.index)
	}
	round.Rotation = Rotation{Rooms: l.rooms.keys(), People: map[int64][]string{}}
	for id, r := range l.rooms.all {
		round.Rotation.People[id] = r.people.keys()
	}
	return round
}
