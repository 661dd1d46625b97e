// Package query runs one SELECT, which may be anybody's text, on tables in memory.
//
// Each query has an empty SQLite database of its own, in which the tables that it names are virtual.
// So nothing is copied or written to a file, and nothing else is there to be reached. The package
// calls SQLite itself, since the driver has no way to bound one connection's memory.
package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/rules/words"
)

const (
	// A query may run so long, and waits for its turn long enough to outlast one that does.
	maxTime, maxWait = 10 * time.Second, 15 * time.Second

	maxSQLBytes = 20_000
	// SQLite cannot be stopped inside a function, and some take the square of their texts' lengths.
	maxValueBytes = 100_000
)

// Error is what is wrong with a query. Its text names the cause and the fix.
type Error string

func (e Error) Error() string { return string(e) }

// NoTable is the error of a query that names a table which it was not given.
type NoTable string

func (e NoTable) Error() string { return "no such table: " + string(e) }

// ErrBusy is the error of a query that did not get its turn.
var ErrBusy = errors.New("too many queries are running; try again in a moment")

const (
	errNotSelect Error = "only one SELECT can be run, and only on the tables"
	errTooSlow   Error = "the query was stopped after 10 s; give each join its condition and each recursion its end, or ask for less"
	errMemory    Error = "the query needs more memory than it may have; sort, join or select less"
)

// Result is what a query gives.
type Result struct {
	Columns []string
	Rows    [][]any // of nil, int64, float64 and string
	Total   int     // how many rows it has, kept or not
}

// Keep bounds the rows of a result that are kept. The rest are only counted.
type Keep struct{ Rows, Bytes int }

// Of gives the rows that it keeps of some.
func (k Keep) Of(rows [][]any) [][]any {
	n := 0
	for ; n < min(len(rows), k.Rows) && sizeOf(rows[n]) <= k.Bytes; n++ {
		k.Bytes -= sizeOf(rows[n])
	}
	return slices.Clone(rows[:n])
}

func sizeOf(row []any) (size int) {
	for _, value := range row {
		text, _ := value.(string)
		size += len(text) + 2
	}
	return size
}

