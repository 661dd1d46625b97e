// Package grid tells, in the rows of a sheet or a table, which are titles, which name the columns and
// which are data. Search and queries both go by it, so they agree on what a column is called.
package grid

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/words"
)

// A row's role is judged by the rows after it: this many, or fewer where they take this much memory.
const rowsAhead, bytesAhead = 40, 4 << 20

// Emphasis is how a file sets a cell apart.
type Emphasis uint8

// The kinds of emphasis.
const (
	Plain  Emphasis = iota
	Bold            // or shaded
	Marked          // the file says that the cell is a header
)

// Cell is a cell of a row.
type Cell struct {
	First, Last int    // the columns of the sheet that it covers
	Text        string // as it is shown
	// Exact is what a workbook holds behind the text of a number: all its digits, or a date as
	// ISO 8601. It is empty for text, and in other files.
	Exact    string
	Emphasis Emphasis
	Repeated bool // it is merged with the cell above, so a sum must not count it again
}

// Below gives a merged cell as it is repeated in its lower rows.
func (c Cell) Below() Cell {
	c.Text, c.Repeated = Label(c.Text), true
	return c
}

func (c Cell) isWide() bool { return c.Last > c.First }

// Cells gives a cell for each text that is not empty.
func Cells(texts []string) []Cell {
	cells := make([]Cell, 0, min(len(texts), 64))
	for i, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			cells = append(cells, Cell{First: i, Last: i, Text: text})
		}
	}
	return cells
}

// Covering gives the cell of a row that covers a column, or an empty one.
func Covering(row []Cell, column int) Cell {
	i, _ := slices.BinarySearchFunc(row, column, func(c Cell, column int) int { return cmp.Compare(c.Last, column) })
	if i < len(row) && row[i].First <= column {
		return row[i]
	}
	return Cell{}
}

// Letters gives the name that a spreadsheet has for a column, counted from 0: A to Z, then AA.
func Letters(column int) (name string) {
	for ; column >= 0; column = column/26 - 1 {
		name = string(rune('A'+column%26)) + name
	}
	return name
}

// Role is what a row is to its table.
type Role uint8

// The roles. A row of totals is Data, since only its values tell it from the others.
const (
	Data   Role = iota
	Title       // or a note, above, between or under the rows
	Header      // a tier of the columns' names, their units, or the names again
)

// Row is a row that is not empty.
type Row struct {
	N     int    // as a spreadsheet numbers it
	Cells []Cell // those that are not empty, from the left
	Role  Role
	Table *Table // the same for all the rows of a table

	afterGap bool
}

// Read gives rows their roles and tables, and leaves out the empty ones. It takes each row's number
// and cells, and holds only a few rows at a time.
func Read(rows iter.Seq2[int, []Cell]) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var f finder
		last, held := 0, 0
		for n, cells := range rows {
			if cells = filled(cells); len(cells) == 0 {
				continue
			}
			f.ahead = append(f.ahead, Row{N: n, Cells: cells, afterGap: n > last+1})
			for last, held = n, held+memory(cells); len(f.ahead) > rowsAhead || held > bytesAhead && len(f.ahead) > 2; {
				held -= memory(f.ahead[0].Cells)
				if !yield(f.next()) {
					return
				}
			}
		}
		for len(f.ahead) > 0 {
			if !yield(f.next()) {
				return
			}
		}
	}
}

func memory(cells []Cell) (bytes int) {
	const perCell = 64
	for _, cell := range cells {
		bytes += perCell + len(cell.Text)
	}
	return bytes
}

// filled trims the cells and drops the empty ones. It changes none in place, as a reader may keep them.
func filled(cells []Cell) []Cell {
	if !slices.ContainsFunc(cells, func(c Cell) bool { return c.Text == "" || len(strings.TrimSpace(c.Text)) < len(c.Text) }) {
		return cells
	}
	var kept []Cell
	for _, cell := range cells {
		if cell.Text = strings.TrimSpace(cell.Text); cell.Text != "" {
			kept = append(kept, cell)
		}
	}
	return kept
}

// Label gives the start of a heading or a name that many passages or rows repeat, on one line.
func Label(text string) string {
	const maxLetters = 80
	n := 0
	for at := range text {
		if n++; n > maxLetters {
			return words.OneLine(text[:at]) + "…"
		}
	}
	return words.OneLine(text)
}
