package office

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/rules/words"
)

var (
	afterRows = regexp.MustCompile(`^<(?:\w+:)?(mergeCell|hyperlink)\s`)
	// printCodes set the font of a sheet's header, or stand for a page's number and the like.
	printCodes  = regexp.MustCompile(`&("[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])`)
	linkFormula = regexp.MustCompile(`^HYPERLINK\("([^"]+)"\s*,`)
)

// sheet is a sheet of a workbook.
type sheet struct {
	*workbook

	name, part string
	hidden     bool
	linked     links
	merged     merges
	notes      map[int][]string // by row: comments, links and boxes, until they are written
	printed    []string         // its header and footer
}

func (w *workbook) sheet(n *markup.Node, part string) *sheet {
	s := &sheet{workbook: w, name: n.Attr("name"), part: part, linked: w.links(part), notes: map[int][]string{}}
	s.hidden = cmp.Or(n.Attr("state"), "visible") != "visible"
	s.skim()
	return s
}

func (s *sheet) note(row int, text string) {
	if text != "" {
		s.notes[row] = append(s.notes[row], s.keep(text))
	}
}

// read adds all of a sheet to the outline.
func (s *sheet) read() {
	mark := "sheet " + s.name
	if s.hidden {
		mark += ", hidden"
	}
	if s.doc.Markdown {
		s.doc.Heading(1, s.name)
	} else {
		s.doc.Part(s.name, mark)
	}
	s.each(s.linked.first("comments"), func(n *markup.Node) {
		_, row := reference(n.Attr("ref"))
		s.note(row, " [note: "+words.OneLine(richText(n.Child("text")).String())+"]")
	}, "comment")
	s.readBoxes()
	if s.doc.Markdown {
		s.doc.Table(s.rows)
	} else {
		for row := range grid.Read(s.rows) {
			s.doc.Row(row, strings.Join(s.notes[row.N], ""))
			delete(s.notes, row.N)
		}
	}
	for _, row := range slices.Sorted(maps.Keys(s.notes)) { // those that no row has taken
		s.doc.Item("Row " + strconv.Itoa(row) + strings.Join(s.notes[row], ""))
	}
	for _, text := range s.printed {
		s.doc.Paragraph(strings.ReplaceAll(words.OneLine(printCodes.ReplaceAllString(text, " ")), "&&", "&"))
	}
	for _, drawing := range s.linked.byKind["drawing"] {
		inDrawing := s.links(drawing)
		s.each(drawing, func(n *markup.Node) { s.shapes(n, inDrawing) }, "wsDr")
	}
}

// rows yields each row's number and cells. It can be used once.
func (s *sheet) rows(yield func(int, []grid.Cell) bool) {
	row, wanted := 0, true
	s.each(s.part, func(n *markup.Node) {
		if n.Name != "row" {
			s.printed = append(s.printed, s.keep(n.Content()))
			return
		}
		row = cmp.Or(number(n, "r"), row+1)
		cells := s.merged.apply(row, s.cells(n))
		if isTrue(n.Attr("hidden")) && len(cells) > 0 {
			s.note(row, " [hidden row]")
		}
		for formula := range n.All("f") {
			if link := linkFormula.FindStringSubmatch(formula.Content()); link != nil {
				s.note(row, inline.Link("", link[1]))
			}
		}
		wanted = wanted && yield(row, cells)
	}, "row", "oddHeader", "oddFooter")
}

// skim finds the merged ranges and the links. They stand after the rows, and parsing the sheet twice
// would double the time.
func (s *sheet) skim() {
	var found strings.Builder
	s.unpack(s.part, func(in io.Reader) error {
		for tags := bufio.NewReader(in); ; {
			tag, err := tags.ReadSlice('>')
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
			if !bytes.Contains(tag, []byte("mergeCell")) && !bytes.Contains(tag, []byte("hyperlink")) {
				continue
			}
			if tag = bytes.TrimSpace(tag); afterRows.Match(tag) && bytes.Count(tag, []byte(`"`))%2 == 0 {
				found.WriteString(s.keep(string(bytes.TrimRight(tag, "/>"))) + "/>")
			}
		}
	})
	_ = markup.XML(strings.NewReader(found.String()), s.takeRange, "mergeCell", "hyperlink") // a fault shows when the rows are read
	slices.SortFunc(s.merged.coming, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
}

func (s *sheet) takeRange(n *markup.Node) error {
	from, to, _ := strings.Cut(n.Attr("ref"), ":")
	first, top := reference(from)
	last, bottom := reference(to)
	if n.Name == "hyperlink" {
		s.note(top, inline.Link(n.Attr("display"), s.address(n, s.linked)))
	} else {
		s.merged.coming = append(s.merged.coming, merge{grid.Cell{First: first - 1, Last: last - 1}, top, bottom})
	}
	return nil
}

// readBoxes notes the boxes and round buttons that float over a sheet. Their part is often not
// well-formed XML, so it is read as HTML.
func (s *sheet) readBoxes() {
	data, ok := s.whole(s.linked.first("vmlDrawing"))
	if !ok || !bytes.Contains(data, []byte("Checkbox")) && !bytes.Contains(data, []byte("Radio")) {
		return
	}
	shapes, _ := markup.HTML(strings.ToValidUTF8(string(data), ""))
	for shape := range shapes.All("v:shape") {
		control := shape.Find("x:clientdata")
		anchor := strings.Split(control.Find("x:anchor").Content(), ",") // left, its offset, top, and so on
		if kind := control.Attr("objecttype"); kind != "Checkbox" && kind != "Radio" || len(anchor) < 3 {
			continue
		}
		column, _ := strconv.Atoi(strings.TrimSpace(anchor[0]))
		row, _ := strconv.Atoi(strings.TrimSpace(anchor[2]))
		box := inline.Box(strings.TrimSpace(control.Find("x:checked").Content()) == "1")
		s.note(row+1, " [box at "+grid.Letters(column)+strconv.Itoa(row+1)+": "+words.OneLine(box+" "+shape.Find("v:textbox").Content())+"]")
	}
}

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
