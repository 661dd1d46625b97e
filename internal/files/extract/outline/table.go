package outline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/words"
)

var (
	number = regexp.MustCompile(`^[-+(\p{Sc} ]*\d[\d.,' ]*[%)\p{Sc} ]*$`)
	year   = regexp.MustCompile(`^(19|20)\d\d$`)
	digit  = regexp.MustCompile(`^[-+(\p{Sc} ]*\d`)
)

// Cell is a cell of a row, with the columns that it covers.
type Cell struct {
	First, Last int
	Text        string
}

// Below gives a merged cell as it is repeated in its lower rows.
func (c Cell) Below() Cell { return Cell{c.First, c.Last, label(c.Text)} }

// Table writes rows so that each can be read alone, with its columns' names. It finds those as a
// person would: under any title, in two tiers, and anew where another table starts.
type Table struct {
	Nameless bool // set where the file says that no row names the columns

	names, groups []Cell // groups are the tier above names
	rows          int    // since the names
	figures       int    // in the last row
	gap           bool   // an empty row followed it
	declared      bool   // the file says which rows are the names
}

// Gap notes an empty row.
func (t *Table) Gap() { t.gap = true }

// Names is Row for one that the file marks as naming the columns. No guess overrules it.
func (t *Table) Names(cells []Cell) string {
	return t.write(cells, func(row []Cell) bool {
		if t.Nameless || len(row) == 1 && row[0].Last > row[0].First { // a heading between the rows
			return false
		}
		t.declared = true
		t.keepNames(row, t.rows == 0 && t.hasWideName())
		return true
	})
}

// Row gives the text of the next row, whose cells are in order.
func (t *Table) Row(cells []Cell) string { return t.write(cells, t.guessNames) }

func (t *Table) write(cells []Cell, takeNames func([]Cell) bool) string {
	var row []Cell
	for _, cell := range cells {
		if cell.Text = words.OneLine(cell.Text); cell.Text != "" {
			row = append(row, cell)
		}
	}
	if len(row) == 0 {
		t.Gap()
		return ""
	}
	isNames := takeNames(row)
	texts := make([]string, len(row))
	for i, cell := range row {
		texts[i] = cell.Text
		if banner := len(row) == 1 && cell.Last > cell.First; !isNames && !banner {
			texts[i] = joinFilled(": ", t.name(cell), cell.Text)
		}
	}
	return strings.Join(texts, " | ")
}

// guessNames reports whether a row names the columns, and if so keeps it.
func (t *Table) guessNames(row []Cell) bool {
	figures := 0
	for _, cell := range row {
		if digit.MatchString(cell.Text) && !year.MatchString(cell.Text) {
			figures++
		}
	}
	// One missing figure is no reason to take a row for the start of another table.
	another := t.gap && (len(row) > len(t.names) || t.figures > 1 || t.figures == 1 && len(row) < len(t.names))
	afresh := figures == 0 && (another || t.rows == 0 && t.overTitle(row))
	lowerTier := t.rows == 0 && t.groups == nil && !t.gap && t.hasWideName()
	afterCorner := t.names == nil && len(row) == 1 && row[0].First == 1 && row[0].Last == 1
	t.rows, t.figures, t.gap = t.rows+1, figures, false
	if t.Nameless || t.declared || len(row) < 2 && !afterCorner || t.names != nil && !afresh && !lowerTier || isData(row) ||
		lowerTier && len(row) <= len(t.names) && figures > 0 {
		return false
	}
	t.keepNames(row, lowerTier)
	return true
}

// overTitle reports whether the row above, which was taken for names, is rather a title or a tier
// that is not merged: those fill far fewer cells than the names under them.
func (t *Table) overTitle(row []Cell) bool {
	switch {
	case t.names == nil:
		return false
	case row[0].First != t.names[0].First:
		return len(t.names) == 1 && len(row) > 2
	default:
		return len(row) >= 2*len(t.names) || len(row) > len(t.names) && slices.ContainsFunc(row, func(c Cell) bool { return year.MatchString(c.Text) })
	}
}

func (t *Table) hasWideName() bool {
	return slices.ContainsFunc(t.names, func(c Cell) bool { return c.Last > c.First })
}

func (t *Table) keepNames(row []Cell, lowerTier bool) {
	t.groups = nil
	if lowerTier {
		t.groups = t.names
	}
	t.names, t.rows = make([]Cell, len(row)), 0
	for i, cell := range row {
		t.names[i] = cell.Below()
	}
}

// isData reports whether a row holds an amount, or is a label with its value.
func isData(row []Cell) bool {
	return len(row) == 2 && strings.HasSuffix(row[0].Text, ":") ||
		slices.ContainsFunc(row, func(c Cell) bool { return number.MatchString(c.Text) && !year.MatchString(c.Text) })
}

func (t *Table) name(cell Cell) string {
	first := t.nameOf(cell.First)
	if cell.Last > cell.First && t.nameOf(cell.Last) != first {
		return joinFilled(" to ", first, t.nameOf(cell.Last))
	}
	return first
}

func (t *Table) nameOf(column int) string {
	group, name := Covering(t.groups, column).Text, Covering(t.names, column).Text
	if group == name {
		return name
	}
	return joinFilled(" ", group, name)
}

// Covering gives the cell of a row that covers a column, or an empty one.
func Covering(row []Cell, column int) Cell {
	i, _ := slices.BinarySearchFunc(row, column, func(c Cell, column int) int { return cmp.Compare(c.Last, column) })
	if i < len(row) && row[i].First <= column {
		return row[i]
	}
	return Cell{}
}
