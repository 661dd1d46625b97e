package grid

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"crows.example/crows/internal/rules/words"
)

// maxColumns is as many as a spreadsheet has. Cells beyond them are in no column.
const maxColumns = 16384

// Table is the rows that share a header. A sheet may hold several, one under another.
type Table struct {
	Columns []Column // those that the header or the first rows fill, from the left
	// Doubtful is set where the header may just as well be data, as in a short list of pairs of words.
	Doubtful bool
	// Separator stands between its cells, if it is in a CSV or TSV file.
	Separator rune

	names []Cell // the header's lowest tier
}

// Column is a column of a table.
type Column struct {
	Name string // the lowest in the header; empty where it has none

	first, last int
	full        string
}

// FullName is the column's name with those above it in the header, and the unit under it.
func (c Column) FullName() string { return c.full }

// Named gives a table whose file says what its columns are called.
func Named(names []Cell) *Table { return newTable([]Row{{Cells: names}}, nil, nil) }

func newTable(tiers []Row, units []Cell, data []Row) *Table {
	var starts []int
	for _, row := range slices.Concat(tiers, data) {
		for _, cell := range row.Cells {
			starts = append(starts, cell.First)
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	starts = starts[:min(len(starts), maxColumns)]

	t, spread := &Table{Columns: make([]Column, len(starts))}, make([]string, len(tiers))
	if len(tiers) > 0 {
		t.names = tiers[len(tiers)-1].Cells
	}
	merged := slices.ContainsFunc(tiers, Row.hasWideCell)
	for i, at := range starts {
		column := Column{first: at, last: max(at, Covering(t.names, at).Last)}
		if i+1 < len(starts) {
			column.last = min(column.last, starts[i+1]-1)
		}
		// Without merged cells, as in a CSV file, a group's name stands only over its first column.
		if merged || Covering(t.names, at).Text == "" {
			clear(spread)
		}
		for tier, row := range tiers {
			if text := Covering(row.Cells, at).Text; text != "" {
				clear(spread[tier:])
				spread[tier] = Label(text)
			}
		}
		if names := slices.Compact(slices.DeleteFunc(slices.Clone(spread), func(name string) bool { return name == "" })); len(names) > 0 {
			column.Name, column.full = names[len(names)-1], strings.Join(names, " ")
		}
		if unit := Label(strings.Trim(Covering(units, at).Text, "-()[]")); unit != "" {
			column.full += " (" + unit + ")"
		}
		t.Columns[i] = column
	}
	return t
}

// Index gives the place in Columns of a column of the sheet, such as a cell's First, or -1.
func (t *Table) Index(column int) int {
	if column >= 0 && column < len(t.Columns) && t.Columns[column].first == column {
		return column
	}
	i, _ := slices.BinarySearchFunc(t.Columns, column, func(c Column, column int) int { return cmp.Compare(c.last, column) })
	if i == len(t.Columns) || t.Columns[i].first > column {
		return -1
	}
	return i
}

func (t *Table) nameOf(column int) string {
	if i := t.Index(column); i >= 0 && !t.Doubtful {
		return t.Columns[i].full
	}
	return ""
}

// Text gives a row so that it can be read alone: data has the names of its columns.
func (r Row) Text() string {
	var text strings.Builder
	for i, cell := range r.Cells {
		if i > 0 {
			text.WriteString(" | ")
		}
		if name := r.Table.nameOf(cell.First); name != "" && r.Role == Data {
			if last := r.Table.nameOf(cell.Last); last != name && last != "" {
				name += " to " + last
			}
			text.WriteString(name + ": ")
		}
		text.WriteString(words.OneLine(cell.Text))
	}
	return text.String()
}

// Heading gives the line under which rows can be given as Values. It is empty if no column has a name.
func (t *Table) Heading() string {
	if len(t.names) == 0 {
		return ""
	}
	return strings.Join(words.Each(t.Columns, func(column Column) string { return bareValue(column.full) }), "|")
}

// Values gives a row of data without names, each cell in its column's place. A row that does not
// keep to the columns is given as Text.
func (r Row) Values() string {
	var text strings.Builder
	at := 0
	for _, cell := range r.Cells {
		i := r.Table.Index(cell.First)
		if i < at || i == at && text.Len() > 0 || cell.isWide() || r.Role != Data {
			return r.Text()
		}
		for ; at < i; at++ {
			text.WriteByte('|')
		}
		text.WriteString(bareValue(cell.Text))
	}
	return text.String()
}

// bareValue gives a text that can stand between bars.
func bareValue(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '|' || unicode.IsSpace(r) }) {
		return text // as most are, of millions
	}
	return strings.ReplaceAll(words.OneLine(text), "|", `\|`)
}
