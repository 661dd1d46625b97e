package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"

	"crows.example/crows"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// moved lists the tables that both databases have. The rest is derived, or is about running servers.
var moved = []string{"catalog", "crows", "people", "rooms", "messages", "files", "part_texts", "turns", "prompts", "calls", "spends", "sessions", "marks", "deleted_rooms", "workflows", "jobs", "schedules", "hooks", "topics", "about",
	"numbers", "documents", "chunks", "passages", "segments", "blocks", "stale", "garbage", "message_vectors", "passage_vectors"}

// Move copies a SQLite store into an empty PostgreSQL one, all of it or nothing: crows, nests,
// people, messages, files, documents, traces, usage and open turns. No flock may be running on either.
// The SQLite store is left as it was.
func Move(ctx context.Context, from, to *crows.Store) error {
	source := store.Unwrap(from)
	target, ok := store.Unwrap(to).(*db)
	if _, same := source.(*db); same || !ok {
		return errors.New("only a SQLite store can be moved, and only into PostgreSQL")
	}
	if err := source.Start(ctx, store.Host{}); errors.Is(err, store.ErrBusy) {
		return fmt.Errorf("%w, so stop it before moving the store", err)
	} else if err != nil {
		return err
	}
	defer source.Stop()
	// A Write that writes nothing keeps everyone else from changing the store meanwhile.
	return source.Write(ctx, func(from store.Tx) error {
		return target.write(ctx, func(t *tx) error { return t.copyStore(from.(sqlstore.Querier)) })
	})
}

func (t *tx) copyStore(from sqlstore.Querier) error {
	t.later(`SET LOCAL idle_in_transaction_session_timeout = 0`)
	t.later(`SET LOCAL statement_timeout = 0`)
	t.later(`SELECT FROM catalog FOR UPDATE`)
	used, err := sqlstore.Value[bool](t, `SELECT EXISTS (SELECT FROM crows UNION ALL SELECT FROM rooms
		UNION ALL SELECT FROM people UNION ALL SELECT FROM spends UNION ALL SELECT FROM servers)`)
	if err != nil {
		return err
	}
	if used {
		return errors.New("the PostgreSQL database has been used by Crows already, so move into a new one before starting any server on it")
	}
	t.later(`DELETE FROM catalog`)
	for _, table := range moved {
		if err := t.copyTable(from, table); err != nil {
			return fmt.Errorf("cannot move the table %s: %w", table, err)
		}
	}
	// The ids of what was deleted stay used: clients may still hold them.
	for _, table := range []string{"rooms", "topics"} {
		last, err := sqlstore.Value[int64](from, `SELECT seq FROM sqlite_sequence WHERE name = $1`, table)
		if err != nil {
			return err
		}
		t.later(`SELECT setval(pg_get_serial_sequence($1, 'id'), $2, false)`, table, last+1)
	}
	t.later(`ANALYZE ` + strings.Join(moved, ", "))
	return nil
}

// goTypes gives, by a column's type in PostgreSQL, what to read its twin in SQLite as.
// Text is read as bytes, since those can be NULL.
var goTypes = map[string]reflect.Type{
	"bigint": reflect.TypeFor[int64](), "boolean": reflect.TypeFor[bool](), "double precision": reflect.TypeFor[float64](),
	"text": reflect.TypeFor[[]byte](), "bytea": reflect.TypeFor[[]byte](),
}

// copyTable takes the columns from SQLite's own list, so that none can be forgotten.
func (t *tx) copyTable(from sqlstore.Querier, table string) error {
	columns, err := sqlstore.All(from, func(row sqlstore.Row, name *string) error { return row.Scan(name) },
		`SELECT name FROM pragma_table_info($1)`, table)
	if err != nil {
		return err
	}
	values := make([]any, len(columns))
	for i, column := range columns {
		kind, err := sqlstore.Value[string](t, `SELECT atttypid::regtype::text FROM pg_attribute
			WHERE attrelid = $1::text::regclass AND attname = $2`, table, column)
		if err != nil {
			return err
		}
		values[i] = reflect.New(goTypes[kind]).Interface()
		if column == "place" { // the one number that may be NULL
			values[i] = new(sql.NullInt64)
		}
	}
	return t.copyRows(table, columns, func(each func([]any) error) error {
		return from.Query(func(row sqlstore.Row) error {
			if err := row.Scan(values...); err != nil {
				return err
			}
			return each(values)
		}, `SELECT `+strings.Join(columns, ", ")+` FROM `+table)
	})
}

// copyRows streams the rows that read gives into a table.
func (t *tx) copyRows(table string, columns []string, read func(each func([]any) error) error) error {
	var readErr error
	next, stop := iter.Pull(func(yield func([]any) bool) {
		readErr = read(func(values []any) error {
			if !yield(values) {
				return context.Canceled
			}
			return nil
		})
	})
	defer stop()
	if err := t.Flush(); err != nil {
		return err
	}
	_, err := t.conn.CopyFrom(t.ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		values, _ := next()
		return values, readErr
	}))
	return t.fail(err)
}
