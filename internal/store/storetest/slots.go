package storetest

import (
	"context"
	"time"

	"crows.example/crows/internal/turn/slots"
)

// Waiter is a ticket that had to wait.
type Waiter struct {
	Place   int         // as first told
	Places  chan int    // as told since
	Granted chan func() // gets the slot's release
	GiveUp  func()      // returns once Reserve has
}

// Reserve takes a slot.
func (f *Fixture) Reserve(ticket slots.Ticket) (release func()) {
	f.Helper()
	ticket.Waiting = func(int) { f.Error("a ticket waited while a slot was free") }
	release, err := f.Store.Reserve(f.Context(), ticket)
	f.Must(err)
	return release
}

// Queue returns once a ticket has been told to wait.
func (f *Fixture) Queue(ticket slots.Ticket) *Waiter {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	w, ended := &Waiter{Places: make(chan int, 100), Granted: make(chan func(), 1)}, make(chan struct{})
	w.GiveUp = func() {
		cancel()
		<-ended
	}
	ticket.Waiting = func(place int) { w.Places <- place }
	go func() {
		defer close(ended)
		if release, err := f.Store.Reserve(ctx, ticket); err == nil {
			w.Granted <- release
		}
	}()
	f.Cleanup(w.GiveUp)
	w.Place = Await(f, w.Places)
	return w
}

func rotation(f *Fixture) {
	f.Start()
	Rotation(f, f)
}

// Rotation checks that rooms take one slot in turn, and so do the people in a room, whichever of two
// started stores they wait on.
func Rotation(f, g *Fixture) {
	inTurn(f, g, []int64{1, 1, 1, 2, 3, 2}, "aaaaaa", []int{1, 2, 3, 2, 3, 5}, []int{0, 3, 4, 1, 5, 2})
	inTurn(f, g, []int64{1, 1, 1, 1, 1, 1}, "aaabcb", []int{1, 2, 3, 2, 3, 5}, []int{0, 3, 4, 1, 5, 2})
	inTurn(f, g, []int64{1, 1, 2, 2, 1, 2}, "aaaabb", []int{1, 2, 2, 4, 3, 4}, []int{0, 2, 4, 5, 1, 3})
}

// inTurn queues a ticket for each room, by the person with that letter, and checks the places that
// they are told and the order in which they are served.
func inTurn(f, g *Fixture, rooms []int64, people string, places, order []int) {
	release, err := f.Store.Reserve(f.Context(), slots.Ticket{Room: 1, Slots: 1})
	f.Must(err)
	var waiters []*Waiter
	for i, room := range rooms {
		waiters = append(waiters, []*Fixture{f, g}[i%2].Queue(slots.Ticket{Room: room, Person: people[i : i+1], Slots: 1}))
		f.Equal([]int{i, waiters[i].Place}, []int{i, places[i]})
	}
	for _, i := range order {
		for place := waiters[i].Place; place != 1; {
			place = Await(f, waiters[i].Places)
		}
		release()
		release = Await(f, waiters[i].Granted)
		for j, w := range waiters {
			if len(w.Granted) > 0 {
				f.Fatalf("ticket %d got a slot beside ticket %d", j, i)
			}
		}
	}
	release()
}

func providerLimits(f *Fixture) {
	f.Start()
	narrow, wide := slots.Ticket{Room: 1, Provider: "narrow", Slots: 2, ProviderSlots: 1}, slots.Ticket{Room: 1, Provider: "wide", Slots: 2}
	release := f.Reserve(narrow)
	second := f.Queue(narrow)
	releaseWide := f.Reserve(wide)
	third := f.Queue(wide)
	releaseWide()
	defer Await(f, third.Granted)()
	f.Equal(len(second.Granted), 0)
	release()
	Await(f, second.Granted)()
}

func spacing(f *Fixture) {
	f.Start()
	rare := slots.Ticket{Room: 1, Provider: "rare", Slots: 1, Spacing: time.Hour}
	f.Reserve(rare)()
	waiter := f.Queue(rare)

	brisk, began := slots.Ticket{Room: 1, Provider: "brisk", Slots: 1, Spacing: 20 * time.Millisecond}, time.Now()
	for range 3 {
		release, err := f.Store.Reserve(f.Context(), brisk)
		f.Must(err)
		release()
	}
	if took := time.Since(began); took < 2*brisk.Spacing {
		f.Fatalf("three calls began within %v", took)
	}
	f.Equal(len(waiter.Granted), 0)
}

func givingUp(f *Fixture) {
	f.Start()
	ticket := slots.Ticket{Room: 1, Slots: 1}
	release := f.Reserve(ticket)
	first, second := f.Queue(ticket), f.Queue(ticket)
	first.GiveUp()
	f.Equal(Await(f, second.Places), 1)
	release()
	Await(f, second.Granted)()
	f.Equal(len(first.Granted), 0)
	f.Reserve(ticket)()
}
