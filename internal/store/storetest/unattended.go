package storetest

import (
	"encoding/json"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Unattended gives a room's schedules and its hooks.
func (f *Fixture) Unattended(room int64) []any {
	return []any{
		Get(f, func(tx store.Tx) ([]store.Schedule, error) { return tx.Schedules(room) }),
		Get(f, func(tx store.Tx) ([]store.Hook, error) { return tx.Hooks(room) }),
	}
}

func schedulesAndHooks(f *Fixture) {
	room, other := f.Room("ops"), f.Room("other")
	schedule := store.Schedule{Room: room.ID, Name: "Früh", Cron: "@daily", Post: json.RawMessage(`{}`), Due: noon, Last: store.Run{At: noon, Error: awkward}}
	hook := store.Hook{Room: room.ID, Name: "Früh", ID: "a", Secret: "s", Post: json.RawMessage(`{}`)}
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.PutSchedule(store.Schedule{Room: room.ID, Name: "FRÜH"}), tx.PutSeen(room.ID, "früh", map[string]string{"a.md": "1"}), tx.PutSchedule(schedule),
			tx.PutSchedule(store.Schedule{Room: room.ID, Name: "gone"}), tx.DeleteSchedule(room.ID, "Gone"),
			tx.PutHook(hook), tx.PutHook(store.Hook{Room: room.ID, Name: "gone", ID: "b"}), tx.DeleteHook("b"),
			tx.PutSchedule(store.Schedule{Room: other.ID, Name: "Früh"}), tx.PutHook(store.Hook{Room: other.ID, Name: "Früh", ID: "c"}))
	})
	f.Write(func(tx store.Tx) error { return tx.DeleteRoom(other.ID) })
	f.Equal(f.Unattended(room.ID), []any{[]store.Schedule{schedule}, []store.Hook{hook}})
	f.Equal(Get(f, func(tx store.Tx) (*store.Schedule, error) { return tx.Schedule(room.ID, "früh") }), &schedule)
	f.Equal(Get(f, func(tx store.Tx) (map[string]string, error) { return tx.Seen(room.ID, "Früh") }), map[string]string{"a.md": "1"})
	f.Equal(Get(f, func(tx store.Tx) (*store.Hook, error) { return tx.Hook("a") }), &hook)
	f.Is(f.Store.Read(f.Context(), func(tx store.Tx) error { _, err := tx.Hook("c"); return err }), store.ErrNotFound)
	f.Is(f.Store.Read(f.Context(), func(tx store.Tx) error { _, err := tx.Schedule(other.ID, "Früh"); return err }), store.ErrNotFound)
}

func about(f *Fixture) {
	room, other := f.Room("ops"), f.Room("other")
	f.Say(room, "erased", "kept")
	parts := record.About{{Text: awkward}, {Text: "kept", Room: room.ID, Seq: 2}, {Text: "erased", Room: room.ID, Seq: 1}, {Text: "deleted", Room: other.ID, Seq: 1}}
	f.Write(func(tx store.Tx) error { return errors.Join(tx.PutAbout(parts[1:]), tx.PutAbout(parts)) })
	f.Equal(Get(f, store.Tx.About), parts)
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.Erase(room, Entry(room, 1, "")), tx.DeleteRoom(other.ID))
	})
	f.Equal(Get(f, store.Tx.About), parts[:2])
}
