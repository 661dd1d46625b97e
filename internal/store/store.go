// Package store is the contract between the rest of Crows and a database. A store
// keeps records, hands out turns and slots, and carries news; it decides nothing.
package store

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/slots"
)

// The errors that the rules tell apart. A store may wrap them to say more.
var (
	ErrNotFound = errors.New("not found")
	ErrStale    = errors.New("the turn is closed, or another worker has it")
	ErrBusy     = errors.New("another process is running this store's turns")
	ErrFull     = errors.New("the disk is full")
)

// Store is safe for concurrent use.
type Store interface {
	Library

	// Read runs fn, which must not write. Each method of its Tx sees every earlier commit.
	Read(ctx context.Context, fn func(Tx) error) error
	// Write runs fn in a transaction, and returns nil only once that is on disk. If fn fails,
	// nothing is kept and its error is returned as it is. fn must not block or call the Store,
	// and may be run more than once. After any other error the outcome is unknown.
	Write(ctx context.Context, fn func(Tx) error) error

	// Start makes this process one that runs turns, or gives ErrBusy. If no other process can be
	// running turns, it first calls host.Alone. Then it gives host every Open turn and
	// every job that nobody has.
	Start(ctx context.Context, host Host) error
	// Stop ends calls to the Host, whose workers have ended, and lets others take its turns.
	Stop()
	// Broadcast sends news outside any transaction. It never blocks. This process hears it
	// before Broadcast returns; others may miss it.
	Broadcast(News)
	// Reserve waits for a slot, under limits that hold for all processes on the store together.
	// The caller calls release exactly once.
	Reserve(ctx context.Context, ticket slots.Ticket) (release func(), err error)

	Close() error
}

// Host is a flock, as its store sees it. Only Alone may block or call the Store.
type Host struct {
	// Alone may tidy up, through Write, what a crash left behind.
	Alone func() error
	// Take starts work on an Open turn. If another process takes the turn over, its Epoch grows.
	Take func(record.Turn)
	// Runs reports whether the host does jobs of this kind, and TakeJob gives it one, which may not
	// be due yet. If another process takes the job over, its Version changes.
	Runs    func(kind string) bool
	TakeJob func(Job)
	// Hear gets the news of every process. A Write's news comes in order, after its commit;
	// its own process hears it before Write returns and before its turns are taken.
	Hear func(News)
}

// Tx is one transaction. It is not safe for concurrent use.
type Tx interface {
	Catalog
	Log
	Turns
	Ledger
	Documents
	Embeddings
	Workflows
	Unattended
	Team
	Jobs
	Readers
	Topics

	// Announce sends news if this Write commits.
	Announce(News)
}

// Log holds messages. Each is read back with its ID, and with its room's present name as Nest.
type Log interface {
	// Append stores an entry whose Seq is the locked room's LastSeq + 1, and advances LastSeq.
	Append(room *record.Room, entry record.Entry, files []record.File) error
	// Entries gives those of the seqs that exist, in seq order.
	Entries(room *record.Room, seqs ...int64) ([]record.Entry, error)
	// Scan gives a span of the log, in seq order.
	Scan(room *record.Room, span Span) ([]record.Entry, error)
	// Pins gives the pinned entries, in seq order.
	Pins(room *record.Room) ([]record.Entry, error)
	// ByKey gives the entry with this idempotency key, or ErrNotFound.
	ByKey(room *record.Room, key string) (record.Entry, error)
	// File gives a message's n-th file, from 0, or ErrNotFound.
	File(room *record.Room, seq int64, n int) (record.File, error)
	// PutPartTexts keeps the Text of each of a message's parts, until the message is erased or the part's
	// document goes. It keeps nothing of a document that has gone already.
	PutPartTexts(room *record.Room, seq int64, parts []record.Part) error
	// PartText gives the text of the part at a place from 1, or ErrNotFound.
	PartText(room *record.Room, seq int64, place int) (string, error)
	// Readings gives a message's files as a model gets them: with Data only for an image that has
	// no Picture.
	Readings(room *record.Room, seq int64) ([]record.File, error)
	// SaveEntry replaces an entry by one that has the same body.
	SaveEntry(room *record.Room, entry record.Entry) error
	SetPinned(room *record.Room, seq int64, pinned bool) error
	// Erase replaces the entry that has blank's Seq. The old text leaves the search index and the
	// database's files, with the message's files, and the Work and call Output of the turn that
	// it closed.
	Erase(room *record.Room, blank record.Entry) error
}

// Span is a part of a log: at most Limit entries with After < seq < Before.
type Span struct {
	After   int64
	Before  int64 // 0: no bound
	Limit   int
	Newest  bool // take the last Limit entries, not the first
	History bool // only entries that are History, and of one topic: without Topic, the main log
	// Topic keeps to one topic, or to record.MainLog.
	Topic string
	// MaxBytes, unless it is 0, ends the span after the entry whose text passes it, but not before the second.
	MaxBytes int
}

// Handle is a Store as programs outside this module hold it: they can only pass it on and close it.
type Handle struct{ store Store }

// Wrap hides a store in a handle.
func Wrap(s Store) *Handle { return &Handle{s} }

// Unwrap gives a handle's store.
func Unwrap(h *Handle) Store { return h.store }

// Close closes the database. Close its flock first.
func (h *Handle) Close() error { return h.store.Close() }
