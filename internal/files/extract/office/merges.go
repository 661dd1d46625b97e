package office

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/files/extract/grid"
)

// merge is a merged range of a sheet.
type merge struct {
	grid.Cell

	top, bottom int
}

// merges are a sheet's ranges that are still to come, from the top, and those that have begun.
type merges struct{ coming, begun []merge }

// apply widens the cells of a row that start a range, and adds those that reach into it from above.
func (m *merges) apply(row int, cells []grid.Cell) []grid.Cell {
	byColumn := func(a, b grid.Cell) int { return cmp.Compare(a.First, b.First) }
	m.begun = slices.DeleteFunc(m.begun, func(above merge) bool { return above.bottom < row })
	var fromAbove []grid.Cell
	for _, above := range m.begun {
		if _, filled := slices.BinarySearchFunc(cells, above.Cell, byColumn); !filled && len(cells) > 0 {
			fromAbove = append(fromAbove, above.Cell)
		}
	}
	for ; len(m.coming) > 0 && m.coming[0].top <= row; m.coming = m.coming[1:] {
		next := m.coming[0]
		if i, filled := slices.BinarySearchFunc(cells, next.Cell, byColumn); filled && next.top == row {
			cells[i].Last = max(next.Last, next.First)
			m.begun = append(m.begun, merge{cells[i].Below(), row, next.bottom})
		}
	}
	cells = append(cells, fromAbove...)
	slices.SortFunc(cells, byColumn)
	return cells
}
