package query

import (
	"math"
	"strings"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"crows.example/crows/internal/files/tabular"
)

// SQLite's table and cursor, each with its place in the session's list.
type (
	cTable struct {
		sqlite3.Tsqlite3_vtab
		n int
	}
	cCursor struct {
		sqlite3.Tsqlite3_vtab_cursor
		n int
	}
)

// cursor walks through some of a table's rows.
type cursor struct {
	table   *tabular.Table
	rows    []int32 // nil: all of them, in the file's order
	at, end int
	lookups int
}

func (c *cursor) row() int {
	if c.rows == nil {
		return c.at
	}
	return int(c.rows[c.at])
}

func cursorOf(tls *libc.TLS, p uintptr) *cursor { return &sessionOf(tls).cursors[at[cCursor](p).n] }

// addTables makes each table a module, which SQLite then knows as a table of that name.
func (s *session) addTables(tables map[string]*tabular.Table) (code int32) {
	module := s.cBytes(unsafe.Sizeof(sqlite3.Tsqlite3_module{}))
	*at[sqlite3.Tsqlite3_module](module) = sqlite3.Tsqlite3_module{
		FxConnect: callback(connect), FxBestIndex: callback(plan), FxDisconnect: callback(release), FxOpen: callback(openCursor), FxClose: callback(release),
		FxFilter: callback(start), FxNext: callback(next), FxEof: callback(ended), FxColumn: callback(column), FxRowid: callback(rowid),
	}
	s.scratch = s.cBytes(maxValueBytes)
	for name, table := range tables {
		code |= sqlite3.Xsqlite3_create_module(s.tls, s.db, s.cString(name), module, uintptr(len(s.tables)))
		s.tables = append(s.tables, table)
	}
	return code
}

// hand copies a value into memory that SQLite owns, and writes its address to out.
func hand[T any](tls *libc.TLS, out uintptr, value T) int32 {
	p := sqlite3.Xsqlite3_malloc(tls, int32(unsafe.Sizeof(value)))
	if p == 0 {
		return sqlite3.SQLITE_NOMEM
	}
	*at[T](p), *at[uintptr](out) = value, p
	return sqlite3.SQLITE_OK
}

func release(tls *libc.TLS, p uintptr) int32 {
	sqlite3.Xsqlite3_free(tls, p)
	return sqlite3.SQLITE_OK
}

func connect(tls *libc.TLS, db, n uintptr, _ int32, _, out, _ uintptr) int32 {
	s := sessionOf(tls)
	var columns []string
	for _, c := range s.tables[n].Columns {
		declared := c.Type
		if !c.IsNumeric() {
			declared = tabular.Text
		}
		columns = append(columns, quoted(c.Name)+" "+string(declared))
	}
	if code := sqlite3.Xsqlite3_declare_vtab(tls, db, s.cString("CREATE TABLE t("+strings.Join(columns, ",")+")")); code != sqlite3.SQLITE_OK {
		return code
	}
	return hand(tls, out, cTable{n: int(n)})
}

