// Package tabular reads the tables of a CSV, TSV or XLSX file as typed columns, with the values that
// a person means by them.
package tabular

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/numfmt"
	"crows.example/crows/internal/rules/words"
)

// A file's tables are held in memory, so these bound them.
const maxCells, maxTextBytes, maxColumns, maxTables = 12_000_000, 96 << 20, 2000, 500

var errTooLarge = fmt.Errorf("it has more than %d million cells, %d MiB of text, %d columns or %d tables; split it", maxCells/1_000_000, maxTextBytes>>20, maxColumns, maxTables)

// Type is what a column holds.
type Type string

// The types. A date is ISO text.
const (
	Text    Type = "text"
	Date    Type = "date"
	Integer Type = "integer"
	Real    Type = "real"
)

// Table is the data under one header. It never changes once it is read.
type Table struct {
	Sheet   string
	Columns []*Column
	Rows    int
	Notes   []string // what was left out, and what could not be read for sure
}

// Column is a column's values. No two of a table have the same name.
type Column struct {
	Name string
	Type Type
	Unit string // the one currency, per cent sign or other unit that its numbers are shown with, or ""

	numbers []float64 // NaN is no value
	texts   texts
	units   []string // the first few that its numbers are shown with
}

// IsNumeric reports whether the column's values are given by Number, and not by Text.
func (c *Column) IsNumeric() bool { return c.Type == Integer || c.Type == Real }

// Number gives a row's number, or NaN.
func (c *Column) Number(row int) float64 { return c.numbers[row] }

// Text gives a row's text, or "".
func (c *Column) Text(row int) string { return c.texts.at(row) }

// Value gives a row's value as nil, a float64 or a string.
func (c *Column) Value(row int) any {
	switch {
	case c.IsNumeric() && !math.IsNaN(c.numbers[row]):
		return c.numbers[row]
	case !c.IsNumeric() && c.Text(row) != "":
		return c.Text(row)
	}
	return nil
}

// Bytes gives the memory that the table takes.
func (t *Table) Bytes() (n int) {
	for _, c := range t.Columns {
		n += 8*cap(c.numbers) + cap(c.texts.bytes) + 4*cap(c.texts.ends)
	}
	return n
}

// texts holds many short texts in little memory, none of which the garbage collector has to scan.
type texts struct {
	bytes []byte // only ever appended to
	ends  []uint32
}

func (t *texts) add(text string) {
	t.bytes = append(t.bytes, text...)
	t.ends = append(t.ends, uint32(len(t.bytes)))
}

func (t *texts) at(i int) string {
	from := uint32(0)
	if i > 0 {
		from = t.ends[i-1]
	}
	text := t.bytes[from:t.ends[i]]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// exact starts a typed text that is a workbook's own number, and so has no locale.
const exact = "\x00"

// typed is a table as it stands in its file.
type typed struct {
	Table

	grid     *grid.Table
	numbered []int32 // each row's number in the sheet
	titles   []int32
	strayed  []int32 // rows with a cell in no column
}

// Read gives a file's tables in order. An error names the cause, but not the file.
func Read(ctx context.Context, name string, data []byte) ([]*Table, error) {
	var all []*typed
	var t *typed
	cells, size := 0, 0
	err := extract.Tables(ctx, name, data, func(sheet string, row grid.Row) error {
		if t == nil || t.grid != row.Table {
			t = &typed{Table: Table{Sheet: sheet, Columns: columnsOf(row.Table)}, grid: row.Table}
			all = append(all, t)
		}
		switch row.Role {
		case grid.Data:
			cells, size = cells+len(t.Columns), size+t.add(row)
		case grid.Title:
			t.titles = append(t.titles, int32(row.N))
		}
		if cells > maxCells || size > maxTextBytes || len(t.Columns) > maxColumns || len(all) > maxTables {
			return errTooLarge
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return words.Each(all, (*typed).interpret), nil
}

func columnsOf(table *grid.Table) []*Column {
	uses, taken := map[string]int{}, map[string]bool{}
	for _, c := range table.Columns {
		uses[strings.ToLower(c.Name)]++
	}
	columns := make([]*Column, len(table.Columns))
	for i, c := range table.Columns {
		name := cmp.Or(c.Name, "column_"+strconv.Itoa(i+1))
		if c.Name != "" && uses[strings.ToLower(name)] > 1 {
			name = c.FullName()
		}
		columns[i] = &Column{Name: strings.Clone(Unique(words.Storable(name), taken))} // a part of the file's text would keep all of it
	}
	return columns
}

// Unique gives a name that is not taken in any case, by adding _2 or the like, and takes it.
func Unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[strings.ToLower(free)]; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	taken[strings.ToLower(free)] = true
	return free
}

// add takes a row of data, and gives the bytes of its text.
func (t *typed) add(row grid.Row) (size int) {
	next := 0
	for _, cell := range row.Cells {
		i := t.grid.Index(cell.First)
		if i < next {
			t.strayed = append(t.strayed, int32(row.N))
			continue
		}
		for ; next < i; next++ {
			t.Columns[next].texts.add("")
		}
		text := textOf(cell, i)
		t.Columns[i].texts.add(text)
		if strings.HasPrefix(text, exact) {
			t.Columns[i].seeUnit(unitOf(cell))
		}
		next, size = i+1, size+len(text)
	}
	for _, c := range t.Columns[next:] {
		c.texts.add("")
	}
	t.numbered, t.Rows = append(t.numbered, int32(row.N)), t.Rows+1
	return size
}

func textOf(cell grid.Cell, column int) string {
	if cell.Repeated && column > 0 {
		if n, ok := readNumber(cmp.Or(cell.Exact, cell.Text)); ok && (len(cell.Text) != 4 || n.value < 1900 || n.value > 2100) {
			return "" // an amount counts once, where a label or a year holds for each row
		}
	}
	switch {
	case cell.Exact == "":
		return cell.Text
	case isoDate(cell.Exact):
		return cell.Exact
	case isCode(cell.Text) || strings.Contains(cell.Text, ":"): // its format makes it a code or a time of day
		return cell.Text
	}
	return exact + cell.Exact
}

// tell adds a note about some rows, whose numbers stand for its first %s.
func (t *typed) tell(rows []int32, format string, args ...any) {
	const most = 5
	if len(rows) == 0 {
		return
	}
	var list []string
	for _, n := range rows[:min(len(rows), most)] {
		list = words.AppendNew(list, strconv.Itoa(int(n)))
	}
	if len(rows) > most {
		list = append(list, fmt.Sprintf("%d more", len(rows)-most))
	}
	which := "row " + words.List(list)
	if len(list) > 1 {
		which = "rows " + words.List(list)
	}
	t.Notes = append(t.Notes, fmt.Sprintf(format, append([]any{which}, args...)...))
}

// Show writes a value of a table or a result, with no more digits than a float holds for sure.
func Show(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strings.ToLower(numfmt.General(v)) // 1e+21, as SQL and JSON write it
	default:
		return fmt.Sprint(v)
	}
}
