// Package sqlstore is the one implementation of store.Tx, in SQL that both SQLite and PostgreSQL
// run. What differs between them is behind Conn.
package sqlstore

import (
	"encoding/json"
	"errors"
	"math"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Querier runs statements, whose arguments are $1, $2 and so on. Arguments and columns are of the
// types int, int64, float64, bool, string and []byte. Text from outside goes as bytes or as JSON,
// since PostgreSQL's strings hold neither NUL nor broken UTF-8.
type Querier interface {
	// Exec may put a statement off, and so its error, until the next that has a result.
	Exec(query string, args ...any) error
	// Demand is Exec for a statement that must change a row. If it does not, its error is failure.
	Demand(failure error, query string, args ...any) error
	// Query calls each for every row, or until each returns ErrEnough. each must not use the Querier.
	Query(each func(Row) error, query string, args ...any) error
}

// ErrEnough ends a query early, and without failure.
var ErrEnough = errors.New("no more rows are wanted")

// Row is one row of a result.
type Row interface {
	Scan(columns ...any) error
}

// Conn is a transaction of one of the databases.
type Conn interface {
	Querier

	// Later is Query, but may put the statement off as Exec does.
	Later(each func(Row) error, query string, args ...any) error
	// Flush runs the statements that were put off.
	Flush() error
	// Together runs some statements that only read, in the way that costs least. Writes may wait for
	// them, so they must be as brief as a Write.
	Together(statements func() error) error
	// Lock keeps other Writes from the rows that "table WHERE condition" names until this one ends.
	// It does nothing in a Read, or where Writes never overlap.
	Lock(rows string, args ...any) error
	// Changed has a room's search index brought up to date after the commit.
	Changed(room int64)
	// Erased has what this Write removes leave the database's files. Such a Write may use the space
	// that is kept for a full disk.
	Erased()
	// Deleted has a room purged after the commit.
	Deleted(room int64)

	Announce(store.News)
	Dispatch(record.Turn) error
	// Queued has a host take a job that has just been stored, after the commit.
	Queued(store.Job) error
}

// Tx implements store.Tx.
type Tx struct {
	Conn

	Cache *Cache
}

var _ store.Tx = Tx{}

// Key is a room and a seq in one integer, the room in the high half. It is the primary key of a
// message, and names the thread that the message began. A room's log is thus one range of a table,
// with no index to keep beside it.
type Key = int64

const maxSeq = math.MaxUint32

// KeyOf gives a message's key. A seq out of range gives the nearer end of the room's range, where
// no message is.
func KeyOf(room, seq int64) Key { return room<<32 | min(max(seq, 0), maxSeq) }

// Split undoes KeyOf.
func Split(key Key) (room, seq int64) { return key >> 32, key & maxSeq }

// Bounds gives the keys between which a room's messages lie, or with before > 0 those below that seq.
func Bounds(room, before int64) (low, high Key) {
	if before == 0 {
		before = maxSeq
	}
	return KeyOf(room, 0), KeyOf(room, before)
}

// All runs a query and reads each of its rows.
func All[T any](q Querier, read func(Row, *T) error, query string, args ...any) ([]T, error) {
	var all []T
	if err := q.Query(appendTo(&all, read), query, args...); err != nil {
		return nil, err
	}
	return all, nil
}

func appendTo[T any](all *[]T, read func(Row, *T) error) func(Row) error {
	return func(row Row) error {
		var zero T
		*all = append(*all, zero)
		return read(row, &(*all)[len(*all)-1])
	}
}

// Value runs a query for one value, and gives the zero value if it has no row.
func Value[T any](q Querier, query string, args ...any) (value T, err error) {
	err = q.Query(func(row Row) error { return row.Scan(&value) }, query, args...)
	return value, err
}

// only gives the one result of a query by a unique key.
func only[T any](found []T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, store.ErrNotFound
	}
	return &found[0], nil
}

// ReadDoc reads a row that is one column of JSON.
func ReadDoc[T any](row Row, into *T) error {
	var doc []byte
	if err := row.Scan(&doc); err != nil {
		return err
	}
	return json.Unmarshal(doc, into)
}

func encode(record any) (string, error) {
	doc, err := json.Marshal(record)
	return string(doc), err
}

// put runs a statement that stores a record. The record's JSON is the argument after args.
func (tx Tx) put(record any, query string, args ...any) error {
	doc, err := encode(record)
	if err != nil {
		return err
	}
	return tx.Exec(query, append(args, doc)...)
}
