// Package slots is the queue in front of the flock's door: nests take free slots in rotation, and
// so do the people within a nest.
package slots

import "time"

// Ticket asks for one slot, and carries the limits to grant it under. A ticket that its provider
// cannot serve yet holds no slot and delays no ticket of another provider.
type Ticket struct {
	Room     int64
	Person   string // who posted the thread
	Provider string

	Slots         int           // calls in flight in all
	ProviderSlots int           // calls in flight at this provider; 0: no limit
	Spacing       time.Duration // between two starts at this provider

	// Waiting, if set, gets the ticket's place in the queue, from 1: always at least once if it
	// has to wait, never if it does not, and again as it nears the front. It must not block or
	// call the queue, and is not called once the wait is over.
	Waiting func(place int)
}
