package outline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/words"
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
	figures, gap  bool   // whether the last row had figures, and whether an empty one followed
}

// Gap notes an empty row.
func (t *Table) Gap() { t.gap = true }

// Row gives the text of the next row, whose cells are in order.
func (t *Table) Row(cells []Cell) string {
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
	isNames := t.takeNames(row)
	texts := make([]string, len(row))
	for i, cell := range row {
		texts[i] = cell.Text
		if banner := len(row) == 1 && cell.Last > cell.First; !isNames && !banner {
			texts[i] = joinFilled(": ", t.name(cell), cell.Text)
		}
	}
	return strings.Join(texts, " | ")
}

// takeNames reports whether a row names the columns, and if so keeps it.
func (t *Table) takeNames(row []Cell) bool {
	figures := slices.ContainsFunc(row, func(c Cell) bool { return digit.MatchString(c.Text) && !year.MatchString(c.Text) })
	// A title, or a tier that is not merged, fills far fewer cells than the names under it.
	fuller := t.rows == 0 && t.names != nil && 2*len(row) >= 3*len(t.names) && row[0].First == t.names[0].First
	afresh := !figures && (fuller || t.gap && (t.figures || len(row) > len(t.names)))
	lowerTier := t.rows == 0 && t.groups == nil && !t.gap && slices.ContainsFunc(t.names, func(c Cell) bool { return c.Last > c.First })
	t.rows, t.figures, t.gap = t.rows+1, figures, false
	switch {
	case t.Nameless, len(row) < 2, t.names != nil && !afresh && !lowerTier, isData(row):
		return false
	case lowerTier && len(row) <= len(t.names) && figures:
		return false
	case lowerTier:
		t.groups = t.names
	default:
		t.groups = nil
	}
	t.names, t.rows = make([]Cell, len(row)), 0
	for i, cell := range row {
		t.names[i] = cell.Below()
	}
	return true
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
