package storetest

import (
	"errors"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

func crows(f *Fixture) {
	other, warm := f.Another(), 0.5
	f.Equal(Get(other, store.Tx.Crows), map[string]record.Crow{})

	crow := record.Crow{Name: "Éva", Prompt: awkward, Lens: "risk", Strengths: []string{"maps"},
		Provider: "local", Model: "small", Temperature: &warm, Tools: []string{"notes/read"}}
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.PutCrow(record.Crow{Name: "E\u0301VA"}), tx.PutCrow(crow), tx.PutCrow(record.Crow{Name: "Soot"}))
	})
	want := map[string]record.Crow{"éva": crow, "soot": {Name: "Soot"}}
	before := Get(f, store.Tx.Crows)
	f.Equal(Get(other, store.Tx.Crows), want)

	other.Write(func(tx store.Tx) error { return tx.DeleteCrow("SOOT") })
	f.Equal(Get(f, store.Tx.Crows), map[string]record.Crow{"éva": crow})
	f.Write(func(tx store.Tx) error { return tx.DeleteCrow("éva") })
	f.Equal(Get(other, store.Tx.Crows), map[string]record.Crow{})
	f.Equal(before, want)
}

func crowsAfterRollback(f *Fixture) {
	f.Is(f.Store.Write(f.Context(), func(tx store.Tx) error {
		if err := tx.PutCrow(record.Crow{Name: "Ghost"}); err != nil {
			return err
		}
		if crows, err := tx.Crows(); err != nil || len(crows) != 1 {
			return errors.New("a Write does not see its own crow")
		}
		return errRefused
	}), errRefused)
	f.Another().Write(func(tx store.Tx) error { return tx.PutCrow(record.Crow{Name: "Soot"}) })
	f.Equal(Get(f, store.Tx.Crows), map[string]record.Crow{"soot": {Name: "Soot"}})
}

func rooms(f *Fixture) {
	room := f.Room("Café")
	hidden := record.Room{Nest: record.Nest{Name: "/aside"}, Hidden: &record.Hidden{
		Account: "eval", Guests: []record.Crow{{Name: "Guest"}}, RouteOnly: true, MadeAt: noon}}
	f.Write(func(tx store.Tx) error {
		hidden.ID = 0
		return tx.PutRoom(&hidden)
	})
	f.Say(room, "one", "two")
	room.LastSeq = 2
	f.Equal(Get(f, func(tx store.Tx) (*record.Room, error) { return tx.Room("CAFE\u0301") }), room)

	room.Nest = record.Nest{ID: room.ID, Name: "Bar", Members: []string{"Hugin"}, Brief: awkward, People: []string{"ada"}, Quiet: true, Handoffs: true, LastSeq: 9}
	f.Write(func(tx store.Tx) error { return tx.PutRoom(room) })
	room.LastSeq = 2
	f.Equal(Get(f, store.Tx.Rooms), []record.Room{*room, hidden})
	for _, name := range []string{"Café", "", awkward, "\xff"} {
		f.Is(f.Store.Write(f.Context(), func(tx store.Tx) error {
			_, err := tx.Room(name)
			return err
		}), store.ErrNotFound)
	}
}

func deleteRoom(f *Fixture) {
	kept, room := f.Room("kept"), f.Room("gone")
	spend := store.Spend{Account: store.Account{Day: "2026-12-25", Nest: "gone"}, Calls: 1}
	for _, r := range []*record.Room{kept, room} {
		f.Write(func(tx store.Tx) error {
			r.LastSeq = 0
			err := tx.AddCall(store.Call{TurnKey: Turn(r, 0, record.Open).TurnKey, System: "shared"})
			return errors.Join(err, tx.Append(r, Entry(r, 1, "walnut"), []record.File{{Text: "x"}}), tx.AddTurn(Turn(r, 0, record.Open)))
		})
	}
	f.Equal(len(f.Search("walnut", kept, room)), 2)
	f.Write(func(tx store.Tx) error { return errors.Join(tx.AddSpend(spend), tx.DeleteRoom(room.ID)) })

	for r, want := range map[*record.Room]int{kept: 1, room: 0} {
		f.Equal([]int{
			len(Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Entries(r, 1) })),
			len(Get(f, func(tx store.Tx) ([]record.File, error) { return filesOf(tx, r, 1) })),
			len(Get(f, func(tx store.Tx) ([]record.Turn, error) { return tx.Turns(r.ID, 1) })),
			len(Get(f, func(tx store.Tx) ([]store.Call, error) { return tx.Calls(r.ID, 1) })),
			len(f.Search("walnut", r)),
		}, []int{want, want, want, want, want})
	}
	f.Equal(Get(f, func(tx store.Tx) ([]store.Spend, error) { return tx.Spends("") }), []store.Spend{spend})
	if again := f.Room("gone"); again.ID <= room.ID {
		f.Fatalf("room id %d came after %d", again.ID, room.ID)
	}
}

func people(f *Fixture) {
	ada := store.Person{Name: "Ada", TokenHash: "new", AddedAt: noon}
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.PutPerson(store.Person{Name: "ada", TokenHash: "old"}), tx.PutPerson(ada),
			tx.PutPerson(store.Person{Name: "Bo"}), tx.DeletePerson("BO"))
	})
	f.Equal(Get(f, store.Tx.People), []store.Person{ada})
}

func sessions(f *Fixture) {
	session := func(hash, person string, day int) store.Session {
		return store.Session{Hash: hash, Person: person, Proof: "p", ExpiresAt: time.Date(2030, 1, day, 0, 0, 0, 0, time.UTC)}
	}
	gone := func(hash string) {
		f.Helper()
		f.Is(f.Store.Read(f.Context(), func(tx store.Tx) error { _, err := tx.Session(hash); return err }), store.ErrNotFound)
	}
	for _, s := range []store.Session{session("other", "bob", 1), session("old", "Ada", 2), session("a", "Ada", 3), session("b", "Ada", 4)} {
		f.Write(func(tx store.Tx) error { return tx.AddSession(s, 2) })
	}
	gone("old")
	f.Equal(*Get(f.Another(), func(tx store.Tx) (*store.Session, error) { return tx.Session("a") }), session("a", "Ada", 3))

	f.Write(func(tx store.Tx) error { return tx.DeleteSession("a") })
	gone("a")
	f.Write(func(tx store.Tx) error { return tx.DeletePerson("ADA") })
	gone("b")
	f.Equal(Get(f, func(tx store.Tx) (*store.Session, error) { return tx.Session("other") }).Person, "bob")
}

func marks(f *Fixture) {
	one, two := f.Room("one").ID, f.Room("two").ID
	of := func(person string) map[int64]int64 {
		return Get(f, func(tx store.Tx) (map[int64]int64, error) { return tx.Marks(person) })
	}
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.AdvanceMark("ada", one, 2), tx.AdvanceMark("ada", one, 5), tx.AdvanceMark("Ada", one, 3),
			tx.AdvanceMark("ada", two, 1), tx.AdvanceMark("bob", one, 9))
	})
	f.Equal(of("ada"), map[int64]int64{one: 5, two: 1})

	f.Write(func(tx store.Tx) error { return errors.Join(tx.DeleteRoom(two), tx.DeletePerson("bob")) })
	f.Equal([]any{of("ada"), of("bob")}, []any{map[int64]int64{one: 5}, map[int64]int64{}})
}