// plan offers an index on one column, since SQLite makes none for a virtual table. Its number is the
// column's, from 1: positive to look a value up, as a join does, and negative to group all rows.
func plan(tls *libc.TLS, table, p uintptr) int32 {
	info, rows := at[sqlite3.Tsqlite3_index_info](p), int64(sessionOf(tls).tables[at[cTable](table).n].Rows)
	info.FestimatedCost, info.FestimatedRows = float64(rows+20), rows
	const groups = 1
	if order := array[sqlite3.Tsqlite3_index_orderby](info.FaOrderBy, info.FnOrderBy); len(order) == 1 && order[0].FiColumn >= 0 && order[0].Fdesc == 0 &&
		sqlite3.Xsqlite3_vtab_distinct(tls, p) == groups {
		info.FidxNum, info.ForderByConsumed = -order[0].FiColumn-1, 1
	}
	for i, c := range array[sqlite3.Tsqlite3_index_constraint](info.FaConstraint, info.FnConstraint) {
		const fewRows = 10
		if c.Fusable == 0 || c.Fop != sqlite3.SQLITE_INDEX_CONSTRAINT_EQ || c.FiColumn < 0 || sqlite3.Xsqlite3_vtab_in(tls, p, int32(i), -1) != 0 ||
			libc.GoString(sqlite3.Xsqlite3_vtab_collation(tls, p, int32(i))) != "BINARY" {
			continue
		}
		array[sqlite3.Tsqlite3_index_constraint_usage](info.FaConstraintUsage, info.FnConstraint)[i].FargvIndex = 1
		info.FidxNum, info.ForderByConsumed, info.FestimatedCost, info.FestimatedRows = c.FiColumn+1, 0, fewRows, min(rows, fewRows)
		break
	}
	return sqlite3.SQLITE_OK
}

func openCursor(tls *libc.TLS, table, out uintptr) int32 {
	s := sessionOf(tls)
	if !s.take(2 * int64(unsafe.Sizeof(cursor{}))) {
		return sqlite3.SQLITE_NOMEM
	}
	s.cursors = append(s.cursors, cursor{table: s.tables[at[cTable](table).n]})
	return hand(tls, out, cCursor{n: len(s.cursors) - 1})
}

// start may give more rows than match, as SQLite tests each again.
func start(tls *libc.TLS, p uintptr, planned int32, _ uintptr, _ int32, arguments uintptr) int32 {
	s, c := sessionOf(tls), cursorOf(tls, p)
	c.rows, c.at, c.end = nil, 0, c.table.Rows
	if planned == 0 {
		return sqlite3.SQLITE_OK
	}
	key := indexKey{c.table.Columns[max(planned, -planned)-1], planned > 0}
	var sought value
	if key.loose {
		sought = looseOf(valueOf(tls, *at[uintptr](arguments)))
	}
	if c.lookups++; key.loose && c.lookups == 1 && s.indexes[key] == nil && s.take(8*int64(c.end)) {
		c.rows = key.scan(sought, c.end) // one look is quicker without an index
	} else if x := s.index(key, c.end); x == nil {
		return sqlite3.SQLITE_NOMEM
	} else if c.rows = x.rows; key.loose {
		c.rows = x.find(sought)
	}
	c.end = len(c.rows)
	return sqlite3.SQLITE_OK
}

func next(tls *libc.TLS, p uintptr) int32 {
	cursorOf(tls, p).at++
	return sqlite3.SQLITE_OK
}

func ended(tls *libc.TLS, p uintptr) int32 {
	c := cursorOf(tls, p)
	return libc.Bool32(c.at >= c.end)
}

func rowid(tls *libc.TLS, p, out uintptr) int32 {
	*at[int64](out) = int64(cursorOf(tls, p).row()) + 1
	return sqlite3.SQLITE_OK
}

func column(tls *libc.TLS, p, result uintptr, n int32) int32 {
	s := sessionOf(tls)
	c := &s.cursors[at[cCursor](p).n]
	col, row := c.table.Columns[n], c.row()
	if !col.IsNumeric() {
		if text := col.Text(row); len(text) > maxValueBytes {
			return sqlite3.SQLITE_TOOBIG
		} else if text != "" {
			const copied = ^uintptr(0) // SQLITE_TRANSIENT
			sqlite3.Xsqlite3_result_text(tls, result, s.scratch, int32(copy(array[byte](s.scratch, maxValueBytes), text)), copied)
		}
		return sqlite3.SQLITE_OK
	}
	switch number := col.Number(row); {
	case math.IsNaN(number):
	case col.Type == tabular.Integer:
		sqlite3.Xsqlite3_result_int64(tls, result, int64(number))
	default:
		sqlite3.Xsqlite3_result_double(tls, result, number)
	}
	return sqlite3.SQLITE_OK
}
