package sqlite

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

var errChangedMind = errors.New("changed its mind")

// Seeded writes of every kind, some rolled back and some by another process. After each step, what
// the memo tells must be what the database does.
func TestMemoAgreesWithTheDatabase(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f, s := newStore(t)
			other, random := f.Another(), rand.New(rand.NewPCG(seed, 0))
			names, remembered := []string{f.Room("a").Name, f.Room("b").Name}, 0
			for range 200 {
				writer, name := f, names[random.IntN(2)]
				if random.IntN(15) == 0 {
					writer = other
				}
				err := writer.Store.Write(t.Context(), func(tx store.Tx) error {
					room, err := tx.Room(name)
					if err == nil {
						err = errors.Join(agrees(tx.(memoTx), name), step(tx, room, random), agrees(tx.(memoTx), name))
					}
					if err == nil && random.IntN(15) == 0 {
						return errChangedMind
					}
					return err
				})
				if err != errChangedMind { //nolint:errorlint // a joined one would hide a disagreement
					f.Must(err)
				}
				if r := s.writer.memo.names[name]; r != nil && len(r.entries) > 1 {
					remembered++
				}
			}
			if remembered < 10 {
				t.Errorf("the memo held an answer only %d times, so little was tested", remembered)
			}
		})
	}
}

// step does one thing to a room, mostly what a flock does most.
func step(tx store.Tx, room *record.Room, random *rand.Rand) error {
	owed, err := tx.Unclosed(room.ID)
	if err != nil {
		return err
	}
	entry := storetest.Entry(room, room.LastSeq+1, fmt.Sprint(random.Int()))
	open := func(root int64, n int) error {
		turn := storetest.Turn(room, n, record.Open)
		turn.Root = root
		return tx.AddTurn(turn)
	}
	kind := random.IntN(30)
	if len(owed) == 0 || kind < 6 {
		return errors.Join(tx.Append(room, entry, nil), open(entry.Seq, 0), open(entry.Seq, 1))
	}
	turn := owed[max(len(owed)-1-random.IntN(3), 0)]
	switch kind {
	case 6:
		return tx.SetPinned(room, turn.Root, random.IntN(3) > 0)
	case 7:
		return tx.Erase(room, storetest.Entry(room, turn.Root, ""))
	case 8:
		room.Members = append(room.Members, entry.Body)
		return tx.PutRoom(room)
	case 9:
		return tx.PutCrow(record.Crow{Name: "Hugin", Prompt: entry.Body})
	case 10:
		turn.Work.Failures++
		return tx.SaveTurn(turn)
	default:
		call := store.Call{TurnKey: turn.TurnKey, System: fmt.Sprint("You are ", random.IntN(3))}
		turn.State, turn.Answer, entry.Root = record.Closed, entry.Seq, turn.Root
		err := errors.Join(tx.AddCall(call), tx.AddSpend(store.Spend{Calls: 1}), tx.SaveTurn(turn), tx.Append(room, entry, nil))
		if calls, _ := tx.Calls(room.ID, turn.Root); !reflect.DeepEqual(lastOf(calls, turn.N), call) {
			return fmt.Errorf("the call %+v is not among %+v", call, calls)
		}
		return err
	}
}

func lastOf(calls []store.Call, turn int) (last store.Call) {
	for _, call := range calls {
		if call.N == turn {
			last = call
		}
	}
	return last
}

func agrees(tx memoTx, name string) error {
	view := func(tx store.Tx) []any {
		room, roomErr := tx.Room(name)
		crows, crowsErr := tx.Crows()
		backlog, backlogErr := tx.Backlog(1)
		pins, pinsErr := tx.Pins(room)
		all := []any{*room, crows, backlog, pins, errors.Join(roomErr, crowsErr, backlogErr, pinsErr)}
		for root := max(room.LastSeq-4, 1); root <= room.LastSeq; root++ {
			thread, err := tx.Thread(room.ID, root)
			all = append(all, thread, err)
		}
		return all
	}
	if told, stored := view(tx), view(tx.Tx); !reflect.DeepEqual(told, stored) {
		return fmt.Errorf("the memo tells\n%+v\nand the database\n%+v", told, stored)
	}
	return nil
}
