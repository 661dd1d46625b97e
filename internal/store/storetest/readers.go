package storetest

import (
	"errors"
	"time"

	"crows.example/crows/internal/store"
)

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
