package office

import (
	"cmp"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/words"
)

// document is a DOCX, read as if its tracked changes were accepted.
type document struct {
	*file

	linked links
	styles styles
	lists  lists
	notes  map[string]string // footnotes, endnotes and comments, by kind and id
}

func readDocument(f *file, main string) {
	d := document{file: f, linked: f.links(main), notes: map[string]string{}}
	d.styles, d.lists = readStyles(f, d.linked.first("styles")), readLists(f, d.linked.first("numbering"))
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		f.each(d.linked.first(kind+"s"), func(n *markup.Node) {
			d.notes[kind+n.Attr(markup.PrefixedID)] = f.keep(words.OneLine(d.text(n)))
		}, kind)
	}
	f.each(main, d.block, "p", "tbl", "del", "moveFrom", "Fallback")

	seen := map[string]bool{"": true}
	for _, kind := range []string{"header", "footer"} {
		for _, part := range d.linked.byKind[kind] {
			f.each(part, func(n *markup.Node) {
				if text := strings.TrimSpace(d.text(n)); !seen[text] {
					seen[text] = true
					f.doc.Part(kind, kind)
					f.doc.Paragraph(text)
				}
			}, "hdr", "ftr")
		}
	}
}

func (d *document) block(n *markup.Node) {
	switch n.Name {
	case "tbl":
		d.rows(n, d.doc.Item)
	case "p":
		style, text := d.styles.of(n), d.text(n)
		switch {
		case style.contents: // it would only repeat the headings
		case style.level > 0 && len(text) < maxHeadingBytes:
			d.doc.Heading(style.level, text)
		case style.list != "":
			d.doc.Item(text)
		default:
			d.doc.Paragraph(text)
		}
	}
}

func (d *document) text(n *markup.Node) string {
	var text strings.Builder
	d.write(&text, n)
	return text.String()
}

func (d *document) write(to *strings.Builder, n *markup.Node) {
	switch n.Name {
	case "del", "moveFrom", "Fallback", "pPr", "rt", "sdtPr": // a Fallback says the same for older programs
	case "t":
		to.WriteString(n.Content())
	case "tab", "ptab":
		to.WriteByte('\t')
	case "br", "cr":
		to.WriteByte('\n')
	case "noBreakHyphen":
		to.WriteByte('-')
	case "docPr":
		to.WriteString(description(n))
	case "footnoteReference", "endnoteReference", "commentReference":
		kind := strings.TrimSuffix(n.Name, "Reference")
		if key := kind + n.Attr(markup.PrefixedID); d.notes[key] != "" {
			to.WriteString(" [" + kind + ": " + d.notes[key] + "]")
			delete(d.notes, key)
		}
	case "tbl":
		d.rows(n, func(row string) { to.WriteString("(" + row + ")\n") })
	case "graphicData":
		d.graphic(n, d.linked, func(line string) { to.WriteString("\n" + d.keep(line)) })
		d.writeChildren(to, n)
	case "txbxContent":
		to.WriteByte('\n')
		d.writeChildren(to, n)
	case "r":
		if isOn(n.Child("rPr", "vanish")) {
			return
		}
		if n.Child("rPr", "vertAlign").Attr("val") == "superscript" {
			to.WriteString(outline.Raised(n.Child("t").Content()))
		}
		d.writeChildren(to, n)
	case "p":
		if n.Child("pPr", "rPr", "del") == nil {
			to.WriteString(d.lists.next(d.styles.of(n)))
		}
		d.writeChildren(to, n)
		to.WriteByte('\n')
	default:
		d.writeChildren(to, n)
	}
}

func (d *document) writeChildren(to *strings.Builder, n *markup.Node) {
	for _, child := range n.Children {
		d.write(to, child)
	}
}

func (d *document) rows(n *markup.Node, add func(string)) {
	var table outline.Table
	var above []outline.Cell
	for row := range n.All("tr") {
		if d.stopped() != nil || row.Child("trPr", "del") != nil {
			continue
		}
		var cells []outline.Cell
		column := number(row.Child("trPr", "gridBefore"), "val")
		for n := range row.All("tc") {
			cell := outline.Cell{First: column, Last: column + max(number(n.Child("tcPr", "gridSpan"), "val"), 1) - 1, Text: d.text(n)}
			if merge := n.Child("tcPr", "vMerge"); merge != nil && merge.Attr("val") != "restart" {
				cell.Text = cmp.Or(strings.TrimSpace(cell.Text), outline.Covering(above, column).Below().Text)
			}
			cells, column = append(cells, cell), cell.Last+1
		}
		write := table.Row
		if isOn(row.Child("trPr", "tblHeader")) {
			write = table.Names
		}
		if text := write(cells); text != "" {
			add(text)
		}
		above = cells
	}
}

// isOn reads a property that is on by being there, unless it says otherwise.
func isOn(n *markup.Node) bool { return n != nil && isTrue(cmp.Or(n.Attr("val"), "1")) }
