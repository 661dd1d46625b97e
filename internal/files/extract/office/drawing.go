package office

import (
	"cmp"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/words"
)

// shapes hands add the lines of a slide's or a sheet's shapes, in groups too.
func (f *file) shapes(n *markup.Node, linked links, add func(string)) {
	switch n.Name {
	case "Fallback":
		return
	case "sp":
		switch n.Find("ph").Attr("type") {
		case "sldNum", "sldImg":
			return
		}
	case "cNvPr":
		add(description(n))
	case "p":
		add(drawnText(n))
	case "tbl":
		drawnRows(n, add)
		return
	case "graphicData":
		f.graphic(n, linked, add)
	}
	for _, child := range n.Children {
		f.shapes(child, linked, add)
	}
}

// description gives a picture's text for those who cannot see it.
func description(properties *markup.Node) string {
	text := words.OneLine(properties.Attr("title") + " " + properties.Attr("descr"))
	if text == "" {
		return ""
	}
	return " [picture: " + text + "] "
}

// drawnText gives the text of the paragraphs in a shape, a cell or a title.
func drawnText(n *markup.Node) string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	for _, child := range n.Children {
		switch child.Name {
		case "t":
			text.WriteString(child.Content())
		case "br", "p":
			text.WriteString("\n" + drawnText(child))
		default:
			text.WriteString(drawnText(child))
		}
	}
	return text.String()
}

func drawnRows(n *markup.Node, add func(string)) {
	var table outline.Table
	var above []outline.Cell
	for row := range n.All("tr") {
		var cells []outline.Cell
		column := 0
		for n := range row.All("tc") {
			switch {
			case isTrue(n.Attr("hMerge")):
			case isTrue(n.Attr("vMerge")):
				cells = append(cells, outline.Covering(above, column).Below())
			default:
				cells = append(cells, outline.Cell{First: column, Last: column + max(number(n, "gridSpan"), 1) - 1, Text: drawnText(n)})
			}
			column++
		}
		add(table.Row(cells))
		above = cells
	}
}

// graphic hands add the lines of a chart or a diagram, which are parts of their own.
func (f *file) graphic(n *markup.Node, linked links, add func(string)) {
	f.each(linked.byID[n.Child("relIds").Attr("dm")], func(p *markup.Node) { add(drawnText(p)) }, "p")
	f.each(linked.byID[n.Child("chart").Attr(markup.PrefixedID)], func(n *markup.Node) {
		if n.Name == "title" {
			add(words.OneLine(drawnText(n)))
		} else {
			add(series(n))
		}
	}, "title", "ser")
}

// series gives a chart's series as its name and each category with its value.
func series(n *markup.Node) string {
	categories := map[string]string{}
	for point := range cmp.Or(n.Child("cat"), n.Child("xVal")).All("pt") {
		if index := point.Attr("idx"); categories[index] == "" {
			categories[index] = outline.Cell{Text: point.Content()}.Below().Text + ": "
		}
	}
	texts := []string{n.Child("tx").Find("v").Content()}
	for point := range cmp.Or(n.Child("val"), n.Child("yVal")).All("pt") {
		texts = append(texts, categories[point.Attr("idx")]+point.Child("v").Content())
	}
	return strings.TrimPrefix(strings.Join(texts, " | "), " | ")
}