// Run runs a query on tables, which are keyed by their names.
func Run(ctx context.Context, sql string, tables map[string]*tabular.Table, keep Keep) (Result, error) {
	if len(sql) > maxSQLBytes || strings.Contains(sql, "\x00") {
		return Result{}, Error(fmt.Sprintf("a query is text of at most %d bytes; shorten it", maxSQLBytes))
	}
	select {
	case place := <-places:
		return runAt(ctx, place, sql, tables, keep)
	case <-time.After(maxWait):
		return Result{}, ErrBusy
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

// runAt returns on time even where SQLite is slow to notice. The place is free only once it has.
func runAt(ctx context.Context, place int, sql string, tables map[string]*tabular.Table, keep Keep) (Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, errTooSlow)
	defer cancel()
	var result Result
	done := make(chan error, 1)
	go func() {
		s := &session{ctx: ctx, tls: libc.NewTLS(), indexes: map[indexKey]*index{}}
		running[place].Store(s)
		err := s.open(tables)
		if err == nil {
			result, err = s.run(sql, keep)
		}
		s.close()
		running[place].Store(nil)
		places <- place
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return Result{}, context.Cause(ctx)
}

// session is one query at work. SQLite calls back only on the goroutine that called it.
type session struct {
	ctx     context.Context
	tls     *libc.TLS
	db      uintptr
	owned   []uintptr // C memory, to free at the end
	scratch uintptr   // for one text on its way to SQLite
	used    int64     // bytes of its share of memory

	tables  []*tabular.Table
	cursors []cursor
	indexes map[indexKey]*index
	samples []*sample
}

func (s *session) cString(text string) uintptr {
	p, err := libc.CString(text)
	if err != nil {
		panic(err) // as Go does when memory runs out
	}
	s.owned = append(s.owned, p)
	return p
}

// cBytes gives zeroed C memory.
func (s *session) cBytes(n uintptr) uintptr { return s.cString(strings.Repeat("\x00", int(n))) }

func (s *session) open(tables map[string]*tabular.Table) error {
	out, tls := s.cBytes(32), s.tls
	code := sqlite3.Xsqlite3_open_v2(tls, s.cString(":memory:"), out, sqlite3.SQLITE_OPEN_READWRITE|sqlite3.SQLITE_OPEN_NOMUTEX, 0)
	if s.db = *at[uintptr](out); code != sqlite3.SQLITE_OK {
		return errMemory
	}
	if !isCounted {
		return Error("queries are off, since this program used SQLite before Crows could bound their memory")
	}
	// A misspelt "column" must be an error, and not a text.
	sqlite3.Xsqlite3_db_config(tls, s.db, sqlite3.SQLITE_DBCONFIG_DQS_DML, libc.VaList(out, int32(0), uintptr(0)))
	for limit, most := range map[int32]int32{sqlite3.SQLITE_LIMIT_LENGTH: maxValueBytes, sqlite3.SQLITE_LIMIT_ATTACHED: 0, sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 200} {
		sqlite3.Xsqlite3_limit(tls, s.db, limit, most)
	}
	code = sqlite3.Xsqlite3_exec(tls, s.db, s.cString("PRAGMA temp_store = MEMORY"), 0, 0, 0) |
		sqlite3.Xsqlite3_drop_modules(tls, s.db, 0) | s.addTables(tables) | s.addFunctions() |
		sqlite3.Xsqlite3_set_authorizer(tls, s.db, callback(authorize), 0)
	if code != sqlite3.SQLITE_OK {
		return errMemory
	}
	const stepsBetweenLooks = 10_000
	sqlite3.Xsqlite3_progress_handler(tls, s.db, stepsBetweenLooks, callback(progress), 0)
	return nil
}

func (s *session) close() {
	sqlite3.Xsqlite3_close_v2(s.tls, s.db)
	for _, p := range s.owned {
		libc.Xfree(s.tls, p)
	}
	s.tls.Close()
	taken.Add(-s.used)
}

func authorize(_ *libc.TLS, _ uintptr, action int32, _, _, _, _ uintptr) int32 {
	switch action {
	case sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE:
		return sqlite3.SQLITE_OK
	}
	return sqlite3.SQLITE_DENY
}

// progress stops a query whose time is up, and lets all other work go first.
func progress(tls *libc.TLS, _ uintptr) int32 {
	runtime.Gosched()
	return libc.Bool32(sessionOf(tls).ctx.Err() != nil)
}

func (s *session) run(sql string, keep Keep) (r Result, err error) {
	out, tls := s.cBytes(16), s.tls
	prepare := func(text uintptr) (statement, rest uintptr, code int32) {
		code = sqlite3.Xsqlite3_prepare_v2(tls, s.db, text, -1, out, out+8)
		return *at[uintptr](out), *at[uintptr](out + 8), code
	}
	statement, rest, code := prepare(s.cString(sql))
	if code != sqlite3.SQLITE_OK {
		return r, s.explain(code)
	}
	defer sqlite3.Xsqlite3_finalize(tls, statement)
	second, _, code := prepare(rest)
	sqlite3.Xsqlite3_finalize(tls, second)
	width := sqlite3.Xsqlite3_column_count(tls, statement)
	if second != 0 || code != sqlite3.SQLITE_OK || width == 0 || sqlite3.Xsqlite3_stmt_readonly(tls, statement) == 0 || sqlite3.Xsqlite3_stmt_isexplain(tls, statement) != 0 {
		return r, errNotSelect
	}
	for i := range width {
		r.Columns = append(r.Columns, libc.GoString(sqlite3.Xsqlite3_column_name(tls, statement, i)))
	}
	for r.Rows = [][]any{}; ; r.Total++ {
		if code = sqlite3.Xsqlite3_step(tls, statement); code == sqlite3.SQLITE_DONE {
			return r, nil
		} else if code != sqlite3.SQLITE_ROW {
			return Result{}, s.explain(code)
		}
		if r.Total >= keep.Rows || keep.Bytes < 0 {
			continue
		}
		row := make([]any, width)
		for i := range row {
			row[i] = valueOf(tls, sqlite3.Xsqlite3_column_value(tls, statement, int32(i)))
		}
		const perValue = 32
		if !s.take(int64(sizeOf(row) + perValue*len(row))) {
			return Result{}, errMemory
		}
		if keep.Bytes -= sizeOf(row); keep.Bytes >= 0 {
			r.Rows = append(r.Rows, row)
		}
	}
}

func valueOf(tls *libc.TLS, value uintptr) any {
	switch sqlite3.Xsqlite3_value_type(tls, value) {
	case sqlite3.SQLITE_NULL:
		return nil
	case sqlite3.SQLITE_INTEGER:
		return sqlite3.Xsqlite3_value_int64(tls, value)
	case sqlite3.SQLITE_FLOAT:
		if n := sqlite3.Xsqlite3_value_double(tls, value); !math.IsInf(n, 0) { // which JSON cannot hold
			return n
		}
	}
	return words.Storable(libc.GoString(sqlite3.Xsqlite3_value_text(tls, value)))
}

var noTable = regexp.MustCompile(`^no such table: (?:main\.)?(.*)`)

func (s *session) explain(code int32) error {
	message := words.Storable(libc.GoString(sqlite3.Xsqlite3_errmsg(s.tls, s.db)))
	switch m := noTable.FindStringSubmatch(message); {
	case code == sqlite3.SQLITE_NOMEM:
		return errMemory
	case code == sqlite3.SQLITE_AUTH || strings.HasSuffix(message, "may not be modified"):
		return errNotSelect
	case code == sqlite3.SQLITE_TOOBIG:
		return Error(fmt.Sprintf("a value or a sorted row would have more than %d bytes; select less of it", maxValueBytes))
	case m != nil:
		return NoTable(m[1])
	}
	return Error(words.Clip(strings.TrimSuffix(message, " - should this be a string literal in single-quotes?"), 300))
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Quote gives a name as a query has to write it.
func Quote(name string) string {
	s := &session{tls: libc.NewTLS()}
	defer s.close()
	if plainName.MatchString(name) && sqlite3.Xsqlite3_keyword_check(s.tls, s.cString(name), int32(len(name))) == 0 {
		return name
	}
	return quoted(name)
}

// quoted uses backticks, since a small model that copies a double quote ends its JSON text there.
func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
