package storetest

import (
	"errors"
	"math"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Contents is all that a store holds.
type Contents struct {
	Crows  map[string]record.Crow
	People []store.Person
	Rooms  []record.Room
	Spends []store.Spend
	About  record.About
	// These go by room, and then by seq.
	Entries []record.Entry
	Files   []record.File
	Turns   []record.Turn
	Calls   []store.Call

	Documents []record.Document
	Data      [][]byte
	Passages  []record.Passage
}

// Contents reads the whole store.
func (f *Fixture) Contents() Contents {
	f.Helper()
	all := Contents{
		Crows: Get(f, store.Tx.Crows), People: Get(f, store.Tx.People), Rooms: Get(f, store.Tx.Rooms), About: Get(f, store.Tx.About),
		Spends: Get(f, func(tx store.Tx) ([]store.Spend, error) { return tx.Spends("") }),
	}
	for _, room := range all.Rooms {
		for _, doc := range Get(f, func(tx store.Tx) ([]record.Document, error) { return tx.Documents(room.ID) }) {
			data := Get(f, func(tx store.Tx) ([]byte, error) { return tx.DocumentData(room.ID, doc) })
			passages := Get(f, func(tx store.Tx) ([]record.Passage, error) { return tx.DocumentPassages(room.ID, doc, 1, doc.Passages) })
			all.Documents, all.Data, all.Passages = append(all.Documents, doc), append(all.Data, data), append(all.Passages, passages...)
		}
		entries := Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Scan(&room, store.Span{Limit: math.MaxInt}) })
		all.Entries = append(all.Entries, entries...)
		for _, entry := range entries {
			f.Must(f.Store.Read(f.Context(), func(tx store.Tx) error {
				files, filesErr := filesOf(tx, &room, entry.Seq)
				turns, turnsErr := tx.Turns(room.ID, entry.Seq)
				calls, callsErr := tx.Calls(room.ID, entry.Seq)
				all.Files, all.Turns, all.Calls = append(all.Files, files...), append(all.Turns, turns...), append(all.Calls, calls...)
				return errors.Join(filesErr, turnsErr, callsErr)
			}))
		}
	}
	return all
}
