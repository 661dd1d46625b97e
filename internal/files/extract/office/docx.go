package office

import (
	"cmp"
	"iter"
	"strings"

	"crows.example/crows/internal/files/extract/formula"
	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/rules/words"
)

// document is a DOCX, read as if its tracked changes were accepted.
type document struct {
	*file

	linked links
	styles styles
	lists  lists
	notes  map[string]string // footnotes, endnotes and comments, by kind and id
	fields []field           // those that have begun, the innermost last
	code   strings.Builder   // the paragraphs of code that are yet to be added as one block of Markdown
}

func readDocument(f *file, main string) {
	d := document{file: f, linked: f.links(main), notes: map[string]string{}}
	d.styles = readStyles(f, d.linked.first("styles"))
	d.lists = readLists(f, d.linked.first("numbering"), d.styles)
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		d.eachIn(d.linked.first(kind+"s"), func(n *markup.Node) {
			d.notes[kind+n.Attr(markup.PrefixedID)] = f.keep(words.OneLine(d.text(n)))
		}, kind)
	}
	f.each(main, d.block, "p", "tbl", "altChunk", "oMath", "oMathPara", "del", "moveFrom", "Fallback")
	d.endCode()

	seen := map[string]bool{"": true}
	for _, kind := range []string{"header", "footer"} {
		for _, part := range d.linked.byKind[kind] {
			d.eachIn(part, func(n *markup.Node) {
				if text := strings.TrimSpace(d.text(n)); !seen[text] {
					seen[text] = true
					f.doc.Part(kind, kind)
					f.doc.Paragraph(text)
				}
			}, "hdr", "ftr")
		}
	}
	f.addEmbedded()
}

// eachIn visits the elements of a part other than the main one, which has links of its own.
func (d *document) eachIn(part string, visit func(*markup.Node), names ...string) {
	if part == "" {
		return
	}
	main := d.linked
	d.linked = d.links(part)
	d.each(part, visit, names...)
	d.linked, d.fields = main, nil
}

func (d *document) endCode() {
	d.doc.Code(d.code.String())
	d.code.Reset()
}

func (d *document) block(n *markup.Node) {
	if d.doc.Markdown && d.styles.of(n).format.code != "" {
		text := d.keep(d.text(n))
		if d.code.WriteString(text); strings.Count(text, "\n") > 1 { // a paragraph is either one line, or a whole block
			d.endCode()
		}
		return
	}
	d.endCode()
	switch n.Name {
	case "altChunk": // Word shows it as part of the text, so it needs no name
		d.embedded = append(d.embedded, embedded{part: d.linked.byID[n.Attr(markup.PrefixedID)]})
	case "tbl":
		d.doc.Table(d.rows(n))
	default:
		style, text := d.styles.of(n), d.text(n)
		switch {
		case style.contents: // it would only repeat the headings
		case style.level > 0 && len(text) < maxHeadingBytes:
			d.doc.Heading(style.level, text)
		case style.list != "":
			d.doc.Listed(style.depth-1, text)
		default:
			d.doc.Paragraph(text)
		}
	}
	d.addEmbedded()
}

func (d *document) text(n *markup.Node) string {
	text := inline.Text{Markdown: d.doc.Markdown}
	d.write(&text, n, format{})
	return text.String()
}

