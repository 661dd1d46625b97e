package office

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/formula"
	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/numfmt"
	"crows.example/crows/internal/rules/words"
)

// shapes adds the text of a slide's or a sheet's shapes, in groups too.
func (f *file) shapes(n *markup.Node, linked links) {
	add := f.doc.Item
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
		add(inline.Link("", f.address(n.Child("hlinkClick"), linked)))
	case "txBody":
		for line := range strings.Lines(f.drawnText(n, linked)) {
			add(line)
		}
		return
	case "tbl":
		f.doc.Table(f.drawnRows(n, linked))
		return
	case "oleObj":
		add(f.embed(n, linked))
	case "graphicData":
		f.graphic(n, linked, add)
	}
	for _, child := range n.Children {
		f.shapes(child, linked)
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
func (f *file) drawnText(n *markup.Node, linked links) string {
	var text inline.Text
	var counts [levels]int
	for paragraph := range n.All("p") {
		if paragraph.Find("t") != nil {
			text.Plain(drawnMarker(paragraph.Child("pPr"), &counts))
		}
		f.writeDrawn(&text, paragraph, linked)
		text.EndLine()
	}
	return text.String()
}

func (f *file) writeDrawn(to *inline.Text, n *markup.Node, linked links) {
	for _, child := range n.Children {
		switch child.Name {
		case "Fallback":
		case "t":
			f.writeRun(to, n.Child("rPr"), child.Content(), linked)
		case "br":
			to.Plain("\n")
		case "oMath":
			to.Apart(inline.Look{}, formula.Office(child))
		default:
			f.writeDrawn(to, child, linked)
		}
	}
}

func (f *file) writeRun(to *inline.Text, properties *markup.Node, text string, linked links) {
	baseline, _ := strconv.ParseFloat(strings.TrimSuffix(properties.Attr("baseline"), "%"), 64)
	to.Write(inline.Look{
		Shift:  inline.Shift(cmp.Compare(baseline, 0)),
		Struck: cmp.Or(properties.Attr("strike"), "noStrike") != "noStrike",
		Font:   properties.Child("latin").Attr("typeface"),
		Link:   f.address(properties.Child("hlinkClick"), linked),
	}, privateSymbols(properties.Child("sym").Attr("typeface"), text))
}

// privateSymbols reads a text whose font of symbols draws only its private characters.
func privateSymbols(font, text string) string {
	var shown strings.Builder
	for _, r := range text {
		if inline.IsPrivate(r) {
			shown.WriteString(inline.Symbols(font, string(r)))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// drawnMarker gives a paragraph's number or box, and counts it.
func drawnMarker(properties *markup.Node, counts *[levels]int) string {
	depth, numbered := min(number(properties, "lvl"), levels-1), properties.Child("buAutoNum")
	clear(counts[depth+1:])
	if numbered == nil {
		counts[depth] = 0
		return strings.TrimPrefix(inline.Bullet(properties.Child("buFont").Attr("typeface"), properties.Child("buChar").Attr("char")), "- ")
	}
	counts[depth]++
	kind := numbered.Attr("type") // such as alphaLcParenR
	first := map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}[kind[:min(len(kind), len("alphaLc"))]]
	numeral := inline.Numeral(max(number(numbered, "startAt"), 1)+counts[depth]-1, first)
	switch {
	case strings.HasSuffix(kind, "ParenBoth"):
		return "(" + numeral + ") "
	case strings.HasSuffix(kind, "ParenR"):
		return numeral + ") "
	}
	return numeral + ". "
}

func (f *file) drawnRows(table *markup.Node, linked links) iter.Seq2[int, []grid.Cell] {
	return func(yield func(int, []grid.Cell) bool) {
		var above []grid.Cell
		count := 0
		for row := range table.All("tr") {
			var cells []grid.Cell
			column := 0
			for n := range row.All("tc") {
				cell := grid.Cell{First: column, Last: column + max(number(n, "gridSpan"), 1) - 1, Text: f.drawnText(n, linked)}
				if isTrue(n.Find("rPr").Attr("b")) || count == 0 && isTrue(table.Child("tblPr").Attr("firstRow")) {
					cell.Emphasis = grid.Bold
				}
				if isTrue(n.Attr("vMerge")) {
					cell = grid.Covering(above, column).Below()
				}
				if column++; !isTrue(n.Attr("hMerge")) {
					cells = append(cells, cell)
				}
			}
			if count, above = count+1, cells; !yield(count, cells) {
				return
			}
		}
	}
}

// graphic hands add the lines of a chart or a diagram, which are parts of their own.
func (f *file) graphic(n *markup.Node, linked links, add func(string)) {
	f.each(linked.byID[n.Child("relIds").Attr("dm")], func(point *markup.Node) { add(f.drawnText(point, links{})) }, "pt")
	f.each(linked.byID[n.Child("chart").Attr(markup.PrefixedID)], func(n *markup.Node) {
		if n.Name == "title" {
			add(words.OneLine(f.drawnText(n, links{})))
		} else {
			add(series(n))
		}
	}, "title", "ser")
}

// series gives a chart's series as its name and each category with its value.
func series(n *markup.Node) string {
	categories := map[string]string{}
	for index, text := range points(cmp.Or(n.Child("cat"), n.Child("xVal"))) {
		categories[index] = cmp.Or(categories[index], grid.Label(text)+": ")
	}
	texts := []string{n.Child("tx").Find("v").Content()}
	for index, text := range points(cmp.Or(n.Child("val"), n.Child("yVal"))) {
		texts = append(texts, categories[index]+text)
	}
	return strings.TrimPrefix(strings.Join(texts, " | "), " | ")
}

// points yields the index and the text of each of a chart's values, so that dates are dates.
func points(n *markup.Node) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		format := numfmt.Parse(n.Find("formatCode").Content())
		for point := range n.All("pt") {
			text := point.Child("v").Content()
			if amount, err := strconv.ParseFloat(text, 64); err == nil && format != nil {
				text = format.Show(amount, false)
			}
			if !yield(point.Attr("idx"), text) {
				return
			}
		}
	}
}

// readPresentation numbers slides as they are shown, which their parts' names do not say.
func readPresentation(f *file, main string) {
	linked, slides := f.links(main), 0
	f.each(main, func(n *markup.Node) {
		if id := n.Attr(markup.PrefixedID); id != "" { // sections list the slides again, without one
			slides++
			readSlide(f, linked.byID[id], fmt.Sprintf("slide %d", slides))
		}
	}, "sldId")
}

func readSlide(f *file, part, at string) {
	linked := f.links(part)
	f.each(part, func(slide *markup.Node) {
		mark := at
		if show, said := slide.Lookup("show"); said && !isTrue(show) {
			mark += ", hidden"
		}
		f.doc.Part(at, mark)
		if tree := slide.Find("spTree"); tree != nil {
			slices.SortStableFunc(tree.Children, func(a, b *markup.Node) int { return titleFirst(a) - titleFirst(b) })
			f.shapes(tree, linked)
		}
	}, "sld")
	notes := linked.first("notesSlide")
	inNotes := f.links(notes)
	f.each(notes, func(shape *markup.Node) {
		kind, text := shape.Find("ph").Attr("type"), strings.TrimSpace(f.drawnText(shape, inNotes))
		if text != "" && (kind == "body" || kind == "") {
			f.doc.Paragraph("Notes: " + text)
		}
	}, "sp")
	f.each(linked.first("comments"), func(comment *markup.Node) {
		f.doc.Item("[comment: " + strings.TrimSpace(comment.Child("text").Content()+f.drawnText(comment, links{})) + "]")
	}, "cm")
	f.addEmbedded()
}

func titleFirst(shape *markup.Node) int {
	if kind := shape.Child("nvSpPr", "nvPr", "ph").Attr("type"); kind == "title" || kind == "ctrTitle" {
		return 0
	}
	return 1
}
