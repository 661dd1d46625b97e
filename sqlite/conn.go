package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"crows.example/crows/internal/store/sqlstore"
)

const waitForLocks = "busy_timeout(10000)"

var (
	writerPragmas = []string{waitForLocks, "journal_mode(WAL)", "synchronous(FULL)", "secure_delete(ON)",
		"temp_store(MEMORY)", "journal_size_limit(16777216)"}
	// A reader's cache is emptied by every commit, so a large one would only take memory.
	readerPragmas = []string{waitForLocks, "query_only(ON)", "temp_store(MEMORY)", "cache_size(-512)"}
)

// address gives the URI of an absolute path, in which any character may occur.
func address(path string, pragmas []string) string { return addressAs("rw", path, pragmas) }

func addressAs(mode, path string, pragmas []string) string {
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"mode": {mode}, "_pragma": pragmas}.Encode(),
	}
	return uri.String()
}

// conn is one connection, which keeps every statement prepared. It speaks to the driver directly:
// the locks and conversions of database/sql cost about as much as these statements do.
type conn struct {
	raw      driver.Conn
	prepared map[string]statement
	args     []driver.NamedValue
	touched  bool // a statement may have changed something since this was last cleared
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func connect(path string, pragmas []string) (*conn, error) {
	raw, err := (&sqlite.Driver{}).Open(address(path, pragmas))
	if err != nil {
		return nil, explain(err)
	}
	return &conn{raw: raw, prepared: map[string]statement{}}, nil
}

// withConn runs fn on a connection of its own.
func withConn(path string, pragmas []string, fn func(*conn) error) error {
	c, err := connect(path, pragmas)
	if err != nil {
		return err
	}
	defer c.close()
	return fn(c)
}

// set changes a setting of the connection. Such a pragma acts when it is prepared, so it is not kept.
func (c *conn) set(pragma string) {
	if stmt, err := c.raw.Prepare("PRAGMA " + pragma); err == nil {
		stmt.Close()
	}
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

// prepare finds a statement, and puts its arguments in c.args.
func (c *conn) prepare(query string, args []any) (statement, error) {
	c.args = c.args[:0]
	for i, arg := range args {
		if n, ok := arg.(int); ok {
			arg = int64(n)
		}
		c.args = append(c.args, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	if stmt, ok := c.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := c.raw.Prepare(query)
	if err != nil {
		return nil, explain(err)
	}
	c.prepared[query] = stmt.(statement)
	return c.prepared[query], nil
}

func (c *conn) Exec(query string, args ...any) error {
	c.touched = true
	_, err := c.run(query, args)
	return err
}

func (c *conn) Demand(failure error, query string, args ...any) error {
	if changed, err := c.run(query, args); !changed {
		return cmp.Or(err, failure)
	}
	c.touched = true
	return nil
}

// run runs a statement that has no rows, and reports whether it changed one.
func (c *conn) run(query string, args []any) (changed bool, err error) {
	stmt, err := c.prepare(query, args)
	if err != nil {
		return false, err
	}
	result, err := stmt.ExecContext(context.Background(), c.args)
	clear(c.args)
	if err != nil {
		c.touched = true // some failures end the transaction
		return false, explain(err)
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func (c *conn) Query(each func(sqlstore.Row) error, query string, args ...any) error {
	stmt, err := c.prepare(query, args)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(context.Background(), c.args)
	if err != nil {
		c.touched = true // some failures end the transaction
		return explain(err)
	}
	defer rows.Close()
	values := make(row, len(rows.Columns()))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			c.touched = true
			return explain(err)
		}
		if err := each(&values); errors.Is(err, sqlstore.ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (c *conn) close() error {
	for _, stmt := range c.prepared {
		stmt.Close()
	}
	return c.raw.Close()
}

type row []driver.Value

func (r *row) Scan(columns ...any) error {
	for i, column := range columns {
		value := (*r)[i]
		n, ok := value.(int64)
		switch column := column.(type) {
		case *int64:
			*column = n
		case *sql.NullInt64:
			*column, ok = sql.NullInt64{Int64: n, Valid: ok}, ok || value == nil
		case *int:
			*column = int(n)
		case *bool:
			*column = n != 0
		case *float64:
			*column, ok = value.(float64)
		case *string:
			*column, ok = value.(string)
		case *[]byte:
			if text, isText := value.(string); isText {
				value = []byte(text)
			}
			*column, ok = value.([]byte)
			ok = ok || value == nil
		default:
			ok = false
		}
		if !ok {
			return fmt.Errorf("column %d holds a %T, which does not fit a %T", i, value, column)
		}
	}
	return nil
}
