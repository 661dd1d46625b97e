package htmltext

import (
	"slices"
	"strconv"

	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/outline"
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

// tall is a cell that reaches into the rows below.
type tall struct {
	outline.Cell

	rows int
}

func (p *page) table(n *markup.Node) {
	if caption := n.Child("caption"); caption != nil {
		p.block(caption)
	}
	first := n.Find("tr")
	named := first.Child("th") != nil && first.Child("td").Content() != "" && n.Child("thead") == nil
	table := outline.Table{Nameless: named} // each row has its own name
	var above []tall
	for row := range n.All("tr") {
		if p.doc.Err() != nil {
			return
		}
		var cells []outline.Cell
		cells, above = rowCells(row, above)
		if row.Child("td") == nil {
			p.doc.Item(table.Names(cells))
		} else {
			p.doc.Item(table.Row(cells))
		}
	}
}

// rowCells lays a row's cells between those that reach into it from above.
func rowCells(row *markup.Node, above []tall) (cells []outline.Cell, below []tall) {
	column := 0
	place := func(cell tall) {
		cells, column = append(cells, cell.Cell), cell.Last+1
		if cell.rows > 1 {
			below = append(below, tall{cell.Below(), cell.rows - 1})
		}
	}
	for _, n := range row.Children {
		if n.Name != "td" && n.Name != "th" {
			continue
		}
		for ; len(above) > 0 && above[0].First <= column; above = above[1:] {
			place(above[0])
		}
		place(tall{outline.Cell{First: column, Last: column + span(n, "colspan") - 1, Text: inline(n)}, span(n, "rowspan")})
	}
	for _, cell := range above {
		place(cell)
	}
	return cells, below
}

func span(cell *markup.Node, attribute string) int {
	n, _ := strconv.Atoi(cell.Attr(attribute))
	return min(max(n, 1), maxSpan)
}
