package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Save runs a Write that saves one turn.
func (f *Fixture) Save(turn record.Turn) error {
	return f.Store.Write(f.Context(), func(tx store.Tx) error { return tx.SaveTurn(turn) })
}

func turns(f *Fixture) {
	room, other := f.Room("n"), f.Room("other")
	open, held, elsewhere := Turn(room, 0, record.Open), Turn(room, 1, record.Held), Turn(other, 0, record.Open)
	open.Round, open.Purpose = 2, record.ToDecide
	f.Write(func(tx store.Tx) error { return errors.Join(tx.AddTurn(elsewhere), tx.AddTurn(held), tx.AddTurn(open)) })
	twin := open
	if twin.N = 2; f.Store.Write(f.Context(), func(tx store.Tx) error { return tx.AddTurn(twin) }) == nil {
		f.Fatal("a crow owes one request the same turn twice")
	}

	open.Calls, open.Funded, open.Parked = 3, true, true
	open.Work = record.Work{Failures: 1, Overflows: 2, NoImages: true, Rankings: []record.Ranking{{Crow: "Soot", Order: []string{"Munin"}}},
		Steps: []record.ToolStep{{Text: awkward, Opaque: []byte(`{"a":1}`), Uses: []record.ToolUse{{ID: "1", State: record.Asking}}}}}
	f.Must(f.Save(open))
	stale := open
	stale.Epoch, stale.Calls = 1, 9
	f.Is(f.Save(stale), store.ErrStale)
	unclosed := func(room int64) []record.Turn {
		return Get(f, func(tx store.Tx) ([]record.Turn, error) { return tx.Unclosed(room) })
	}
	f.Equal(unclosed(room.ID), []record.Turn{open, held})
	f.Equal(Get(f, store.Tx.Parked), []record.Turn{open})

	open.State, open.Answer = record.Closed, 2
	f.Must(f.Save(open))
	f.Is(f.Save(open), store.ErrStale)
	f.Equal(Get(f, func(tx store.Tx) ([]record.Turn, error) { return tx.Turns(room.ID, 1) }), []record.Turn{open, held})
	f.Equal(len(Get(f, store.Tx.Parked)), 0)
	f.Equal(unclosed(0), []record.Turn{held, elsewhere})
	f.Equal(Get(f, func(tx store.Tx) (int, error) { return tx.Backlog(10_000) }), 2)
}

func oneItem(f *Fixture) {
	room := f.Room("n")
	request := record.Entry{Message: record.Message{Seq: 1, Body: "the request"}, Root: 1}
	request.Parts = []record.Part{{Name: awkward, Spans: [][2]int{{2, 6}}}}
	f.Write(func(tx store.Tx) error { return tx.Append(room, request, nil) })
	f.Write(func(tx store.Tx) error {
		return tx.PutPartTexts(room, 1, []record.Part{{Text: "of a document that has gone", Version: 7}, {Text: "rýe"}})
	})
	f.Is(f.Store.Read(f.Context(), func(tx store.Tx) error { _, err := tx.PartText(room, 1, 1); return err }), store.ErrNotFound)
	f.Say(room, "the list", "the first item's")
	var all []record.Turn
	for n, state := range []record.State{record.Closed, record.Closed, record.Open, record.Open} {
		turn := Turn(room, n, state)
		turn.Step, turn.Item, turn.Calls, turn.Funded = []string{"list", "each"}[min(n, 1)], n, 2, state == record.Open
		if turn.Work.Item = (record.Item{Draft: 2, Alone: true}); state == record.Closed {
			turn.Answer = int64(2 + n)
		}
		all = append(all, turn)
		f.Write(func(tx store.Tx) error { return tx.AddTurn(turn) })
	}
	read := func() record.Thread {
		return Get(f, func(tx store.Tx) (record.Thread, error) { return tx.ThreadFor(all[2]) })
	}
	t := read()
	f.Equal([]any{t.Turns, len(t.Entries), len(t.Root().Parts), *t.Rest}, []any{[]record.Turn{all[0], all[2]}, 2, 0, record.Rest{Turns: 2}})
	f.Equal(Get(f, func(tx store.Tx) (store.Snapshot, error) { return tx.Snapshot(all[2]) }).Thread, t)
	f.Equal(Get(f, func(tx store.Tx) (int, error) { return tx.RestCalls(all[2]) }), 5)
	f.Equal(Get(f, func(tx store.Tx) (string, error) { return tx.PartText(room, 1, 2) }), "rýe")

	all[3].State, all[3].Answer = record.Closed, 3
	f.Must(f.Save(all[3]))
	t = read() // by the last item that is owed
	f.Equal([]any{t.Turns, t.Root().Parts, t.Rest == nil}, []any{all, request.Parts, true})
}

