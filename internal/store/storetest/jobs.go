package storetest

import (
	"encoding/json"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Job gives a job of the kind that a Host runs.
func Job(name string) store.Job {
	return store.Job{JobKey: store.JobKey{Kind: "chore", Name: name}, Due: noon, Data: awkward}
}

// QueueJobs does so in one Write.
func (f *Fixture) QueueJobs(jobs ...store.Job) {
	f.Helper()
	f.Write(func(tx store.Tx) (err error) {
		for _, job := range jobs {
			err = errors.Join(err, tx.QueueJob(job))
		}
		return err
	})
}

// Jobs gives the stored jobs of the kind that a Host runs.
func (f *Fixture) Jobs() []store.Job {
	return Get(f, func(tx store.Tx) ([]store.Job, error) { return tx.Jobs("chore") })
}

func jobs(f *Fixture) {
	host := f.Start()
	f.Is(f.Store.Write(f.Context(), func(tx store.Tx) error { return errors.Join(tx.QueueJob(Job("undone")), errRefused) }), errRefused)
	f.QueueJobs(store.Job{JobKey: store.JobKey{Kind: "unknown", Name: "a"}}, Job("a"))
	first, want := Await(f, host.Jobs), Job("a")
	want.Version = first.Version
	f.Equal(first, want)
	f.Equal(f.Jobs(), []store.Job{want})

	// Whoever has the job that was replaced can neither end nor postpone the new one.
	f.QueueJobs(Job("a"))
	second := Await(f, host.Jobs)
	first.Failures = 7
	f.Write(func(tx store.Tx) error { return errors.Join(tx.RequeueJob(first), tx.EndJob(first)) })
	f.Equal(f.Jobs(), []store.Job{second})

	second.Failures, second.Error = 1, awkward
	f.Write(func(tx store.Tx) error { return tx.RequeueJob(second) })
	third := Await(f, host.Jobs)
	f.Equal(third.Error, awkward)
	f.Write(func(tx store.Tx) error { return tx.EndJob(third) })
	f.Write(func(tx store.Tx) error { return tx.RequeueJob(third) })
	f.Is(f.Store.Read(f.Context(), func(tx store.Tx) error { _, err := tx.Job(third.JobKey); return err }), store.ErrNotFound)
}

func jobsGo(f *Fixture) {
	room, ofRoom := f.Room("ops"), Job("of the room")
	ofRoom.Room = room.ID
	f.QueueJobs(ofRoom, Job("dropped"), Job("kept"))
	f.Write(func(tx store.Tx) error { return errors.Join(tx.DeleteRoom(room.ID), tx.DropJob(Job("dropped").JobKey)) })
	left := f.Jobs()
	f.Equal(len(left), 1)
	f.Equal(left[0].Name, "kept")
}

func jobsOutliveTheirHost(f *Fixture) {
	f.QueueJobs(Job("before"))
	f.Equal(Await(f, f.Start().Jobs).Name, "before")
	f.Store.Stop()

	host := f.Another().Start()
	f.Equal(Await(f, host.Jobs).Name, "before")
	f.QueueJobs(Job("from outside"))
	f.Equal(Await(f, host.Jobs).Name, "from outside")
}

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
