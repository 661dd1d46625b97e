package postgres

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/sqlite"
)

func newHome(t *testing.T) *storetest.Fixture {
	path := filepath.Join(t.TempDir(), "crows.db")
	return storetest.Open(t, func() (*store.Handle, error) { return sqlite.Open(t.Context(), path) })
}

func move(from, to *storetest.Fixture) error {
	return Move(from.Context(), store.Wrap(from.Store), store.Wrap(to.Store))
}

func TestMoveKeepsEverything(t *testing.T) {
	to, from := newStore(t, patient), newHome(t)
	room, deleted := from.Room("巢"), from.Room("deleted")
	turn := storetest.Turn(room, 0, record.Open)
	turn.Parked, turn.Work.Steps = true, []record.ToolStep{{Text: "a\x00b"}}
	from.Write(func(tx store.Tx) error {
		entry := storetest.Entry(room, 1, "walnut \x00\xff")
		entry.Key, entry.Pinned = "key", true
		err := tx.AddCall(store.Call{TurnKey: turn.TurnKey, Output: store.CallOutput{Reply: "caw"}})
		return errors.Join(err, tx.Append(room, entry, []record.File{{Data: []byte{0, 1}}, {Text: "notes"}}), tx.AddTurn(turn),
			tx.PutCrow(record.Crow{Name: "Hugin"}), tx.PutPerson(store.Person{Name: "ada"}), tx.DeleteRoom(deleted.ID),
			tx.PutSchedule(store.Schedule{Room: room.ID, Name: "巢"}), tx.PutHook(store.Hook{Room: room.ID, Name: "巢", ID: "id"}),
			tx.PutAbout(record.About{{Text: "walnut", Room: room.ID, Seq: 1}}),
			tx.AddSpend(store.Spend{Account: store.Account{Day: "2026-12-25"}, Calls: 1, Cost: 2}))
	})
	from.Say(room, slices.Repeat([]string{"", "hazel"}, 100)...)
	from.QueueJobs(storetest.Job("pending"))
	from.Put(room, "nuts.md", "Pecans keep.")
	from.Tidy(room)
	topic := from.Topic(room, "medlar")
	before := from.Contents()

	to.Must(move(from, to))
	to.Equal(to.Contents(), before)
	to.Equal(from.Contents(), before)
	to.Equal(to.Unattended(room.ID), from.Unattended(room.ID))
	to.Equal(to.Search("walnut", room), []store.Hit{{Room: room.ID, Seq: 1}})
	to.Put(room, "more.md", "Hazels rot.")
	to.Equal(to.Passages(room, "pecan"), []string{"Pecans keep."})
	to.Equal(to.Room("new").ID, deleted.ID+1)
	to.Equal(storetest.Get(to, func(tx store.Tx) ([]record.StoredTopic, error) { return tx.Topics(room.ID) }), []record.StoredTopic{topic})
	to.Equal(to.Topic(room).ID, "t2")
	host := to.Start()
	to.Equal(storetest.Await(t, host.Taken), turn)
	to.Equal(storetest.Await(t, host.Jobs).Name, "pending")
}

func TestMoveRefuses(t *testing.T) {
	to, from := newStore(t, patient), newHome(t)
	from.Room("old")
	from.Start()
	to.Is(move(from.Another(), to), store.ErrBusy)
	from.Store.Stop()
	to.Room("present")
	before := to.Contents()
	for want, err := range map[string]error{"into a new one": move(from, to), "only a SQLite store": move(to, from)} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	to.Equal(to.Contents(), before)
}

func TestMoveThatFailsKeepsNothing(t *testing.T) {
	to, from := newStore(t, patient), newHome(t)
	from.Say(from.Room("n"), "walnut")
	run(to, `ALTER TABLE messages ADD CONSTRAINT broken CHECK (FALSE)`)
	to.Equal(move(from, to) != nil, true)
	run(to, `ALTER TABLE messages DROP CONSTRAINT broken`)
	to.Must(move(from, to))
}

func TestMoveKnowsEveryTable(t *testing.T) {
	f := newHome(t)
	tables := storetest.Get(f, func(tx store.Tx) ([]string, error) {
		return sqlstore.All(tx.(sqlstore.Tx), func(row sqlstore.Row, name *string) error { return row.Scan(name) },
			`SELECT name FROM sqlite_schema WHERE type = 'table'
			AND name NOT IN ('scrub', 'mail', 'sqlite_sequence', 'goose_db_version') ORDER BY name`)
	})
	f.Equal(tables, slices.Sorted(slices.Values(moved)))
}
