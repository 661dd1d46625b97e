package htmltext

import (
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
)

const maxSpan = 1000

// isLayout reports whether a table only arranges a page, as in an email.
func isLayout(table *markup.Node) bool {
	first := table.Find("tr")
	switch {
	case first == nil || table.Attr("role") == "presentation":
		return true
	case first.Child("th") != nil:
		return false
	}
	return first.Find("table") != nil || len(slices.Collect(first.All("td"))) < 2 && table.Find("table") != nil ||
		slices.ContainsFunc([]string{"h1", "h2", "h3", "pre"}, func(name string) bool { return table.Find(name) != nil })
}

// spanningCell is a cell that reaches into the rows below.
type spanningCell struct {
	grid.Cell

	rows int
}

func (p *page) table(n *markup.Node, look inline.Look) {
	if caption := n.Child("caption"); caption != nil {
		p.block(caption, look)
	}
	look.Link = "" // or every cell would repeat it
	inHead := map[*markup.Node]bool{}
	for row := range n.Child("thead").All("tr") {
		inHead[row] = true
	}
	p.doc.Table(func(yield func(int, []grid.Cell) bool) {
		var cells []grid.Cell
		var above []spanningCell
		count := 0
		for row := range n.All("tr") {
			cells, above = p.rowCells(row, above, inHead[row], p.look(row, look))
			if count++; p.doc.Err() != nil || !yield(count, cells) {
				return
			}
		}
	})
}

// rowCells lays a row's cells between those that reach into it from above.
func (p *page) rowCells(row *markup.Node, above []spanningCell, inHead bool, look inline.Look) (cells []grid.Cell, below []spanningCell) {
	column := 0
	place := func(cell spanningCell) {
		cells, column = append(cells, cell.Cell), cell.Last+1
		if cell.rows > 1 {
			below = append(below, spanningCell{cell.Below(), cell.rows - 1})
		}
	}
	for _, n := range row.Children {
		if n.Name != "td" && n.Name != "th" {
			continue
		}
		for ; len(above) > 0 && above[0].First <= column; above = above[1:] {
			place(above[0])
		}
		cell := grid.Cell{First: column, Last: column + span(n, "colspan") - 1, Text: strings.TrimSpace(p.text(n, look))}
		if n.Name == "th" || inHead {
			cell.Emphasis = grid.Marked
		} else if n.Find("b") != nil || n.Find("strong") != nil {
			cell.Emphasis = grid.Bold
		}
		place(spanningCell{cell, span(n, "rowspan")})
	}
	for _, cell := range above {
		place(cell)
	}
	return cells, below
}

func span(cell *markup.Node, attribute string) int {
	return min(max(integer(cell, attribute, 1), 1), maxSpan)
}
