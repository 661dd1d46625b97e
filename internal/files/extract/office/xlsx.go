package office

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/numfmt"
	"crows.example/crows/internal/files/extract/outline"
)

var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// workbook is an XLSX.
type workbook struct {
	*file

	shared   []sharedString
	styles   []cellStyle
	from1904 bool
}

// sharedString is a text that cells refer to. Its start takes the font of each such cell, and the
// rest has fonts of its own.
type sharedString struct{ start, rest string }

type cellStyle struct {
	format   *numfmt.Format
	look     inline.Look
	emphasis grid.Emphasis
}

// Tables calls visit with the rows of each of a workbook's sheets, until that gives an error.
func Tables(ctx context.Context, data []byte, visit func(sheet string, row grid.Row) error) error {
	f, err := open(data, outline.New(ctx, 0))
	if err != nil {
		return err
	}
	main := f.mainPart()
	if f.err == nil && path.Base(main) != "workbook.xml" {
		return ErrOtherKind
	}
	eachSheet(f, main, func(s *sheet) {
		for row := range grid.Read(s.rows) {
			if f.err == nil {
				f.err = visit(s.name, row)
			}
		}
	})
	return f.err
}

func eachSheet(f *file, main string, visit func(*sheet)) {
	w, linked := &workbook{file: f}, f.links(main)
	f.each(linked.first("sharedStrings"), func(n *markup.Node) {
		text := richText(n)
		f.keep(text.String())
		w.shared = append(w.shared, text)
	}, "si")
	w.readStyles(linked.first("styles"))
	f.each(main, func(n *markup.Node) {
		if n.Name == "workbookPr" {
			w.from1904 = w.from1904 || isTrue(n.Attr("date1904"))
		} else {
			visit(w.sheet(n, linked.byID[n.Attr(markup.PrefixedID)]))
		}
	}, "workbookPr", "sheet")
}

func (w *workbook) readStyles(part string) {
	const maxFormats = 10_000
	formats, fonts := map[int]*numfmt.Format{}, map[int]cellStyle{}
	w.each(part, func(list *markup.Node) {
		for n := range list.All("numFmt") {
			if len(formats) < maxFormats {
				formats[number(n, "numFmtId")] = numfmt.Parse(n.Attr("formatCode"))
			}
		}
		for n := range list.All("font") {
			font := cellStyle{look: fontLook(n)}
			if font.look.Shift = inline.OnLine; isOn(n.Child("b")) { // a whole cell is raised only for its looks
				font.emphasis = grid.Bold
			}
			w.keep(font.look.Font)
			fonts[len(fonts)] = font
		}
		for n := range list.All("xf") {
			id := number(n, "numFmtId")
			if formats[id] == nil && len(formats) < maxFormats {
				formats[id] = numfmt.Parse(numfmt.BuiltIn(id))
			}
			style := fonts[number(n, "fontId")]
			style.format = formats[id]
			w.keep("")
			w.styles = append(w.styles, style)
		}
	}, "numFmts", "fonts", "cellXfs")
}

func fontLook(font *markup.Node) inline.Look {
	return inline.Look{
		Shift:  shifts[font.Child("vertAlign").Attr("val")],
		Struck: isOn(font.Child("strike")),
		Font:   cmp.Or(font.Child("name"), font.Child("rFont")).Attr("val"),
	}
}

// cells gives a row's filled cells.
func (w *workbook) cells(row *markup.Node) (cells []grid.Cell) {
	const maxRowBytes = 8 << 20 // many cells may share one long string
	column, size := 0, 0
	for n := range row.All("c") {
		named, _ := reference(n.Attr("r"))
		column = max(named, column+1)
		cell := w.cell(n)
		if size += len(cell.Text); size > maxRowBytes {
			w.err = markup.ErrTooComplex
			return nil
		}
		if cell.First, cell.Last = column-1, column-1; cell.Text != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

// cell gives a cell as it is shown.
func (w *workbook) cell(n *markup.Node) grid.Cell {
	var style cellStyle
	if i := number(n, "s"); i < len(w.styles) {
		style = w.styles[i]
	}
	var text sharedString
	cell := grid.Cell{Emphasis: style.emphasis}
	switch value, kind := n.Child("v").Content(), n.Attr("t"); {
	case kind == "inlineStr":
		text = richText(n.Child("is"))
	case value == "" && kind != "str" && n.Child("f") != nil: // saved by a program that does not calculate
		text.start = "=" + cmp.Or(n.Child("f").Content(), "[a formula without its result]")
	case value == "":
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || i < 0 || i >= len(w.shared) {
			w.err = errDamaged
			return cell
		}
		text = w.shared[i]
	case kind == "b":
		text.start = strings.ToUpper(strconv.FormatBool(isTrue(value)))
	case kind == "d":
		text.start = strings.TrimSuffix(value, "T00:00:00")
	default:
		if amount, err := strconv.ParseFloat(value, 64); err == nil && kind != "str" {
			text.start, cell.Exact = style.format.Show(amount, w.from1904), style.format.Exact(amount, w.from1904)
		} else {
			text.start = unescape(value)
		}
	}
	if text.start = inline.Symbols(style.look.Font, text.start); style.look.Struck {
		var struck inline.Text
		struck.Write(inline.Look{Struck: true}, text.start)
		text.start, cell.Exact = struck.String(), ""
	}
	cell.Text = text.String()
	return cell
}

// richText leaves out the hints on how to pronounce a text.
func richText(n *markup.Node) sharedString {
	if n.Child("r") == nil {
		return sharedString{start: unescape(n.Child("t").Content())}
	}
	var text inline.Text
	start := unescape(n.Child("t").Content())
	text.Plain(start)
	if first := n.Child("r"); first.Child("rPr") == nil {
		start += unescape(first.Child("t").Content())
	}
	for run := range n.All("r") {
		text.Write(fontLook(run.Child("rPr")), unescape(run.Child("t").Content()))
	}
	return sharedString{start, strings.TrimPrefix(text.String(), start)}
}

func (s sharedString) String() string {
	if strings.HasSuffix(s.start, "]") { // struck out
		return inline.Join(s.start, s.rest)
	}
	return s.start + s.rest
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