func thread(f *Fixture) {
	f.Say(f.Room("other"), "a", "b", "c", "d")
	room := f.Room("n")
	f.Say(room, "the request", "another thread's", "the first answer", "the second answer")
	second, first, open := Turn(room, 0, record.Closed), Turn(room, 1, record.Closed), Turn(room, 2, record.Open)
	second.Answer, first.Answer, room.LastSeq = 4, 3, 4
	f.Write(func(tx store.Tx) error { return errors.Join(tx.AddTurn(second), tx.AddTurn(first), tx.AddTurn(open)) })
	hugin := record.Crow{Name: "Hugin", Prompt: "x"}
	f.Write(func(tx store.Tx) error { return errors.Join(tx.PutCrow(hugin), tx.SetPinned(room, 2, true)) })
	log := f.log(room)
	want := record.Thread{Room: room, Entries: []record.Entry{log[0], log[2], log[3]}, Turns: []record.Turn{second, first, open}}
	scene := Get(f.Another(), func(tx store.Tx) (store.Snapshot, error) { return tx.Snapshot(open) })
	f.Equal(scene, store.Snapshot{Thread: want, Crows: map[string]record.Crow{"hugin": hugin}, Pins: log[1:2]})
	for _, run := range []func(context.Context, func(store.Tx) error) error{f.Store.Read, f.Store.Write} {
		var got record.Thread
		read := func(room, root int64) error {
			return run(f.Context(), func(tx store.Tx) (err error) {
				got, err = tx.Thread(room, root)
				return err
			})
		}
		f.Must(read(room.ID, 1))
		f.Equal(got, want)
		f.Is(read(room.ID, 5), store.ErrNotFound)
		f.Is(read(room.ID+1, 1), store.ErrNotFound)
	}
}

func backlog(f *Fixture) {
	const limit = 5
	var posts errgroup.Group
	var rooms []*record.Room
	for i := range 4 * limit {
		rooms = append(rooms, f.Room(fmt.Sprint(i)))
	}
	for _, room := range rooms {
		posts.Go(func() error {
			return f.Store.Write(f.Context(), func(tx store.Tx) error {
				if n, err := tx.Backlog(limit); err != nil || n >= limit {
					return err
				}
				return tx.AddTurn(Turn(room, 0, record.Held))
			})
		})
	}
	f.Must(posts.Wait())
	f.Equal(Get(f, func(tx store.Tx) (int, error) { return tx.Backlog(limit) }), limit)
}

func calls(f *Fixture) {
	room := f.Room("n")
	first := store.Call{TurnKey: Turn(room, 1, record.Open).TurnKey, System: awkward, Output: store.CallOutput{Reply: awkward, Reasoning: "hm"},
		Facts: store.CallFacts{Crow: "Hugin", Model: "m", Layout: record.Layout{Pins: []int64{1}, To: 4}, InputTokens: 5, Cost: 0.25, StartedAt: noon, Took: 7}}
	second, third := first, store.Call{TurnKey: first.TurnKey, Epoch: 1, Number: 1}
	second.Number = 1
	for _, call := range []store.Call{first, second, third, second} {
		f.Write(func(tx store.Tx) error { return tx.AddCall(call) })
	}
	got := Get(f, func(tx store.Tx) ([]store.Call, error) { return tx.Calls(room.ID, 1) })
	slices.SortFunc(got, func(a, b store.Call) int { return int(a.Epoch-b.Epoch)*10 + a.Number - b.Number })
	f.Equal(got, []store.Call{first, second, third})
}

func spends(f *Fixture) {
	old, today := store.Account{Day: "2026-12-24"}, store.Account{Day: "2026-12-25", Nest: "n", Crow: "烏", Person: "ada"}
	since := func(tx store.Tx) ([]store.Spend, error) { return tx.Spends(today.Day) }
	// Each caller reserves 1 more than it finds reserved, so the sum shows whether each saw all before it.
	var callers errgroup.Group
	for range 40 {
		callers.Go(func() error {
			return f.Store.Write(f.Context(), func(tx store.Tx) error {
				if err := tx.LockBudget(); err != nil {
					return err
				}
				spent, err := since(tx)
				found := append(spent, store.Spend{})[0].ReservedTokens
				return errors.Join(err, tx.AddSpend(store.Spend{Account: today, ReservedTokens: found + 1, ReservedCost: 1}))
			})
		})
	}
	f.Must(callers.Wait())
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.AddSpend(store.Spend{Account: old, Calls: 1}), tx.AddSpend(store.Spend{
			Account: today, Calls: 1, InputTokens: 1 << 40, OutputTokens: 3, Cost: 0.5, ReservedTokens: -10, ReservedCost: -1}))
	})
	want := store.Spend{Account: today, Calls: 1, InputTokens: 1 << 40, OutputTokens: 3, Cost: 0.5, ReservedTokens: 1<<40 - 11, ReservedCost: 39}
	f.Equal(Get(f, since), []store.Spend{want})
	f.Equal(Get(f, func(tx store.Tx) ([]store.Spend, error) { return tx.Spends(old.Day) }), []store.Spend{{Account: old, Calls: 1}, want})
}
