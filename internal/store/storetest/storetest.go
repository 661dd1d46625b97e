// Package storetest is the conformance suite of store.Store, which every store runs.
package storetest

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Database makes an empty database, and gives the function that opens it, as often as wanted.
type Database func(t *testing.T) (open func() (*store.Handle, error))

// Run runs the suite.
func Run(t *testing.T, database Database) {
	for name, test := range map[string]func(*Fixture){
		"Crows": crows, "CrowsAfterRollback": crowsAfterRollback, "Rooms": rooms, "DeleteRoom": deleteRoom, "People": people,
		"Sessions": sessions, "Marks": marks, "Topics": topics,
		"Entries": entries, "Scan": scan, "PinsAndKeys": pinsAndKeys, "Erase": erase,
		"Search": messageSearch, "SearchAcrossSegments": searchAcrossSegments, "RankMessages": rankMessages,
		"Documents": documents, "Embeddings": embeddings, "LargeDocument": largeDocument,
		"Streams": streams, "PassagesAt": passagesAt, "Counts": counts, "WriteAfterAShortScan": writeAfterAShortScan,
		"Turns": turns, "Thread": thread, "OneItem": oneItem, "Backlog": backlog, "Calls": calls, "Spends": spends,
		"Rollback": rollback, "ConcurrentWrites": concurrentWrites, "Closed": closed,
		"News": news, "Dispatch": dispatch, "Restart": restart, "WriteFromOutside": writeFromOutside,
		"Jobs": jobs, "JobsGo": jobsGo, "JobsOutliveTheirHost": jobsOutliveTheirHost, "SchedulesAndHooks": schedulesAndHooks, "About": about,
		"Rotation": rotation, "ProviderLimits": providerLimits, "Spacing": spacing, "GivingUp": givingUp,
	} {
		t.Run(name, func(t *testing.T) { test(New(t, database)) })
	}
	t.Run("OpenTogether", func(t *testing.T) { openTogether(t, database) })
}

// Fixture is an open store, whose helpers end the test at the first error.
type Fixture struct {
	testing.TB

	Store store.Store
	open  func() (*store.Handle, error)
}

// New opens a new database.
func New(t *testing.T, database Database) *Fixture { return Open(t, database(t)) }

// Open opens a store until the end of the test.
func Open(t testing.TB, open func() (*store.Handle, error)) *Fixture {
	t.Helper()
	f := &Fixture{TB: t, open: open}
	handle, err := open()
	f.Must(err)
	f.Store = store.Unwrap(handle)
	t.Cleanup(func() { f.Must(handle.Close()) })
	return f
}

// Another opens the same database once more, as another process would.
func (f *Fixture) Another() *Fixture { return Open(f.TB, f.open) }

// Must ends the test if there is an error.
func (f *Fixture) Must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// Is ends the test unless err is want.
func (f *Fixture) Is(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got error %v, want %v", err, want)
	}
}

// Equal ends the test unless two values are deeply equal.
func (f *Fixture) Equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		g, _ := json.Marshal(got)
		w, _ := json.Marshal(want)
		f.Fatalf("\n got %T %.2000s\nwant %T %.2000s", got, g, want, w)
	}
}

// Write runs a Write that must succeed.
func (f *Fixture) Write(fn func(store.Tx) error) {
	f.Helper()
	f.Must(f.Store.Write(f.Context(), fn))
}

// Get runs a Read of one value.
func Get[T any](f *Fixture, fn func(store.Tx) (T, error)) (value T) {
	f.Helper()
	f.Must(f.Store.Read(f.Context(), func(tx store.Tx) (err error) {
		value, err = fn(tx)
		return err
	}))
	return value
}

// Room makes a room.
func (f *Fixture) Room(name string) (room *record.Room) {
	f.Helper()
	f.Write(func(tx store.Tx) error {
		room = &record.Room{Nest: record.Nest{Name: name}}
		return tx.PutRoom(room)
	})
	return room
}

// Say appends plain messages in one Write.
func (f *Fixture) Say(room *record.Room, bodies ...string) {
	f.Helper()
	f.Write(func(tx store.Tx) error { return say(tx, room.ID, bodies...) })
}

func say(tx store.Tx, id int64, bodies ...string) error {
	room, err := tx.RoomByID(id)
	for i := 0; i < len(bodies) && err == nil; i++ {
		err = tx.Append(room, Entry(room, room.LastSeq+1, bodies[i]), nil)
	}
	return err
}

// Entry gives a plain message, as a store gives it back.
func Entry(room *record.Room, seq int64, body string) record.Entry {
	return record.Entry{Root: seq, History: true, Message: record.Message{
		ID: record.MessageID(room.ID, seq), Seq: seq, Nest: room.Name, Author: "owner", Kind: "say", Body: body,
		CreatedAt: time.Now().UTC().Truncate(time.Microsecond),
	}}
}

// Turn gives the n-th turn of the thread at seq 1.
func Turn(room *record.Room, n int, state record.State) record.Turn {
	return record.Turn{
		TurnKey: record.TurnKey{Room: room.ID, Root: 1, N: n},
		Request: 1, Crow: "Hugin", Purpose: record.ToAnswer, Retry: n, OpenedAt: noon, State: state,
	}
}

// Dispatch adds an open turn and dispatches it.
func (f *Fixture) Dispatch(turn record.Turn) {
	f.Helper()
	f.Write(func(tx store.Tx) error { return errors.Join(tx.AddTurn(turn), tx.Dispatch(turn)) })
}

// Host records what a store gives its host.
type Host struct {
	Taken chan record.Turn
	Heard chan store.News
	Jobs  chan store.Job
	Alone bool
}

// Start starts the store.
func (f *Fixture) Start() *Host {
	f.Helper()
	h := &Host{Taken: make(chan record.Turn, 4096), Heard: make(chan store.News, 4096), Jobs: make(chan store.Job, 4096)}
	f.Must(f.Store.Start(f.Context(), store.Host{
		Alone: func() error {
			h.Alone = true
			return f.Store.Write(f.Context(), store.Tx.LockCatalog)
		},
		Take:    func(turn record.Turn) { h.Taken <- turn },
		Runs:    func(kind string) bool { return kind == "chore" },
		TakeJob: func(job store.Job) { h.Jobs <- job },
		Hear:    func(news store.News) { h.Heard <- news },
	}))
	return h
}

// Await receives from a channel, and ends a test that would otherwise hang.
func Await[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	select {
	case value = <-from:
	case <-ctx.Done():
		t.Fatalf("no %T came", value)
	}
	return value
}

var (
	noon       = time.Date(2026, 12, 25, 12, 0, 0, 123_000_000, time.UTC)
	errRefused = errors.New("refused")
)

// awkward is text that a careless store would mangle.
const awkward = "a\x00b '); DROP TABLE rooms; -- \\u0000 \"烏\" 🐦\r\n"
