package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/numfmt"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/words"
)

var (
	escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)
	// printCodes set the font of a sheet's header, or stand for a page's number and the like.
	printCodes = regexp.MustCompile(`&("[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])`)
)

// workbook is an XLSX.
type workbook struct {
	*file

	shared   []string
	formats  []*numfmt.Format // by a cell's style
	from1904 bool
}

func readWorkbook(f *file, main string) {
	w, linked := workbook{file: f}, f.links(main)
	f.each(linked.first("sharedStrings"), func(n *markup.Node) { w.shared = append(w.shared, f.keep(richText(n))) }, "si")
	w.readFormats(linked.first("styles"))
	f.each(main, func(n *markup.Node) {
		if n.Name == "workbookPr" {
			w.from1904 = w.from1904 || isTrue(n.Attr("date1904"))
			return
		}
		mark := "sheet " + n.Attr("name")
		if cmp.Or(n.Attr("state"), "visible") != "visible" {
			mark += ", hidden"
		}
		f.doc.Part(n.Attr("name"), mark)
		w.readSheet(linked.byID[n.Attr(markup.PrefixedID)])
	}, "workbookPr", "sheet")
}

func (w *workbook) readFormats(part string) {
	const maxFormats = 10_000
	formats := map[int]*numfmt.Format{}
	w.each(part, func(list *markup.Node) {
		for n := range list.All("numFmt") {
			if len(formats) < maxFormats {
				formats[number(n, "numFmtId")] = numfmt.Parse(n.Attr("formatCode"))
			}
		}
		for n := range list.All("xf") {
			id := number(n, "numFmtId")
			if formats[id] == nil && len(formats) < maxFormats {
				formats[id] = numfmt.Parse(numfmt.BuiltIn(id))
			}
			w.formats = append(w.formats, formats[id])
		}
	}, "numFmts", "cellXfs")
}

func (w *workbook) readSheet(part string) {
	linked, merged, notes := w.links(part), w.readMerges(part), map[string]string{}
	var noted []string
	w.each(linked.first("comments"), func(n *markup.Node) {
		noted = append(noted, n.Attr("ref"))
		notes[n.Attr("ref")] = w.keep(" [note: " + words.OneLine(richText(n.Child("text"))) + "]")
	}, "comment")

	var table outline.Table
	last := 0
	w.each(part, func(n *markup.Node) {
		if n.Name != "row" {
			w.doc.Paragraph(strings.ReplaceAll(words.OneLine(printCodes.ReplaceAllString(n.Content(), " ")), "&&", "&"))
			return
		}
		row := cmp.Or(number(n, "r"), last+1)
		if row > last+1 {
			table.Gap()
		}
		text := table.Row(merged.apply(row, w.cells(n)))
		for cell := range n.All("c") {
			if note := notes[cell.Attr("r")]; note != "" {
				text += note
				delete(notes, cell.Attr("r"))
			}
		}
		w.doc.Row(row, text)
		last = row
	}, "row", "oddHeader", "oddFooter")

	for _, ref := range noted { // those on cells that the sheet does not list
		if notes[ref] != "" {
			w.doc.Item(ref + notes[ref])
		}
	}
	for _, drawing := range linked.byKind["drawing"] {
		inDrawing := w.links(drawing)
		w.each(drawing, func(n *markup.Node) { w.shapes(n, inDrawing, w.doc.Item) }, "wsDr")
	}
}

// cells gives a row's filled cells.
func (w *workbook) cells(row *markup.Node) (cells []outline.Cell) {
	const maxRowBytes = 8 << 20 // many cells may share one long string
	column, size := 0, 0
	for n := range row.All("c") {
		named, _ := reference(n.Attr("r"))
		column = max(named, column+1)
		text := w.shown(n)
		if size += len(text); size > maxRowBytes {
			w.err = markup.ErrTooComplex
			return nil
		}
		if text != "" {
			cells = append(cells, outline.Cell{First: column, Last: column, Text: text})
		}
	}
	return cells
}

func (w *workbook) shown(cell *markup.Node) string {
	value, kind := cell.Child("v").Content(), cell.Attr("t")
	switch {
	case kind == "inlineStr":
		return richText(cell.Child("is"))
	case value == "" && kind != "str" && cell.Child("f").Content() != "": // saved by a program that does not calculate
		return "=" + cell.Child("f").Content()
	case value == "":
		return ""
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || i < 0 || i >= len(w.shared) {
			w.err = errDamaged
			return ""
		}
		return w.shared[i]
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(isTrue(value)))
	case kind == "d":
		return strings.TrimSuffix(value, "T00:00:00")
	}
	amount, err := strconv.ParseFloat(value, 64)
	if err != nil || kind == "str" {
		return unescape(value)
	}
	var format *numfmt.Format
	if style := number(cell, "s"); style < len(w.formats) {
		format = w.formats[style]
	}
	return format.Show(amount, w.from1904)
}

// richText leaves out the hints on how to pronounce a text.
func richText(n *markup.Node) string {
	var text strings.Builder
	text.WriteString(n.Child("t").Content())
	for run := range n.All("r") {
		text.WriteString(run.Child("t").Content())
	}
	return unescape(text.String())
}

// unescape restores the characters that XML cannot hold. Controls become spaces.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(max(rune(r), ' '))
	})
}

// reference gives the column and row of a cell such as B7, from 1.
func reference(ref string) (column, row int) {
	for i := 0; i < 3 && ref != "" && ref[0] >= 'A' && ref[0] <= 'Z'; i++ {
		column, ref = column*26+int(ref[0]-'A')+1, ref[1:]
	}
	row, _ = strconv.Atoi(ref)
	return column, row
}