// write adds an element's text, in the format that it has from those around it.
func (d *document) write(to *inline.Text, n *markup.Node, outer format) {
	switch n.Name {
	case "", "del", "moveFrom", "Fallback", "pPr", "rPr", "rt", "sdtPr": // a Fallback says the same for older programs
	case "t":
		to.Write(d.look(outer, n.Content()), n.Content())
	case "sym":
		to.Write(d.look(outer, ""), symbol(n.Attr("font"), "0x"+n.Attr("char")))
	case "noBreakHyphen":
		to.Write(d.look(outer, ""), "-")
	case "tab", "ptab":
		to.Plain("\t")
	case "br", "cr":
		to.Plain("\n")
	case "oMath", "oMathPara":
		to.Apart(inline.Look{}, formula.Office(n))
	case "fldChar", "instrText":
		d.writeField(to, n)
	case "docPr":
		to.Plain(description(n))
	case "altChunk", "OLEObject":
		to.Plain(d.embed(n, d.linked))
	case "footnoteReference", "endnoteReference", "commentReference":
		kind := strings.TrimSuffix(n.Name, "Reference")
		if key := kind + n.Attr(markup.PrefixedID); d.notes[key] != "" {
			to.Plain(" [" + kind + ": " + d.notes[key] + "]")
			delete(d.notes, key)
		}
	case "tbl":
		for row := range grid.Read(d.rows(n)) {
			to.Plain("(" + d.keep(row.Text()) + ")\n")
		}
	case "graphicData":
		d.graphic(n, d.linked, func(line string) { to.Plain("\n" + d.keep(line) + "\n") })
		d.writeChildren(to, n, format{})
	case "txbxContent":
		to.Plain("\n")
		d.writeChildren(to, n, format{})
	case "hyperlink":
		outer.link = d.address(n, d.linked)
		d.writeChildren(to, n, outer)
	case "fldSimple":
		f := field{code: n.Attr("instr")}
		outer.link = cmp.Or(f.address(), outer.link)
		d.writeChildren(to, n, outer)
		if n.Find("t") == nil {
			to.Apart(inline.Look{}, f.drawn())
		}
	case "r":
		own := formatOf(n.Child("rPr")).over(d.styles.resolve(n.Child("rPr", "rStyle").Attr("val")).format)
		if run := own.over(outer); !isTrue(run.hidden) {
			run.marks = own.marksOver(outer)
			d.writeChildren(to, n, run)
		}
	case "p":
		style := d.styles.of(n)
		if n.Child("pPr", "rPr", "del") == nil && !isOn(n.Child("pPr", "rPr", "vanish")) {
			to.Plain(d.lists.next(style))
		}
		d.writeChildren(to, n, style.format)
		to.EndLine()
	default:
		d.writeChildren(to, n, outer)
	}
}

func (d *document) writeChildren(to *inline.Text, n *markup.Node, outer format) {
	for _, child := range n.Children {
		d.write(to, child, outer)
	}
}

// look gives how a text is shown, also by the field that it stands in.
func (d *document) look(f format, text string) inline.Look {
	look := f.look(text)
	if len(d.fields) > 0 {
		look.Link = cmp.Or(look.Link, d.keepAddress(d.fields[len(d.fields)-1].link))
	}
	return look
}

func (d *document) rows(table *markup.Node) iter.Seq2[int, []grid.Cell] {
	return func(yield func(int, []grid.Cell) bool) {
		var above []grid.Cell
		count := 0
		for row := range table.All("tr") {
			if row.Child("trPr", "del") != nil {
				continue
			}
			above = d.cells(row, above)
			if count++; d.stopped() != nil || !yield(count, above) {
				return
			}
		}
	}
}

func (d *document) cells(row *markup.Node, above []grid.Cell) (cells []grid.Cell) {
	column := number(row.Child("trPr", "gridBefore"), "val")
	for n := range row.All("tc") {
		cell := grid.Cell{First: column, Last: column + max(number(n.Child("tcPr", "gridSpan"), "val"), 1) - 1, Text: strings.TrimSpace(d.text(n))}
		if isOn(row.Child("trPr", "tblHeader")) {
			cell.Emphasis = grid.Marked
		} else if isOn(n.Find("r").Child("rPr", "b")) || isTrue(d.styles.of(n.Child("p")).format.bold) {
			cell.Emphasis = grid.Bold
		}
		if merge := n.Child("tcPr", "vMerge"); merge != nil && merge.Attr("val") != "restart" && cell.Text == "" {
			upper := grid.Covering(above, column).Below()
			cell.Text, cell.Emphasis = upper.Text, upper.Emphasis
		}
		cells, column = append(cells, cell), cell.Last+1
	}
	return cells
}
