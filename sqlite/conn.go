package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"zombiezen.com/go/sqlite"

	"crows.example/crows/internal/store/sqlstore"
)

const waitForLocks = "busy_timeout(10000)"

var (
	writerPragmas = []string{waitForLocks, "journal_mode(WAL)", "synchronous(FULL)", "secure_delete(ON)",
		"temp_store(MEMORY)", "journal_size_limit(16777216)"}
	// A reader's cache is emptied by every commit, so a large one would only take memory.
	readerPragmas = []string{waitForLocks, "query_only(ON)", "temp_store(MEMORY)", "cache_size(-512)"}
)

// conn is one connection, which keeps every statement prepared. It does without database/sql, whose
// locks and conversions cost about as much as these statements do.
type conn struct {
	raw      *sqlite.Conn
	prepared map[string]*sqlite.Stmt
	touched  bool // a statement may have changed something since this was last cleared
}

func connect(path string, mode sqlite.OpenFlags, pragmas []string) (*conn, error) {
	raw, err := sqlite.OpenConn(path, mode)
	if err != nil {
		return nil, explain(err)
	}
	raw.SetBusyTimeout(0) // the library's default is to wait for a lock for ever
	c := &conn{raw: raw, prepared: map[string]*sqlite.Stmt{}}
	for _, pragma := range pragmas {
		if err := c.set(pragma); err != nil {
			raw.Close()
			return nil, err
		}
	}
	return c, nil
}

// withConn runs fn on a connection of its own.
func withConn(path string, pragmas []string, fn func(*conn) error) error {
	c, err := connect(path, sqlite.OpenReadWrite, pragmas)
	if err != nil {
		return err
	}
	defer c.close()
	return fn(c)
}

func (c *conn) close() error { return c.raw.Close() }

// set changes a setting of the connection. Such a pragma acts when it is prepared, so it is not kept.
func (c *conn) set(pragma string) error {
	stmt, _, err := c.raw.PrepareTransient("PRAGMA " + pragma)
	if err != nil {
		return explain(err)
	}
	_, err = stmt.Step()
	return explain(cmp.Or(err, stmt.Finalize()))
}

// hasTables reports whether the database has all of these tables.
func (c *conn) hasTables(names ...string) (bool, error) {
	for _, name := range names {
		if has, err := sqlstore.Value[bool](c, `SELECT TRUE FROM sqlite_schema WHERE name = $1`, name); !has {
			return false, err
		}
	}
	return true, nil
}

// copyInto writes a clean copy of the database into an empty file.
func (c *conn) copyInto(ctx context.Context, dest string) error {
	c.raw.SetInterrupt(ctx.Done())
	defer c.raw.SetInterrupt(nil)
	if err := c.Exec(`VACUUM INTO $1`, dest); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

// rollBack fails only where SQLite has rolled back by itself.
func (c *conn) rollBack() { _ = c.Exec(`ROLLBACK`) }

func ignoreRow(sqlstore.Row) error { return nil }

func (c *conn) Exec(query string, args ...any) error {
	c.touched = true
	return c.Query(ignoreRow, query, args...)
}

func (c *conn) Demand(failure error, query string, args ...any) error {
	if err := c.Query(ignoreRow, query, args...); err != nil || c.raw.Changes() == 0 {
		return cmp.Or(err, failure)
	}
	c.touched = true
	return nil
}

func (c *conn) Query(each func(sqlstore.Row) error, query string, args ...any) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	defer release(stmt, args)
	if err := bind(stmt, args); err != nil {
		return err
	}
	for {
		found, err := stmt.Step()
		if err != nil {
			c.touched = true // some failures end the transaction
			return explain(err)
		}
		if !found {
			return nil
		}
		if err := each(row{stmt}); errors.Is(err, sqlstore.ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (c *conn) prepare(query string) (*sqlite.Stmt, error) {
	if stmt, ok := c.prepared[query]; ok {
		return stmt, nil
	}
	// To SQLite, $2 is a name, and it is ?2 that means the second argument.
	stmt, err := c.raw.Prepare(strings.ReplaceAll(query, "$", "?"))
	if err != nil {
		return nil, explain(err)
	}
	c.prepared[query] = stmt
	return stmt, nil
}

func bind(stmt *sqlite.Stmt, args []any) error {
	for i, arg := range args {
		switch arg := arg.(type) {
		case int:
			stmt.BindInt64(i+1, int64(arg))
		case int64:
			stmt.BindInt64(i+1, arg)
		case float64:
			stmt.BindFloat(i+1, arg)
		case bool:
			stmt.BindBool(i+1, arg)
		case string:
			stmt.BindText(i+1, arg)
		case []byte:
			if arg == nil {
				stmt.BindNull(i + 1)
			} else {
				stmt.BindBytes(i+1, arg)
			}
		default:
			return fmt.Errorf("argument %d is a %T, which cannot be stored", i+1, arg)
		}
	}
	return nil
}

// release ends a statement's run, and frees SQLite's copies of its texts. Clearing the numbers too would
// have some statements planned anew.
func release(stmt *sqlite.Stmt, args []any) {
	_ = stmt.Reset() // Step has told of any failure
	for i, arg := range args {
		switch arg.(type) {
		case string, []byte:
			stmt.BindNull(i + 1)
		}
	}
}

// row is the row that a statement stands on.
type row struct{ stmt *sqlite.Stmt }

// Scan refuses a value of another type, which SQLite would convert without a word.
func (r row) Scan(columns ...any) error {
	for i, column := range columns {
		holds := r.stmt.ColumnType(i)
		fits := holds == sqlite.TypeInteger
		switch column := column.(type) {
		case *int64:
			*column = r.stmt.ColumnInt64(i)
		case *sql.NullInt64:
			*column, fits = sql.NullInt64{Int64: r.stmt.ColumnInt64(i), Valid: fits}, fits || holds == sqlite.TypeNull
		case *int:
			*column = r.stmt.ColumnInt(i)
		case *bool:
			*column = r.stmt.ColumnBool(i)
		case *float64:
			*column, fits = r.stmt.ColumnFloat(i), holds == sqlite.TypeFloat
		case *string:
			*column, fits = r.stmt.ColumnText(i), holds == sqlite.TypeText
		case *[]byte:
			*column, fits = nil, holds == sqlite.TypeNull
			if holds == sqlite.TypeBlob || holds == sqlite.TypeText {
				*column, fits = make([]byte, r.stmt.ColumnLen(i)), true
				r.stmt.ColumnBytes(i, *column)
			}
		default:
			fits = false
		}
		if !fits {
			return fmt.Errorf("column %d holds a %v, which does not fit a %T", i, holds, column)
		}
	}
	return nil
}
