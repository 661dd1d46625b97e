package office

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"crows.example/crows/internal/files/extract/outline"
)

var mergeTag = regexp.MustCompile(`<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+):([A-Z]+\d+)`)

// merge is a merged range of a sheet.
type merge struct {
	outline.Cell

	top, bottom int
}

// merges are a sheet's ranges that are still to come, from the top, and those that have begun.
type merges struct{ coming, begun []merge }

// readMerges only skims the sheet: its ranges stand after its rows, and parsing it twice would
// double the time.
func (w *workbook) readMerges(part string) *merges {
	var all []merge
	w.unpack(part, func(in io.Reader) error {
		for tags := bufio.NewReader(in); ; {
			tag, err := tags.ReadSlice('>')
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
			if !bytes.Contains(tag, []byte("mergeCell")) {
				continue
			}
			if corners := mergeTag.FindSubmatch(tag); corners != nil {
				var m merge
				m.First, m.top = reference(w.keep(string(corners[1])))
				m.Last, m.bottom = reference(w.keep(string(corners[2])))
				all = append(all, m)
			}
		}
	})
	slices.SortFunc(all, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return &merges{coming: all}
}

// apply widens the cells of a row that start a range, and adds those that reach into it from above.
func (m *merges) apply(row int, cells []outline.Cell) []outline.Cell {
	byColumn := func(a, b outline.Cell) int { return cmp.Compare(a.First, b.First) }
	m.begun = slices.DeleteFunc(m.begun, func(above merge) bool { return above.bottom < row })
	var fromAbove []outline.Cell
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
