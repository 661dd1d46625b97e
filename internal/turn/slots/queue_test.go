package slots

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func TestSpacingHoldsNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue Queue
		began, starts := time.Now(), make(chan time.Duration, 9)
		for _, provider := range []string{"slow", "slow", "slow", "free"} {
			ticket := Ticket{Room: 1, Provider: provider, Slots: 1}
			if provider == "slow" {
				ticket.Spacing = time.Minute
			}
			go func() {
				release, _ := queue.Reserve(t.Context(), ticket)
				starts <- time.Since(began)
				release()
			}()
			synctest.Wait()
		}
		got := []time.Duration{<-starts, <-starts, <-starts, <-starts}
		if want := []time.Duration{0, 0, time.Minute, 2 * time.Minute}; !slices.Equal(got, want) {
			t.Errorf("calls began at %v, want %v", got, want)
		}
	})
}

func TestEndedContextGetsNoSlot(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := new(Queue).Reserve(ctx, Ticket{Slots: 1}); err == nil {
		t.Error("got a slot")
	}
}

// TestPlacesForetellTheOrder holds three things to one order: the place that a ticket is told on
// joining, the places that Serve gives, and the grants of Serve, one slot at a time.
func TestPlacesForetellTheOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			l       line
			tickets []Ticket
			round   Round
		)
		for i, room := range rapid.SliceOfN(rapid.Int64Range(1, 5), 1, 30).Draw(t, "rooms") {
			w := &waiter{index: i, Ticket: Ticket{Room: room, Person: rapid.SampledFrom([]string{"ada", "bo", "owner"}).Draw(t, "person"), Slots: 1}}
			l.join(w)
			tickets = append(tickets, w.Ticket)
			round = Serve(round.Rotation, tickets, &Load{total: 1}, time.Time{})
			if told, place := l.placeOfNewest(w), slices.Index(round.Waiting, i)+1; told != place {
				t.Fatalf("ticket %d was told %d, and stands at %d", i, told, place)
			}
			for place, near := range l.front(Near) {
				if near.index != round.Waiting[place] {
					t.Fatalf("ticket %d would be told %d", near.index, place+1)
				}
			}
		}
		var foretold, served []any
		for _, i := range round.Waiting {
			foretold = append(foretold, tickets[i].Room, tickets[i].Person)
		}
		for len(tickets) > 0 {
			round = Serve(round.Rotation, tickets, &Load{}, time.Time{})
			i := round.Granted[0]
			if len(round.Granted) != 1 || slices.IndexFunc(tickets, func(o Ticket) bool { return o.Room == tickets[i].Room && o.Person == tickets[i].Person }) != i {
				t.Fatalf("granted %v, not one person's oldest ticket", round.Granted)
			}
			served = append(served, tickets[i].Room, tickets[i].Person)
			tickets = slices.Delete(tickets, i, i+1)
		}
		if !slices.Equal(served, foretold) {
			t.Fatalf("served %v, foretold %v", served, foretold)
		}
	})
}

// BenchmarkBehindTenThousand takes and frees a slot while 10,000 tickets wait for another provider.
func BenchmarkBehindTenThousand(b *testing.B) {
	var queue Queue
	queue.load.Add("narrow", 1)
	for i := range int64(10_000) {
		queue.line.join(&waiter{Ticket: Ticket{Room: i % 100, Provider: "narrow", Slots: 4, ProviderSlots: 1}})
	}
	for b.Loop() {
		release, _ := queue.Reserve(b.Context(), Ticket{Room: 100, Slots: 4})
		release()
	}
}
