package slots

import (
	"iter"
	"time"
)

// Load is what the limits of a ticket are held against.
type Load struct {
	total     int
	providers map[string]providerLoad
}

type providerLoad struct {
	inFlight  int
	lastStart time.Time
}

// Add counts calls at a provider, or with a negative number discounts them. The newest of the
// provider's calls began at started, unless that is the zero time.
func (l *Load) Add(provider string, calls int, started time.Time) {
	if l.providers == nil {
		l.providers = map[string]providerLoad{}
	}
	p := l.providers[provider]
	p.inFlight += calls
	if !started.IsZero() {
		p.lastStart = started
	}
	l.providers[provider] = p
	l.total += calls
}

// Next chooses who gets a slot now: the first in line whose provider can serve it. If it finds
// nobody, wait is how long until spacing alone lets someone go, or 0 if a call must end first.
func Next[T any](line iter.Seq2[T, *Ticket], load *Load, now time.Time) (next T, found bool, wait time.Duration) {
	for waiter, ticket := range line {
		if load.total >= ticket.Slots {
			break
		}
		provider := load.providers[ticket.Provider]
		if ticket.ProviderSlots > 0 && provider.inFlight >= ticket.ProviderSlots {
			continue
		}
		early := provider.lastStart.Add(ticket.Spacing).Sub(now)
		if ticket.Spacing == 0 || early <= 0 {
			return waiter, true, 0
		}
		if wait == 0 || early < wait {
			wait = early
		}
	}
	return next, false, wait
}
