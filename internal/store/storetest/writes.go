package storetest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

func (f *Fixture) log(room *record.Room) []record.Entry {
	return Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Scan(room, store.Span{Limit: 1000}) })
}

func rollback(f *Fixture) {
	room, host := f.Room("n"), f.Start()
	err := f.Store.Write(f.Context(), func(tx store.Tx) error {
		turn := Turn(room, 0, record.Open)
		tx.Announce(store.News{Subject: store.Logged})
		if err := errors.Join(say(tx, room.ID, "lost"), tx.AddTurn(turn), tx.Dispatch(turn)); err != nil {
			return err
		}
		if seen, err := tx.Entries(room, 1); err != nil || len(seen) != 1 {
			return errors.New("a Write does not see its own message")
		}
		return errRefused
	})
	f.Equal(err, errRefused)

	ended, cancel := context.WithCancel(f.Context())
	cancel()
	f.Is(f.Store.Write(ended, func(tx store.Tx) error { return say(tx, room.ID, "late") }), context.Canceled)

	func() {
		defer func() { f.Equal(recover() != nil, true) }()
		f.Write(func(tx store.Tx) error { panic(fmt.Sprint(say(tx, room.ID, "lost"))) })
	}()

	f.Equal([]int{len(f.log(room)), len(host.Heard)}, []int{0, 0})
	f.Dispatch(Turn(room, 1, record.Open))
	f.Equal(Await(f, host.Taken).N, 1)
}

// concurrentWrites has two processes append to one room. Of every three Writes, one is refused at
// once and one after it has written.
func concurrentWrites(f *Fixture) {
	room, processes := f.Room("n"), []*Fixture{f, f.Another()}
	var writers errgroup.Group
	for i := range 90 {
		writers.Go(func() error {
			err := processes[i%2].Store.Write(f.Context(), func(tx store.Tx) error {
				if i%3 == 1 {
					return errRefused
				}
				if err := say(tx, room.ID, fmt.Sprint(i%3)); err != nil || i%3 == 0 {
					return err
				}
				return errRefused
			})
			if want := []error{nil, errRefused, errRefused}[i%3]; !errors.Is(err, want) {
				return fmt.Errorf("write %d: got %v, want %v", i, err, want) //nolint:errorlint // either may be nil
			}
			return nil
		})
	}
	f.Must(writers.Wait())
	log := f.log(room)
	f.Equal(len(log), 30)
	for i, entry := range log {
		f.Equal(fmt.Sprint(entry.Seq, " ", entry.Body), fmt.Sprint(i+1, " 0"))
	}
}

func openTogether(t *testing.T, database Database) {
	open := database(t)
	var processes errgroup.Group
	for i := range 4 {
		processes.Go(func() error {
			handle, err := open()
			if err != nil {
				return err
			}
			defer handle.Close()
			return store.Unwrap(handle).Write(t.Context(), func(tx store.Tx) error { return tx.PutCrow(record.Crow{Name: fmt.Sprint(i)}) })
		})
	}
	err := processes.Wait()
	f := Open(t, open)
	f.Must(err)
	f.Equal(len(Get(f, store.Tx.Crows)), 4)
}

func closed(f *Fixture) {
	f.Start()
	f.Must(f.Store.Close())
	look := func(tx store.Tx) error {
		_, err := tx.Rooms()
		return err
	}
	if f.Store.Read(f.Context(), look) == nil || f.Store.Write(f.Context(), look) == nil {
		f.Fatal("a closed store still works")
	}
	f.Equal(f.Another().Start().Alone, true)
}

func news(f *Fixture) {
	host, message := f.Start(), &record.Message{Body: "caw"}
	sent := []store.News{{Subject: store.Logged, Room: 1, Seq: 1, Message: message}, {Subject: store.Settled, Room: 1, Root: 1}}
	f.Write(func(tx store.Tx) error {
		tx.Announce(sent[0])
		tx.Announce(sent[1])
		return nil
	})
	f.Equal(len(host.Heard), 2)
	sent = append(sent, store.News{Subject: store.Streamed, Delta: &record.Delta{Text: awkward}})
	f.Store.Broadcast(sent[2])
	f.Equal(len(host.Heard), 3)
	f.Equal([]store.News{<-host.Heard, <-host.Heard, <-host.Heard}, sent)

	f.Store.Stop()
	f.Store.Broadcast(sent[2])
	f.Equal(len(host.Heard), 0)
}

func dispatch(f *Fixture) {
	room, heard, taken := f.Room("n"), make(chan store.News, 100), make(chan [2]int, 100)
	f.Must(f.Store.Start(f.Context(), store.Host{
		Alone: func() error { return nil },
		Hear:  func(news store.News) { heard <- news },
		Take:  func(turn record.Turn) { taken <- [2]int{turn.N, len(heard)} },
	}))
	for n := range 20 {
		f.Write(func(tx store.Tx) error {
			turn := Turn(room, n, record.Open)
			defer tx.Announce(store.News{Subject: store.Logged})
			return errors.Join(tx.AddTurn(turn), tx.Dispatch(turn))
		})
		f.Equal(Await(f, taken), [2]int{n, n + 1})
	}
}

func restart(f *Fixture) {
	room, first := f.Room("n"), f.Start()
	f.Equal(first.Alone, true)
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.AddTurn(Turn(room, 0, record.Closed)), tx.AddTurn(Turn(room, 1, record.Held)))
	})
	f.Dispatch(Turn(room, 2, record.Open))
	turn := Await(f, first.Taken)
	turn.Work.Failures = 2
	f.Must(f.Save(turn))
	f.Store.Stop()
	f.Dispatch(Turn(room, 3, record.Open)) // while nobody runs turns

	for _, next := range []*Fixture{f.Another(), f} {
		host, failures := next.Start(), map[int]int{}
		for range 2 {
			turn = Await(f, host.Taken)
			failures[turn.N] = turn.Work.Failures
			f.Must(next.Save(turn))
		}
		next.Store.Stop()
		f.Equal(failures, map[int]int{2: 2, 3: 0})
		f.Equal([]any{host.Alone, len(host.Taken), len(first.Taken)}, []any{true, 0, 0})
	}
}

// writeFromOutside writes as a process that has not started the store.
func writeFromOutside(f *Fixture) {
	room, outside := f.Room("n"), f.Another()
	outside.Dispatch(Turn(room, 0, record.Open))
	host := f.Start()
	f.Equal(Await(f, host.Taken).N, 0)
	for n := 1; n <= 2; n++ {
		turn, poked := Turn(room, n, record.Open), store.News{Subject: store.Poked, Room: room.ID, Root: int64(n)}
		outside.Write(func(tx store.Tx) error {
			tx.Announce(poked)
			return errors.Join(tx.AddTurn(turn), tx.Dispatch(turn))
		})
		f.Equal(Await(f, host.Heard), poked)
		f.Equal(Await(f, host.Taken), turn)
	}
	f.Equal([]int{len(host.Heard), len(host.Taken)}, []int{0, 0})
}
