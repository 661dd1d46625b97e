package write

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"

	"crows.example/crows/internal/rules/cite"
)

// Word refuses a file whose elements are out of the order of its schema, so each is written in that order.
const (
	wordSpaces = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="` + officeLinks + `"`

	// Lengths are in twentieths of a point, on A4.
	textWidth, textHeight, indentStep = 9638, 13600, 425

	levels, wordColumns = 9, 63 // the most that Word has of a list, and of a table
	bulletList          = 1     // the id of the one numbering that all bullets share

	// emptyLine keeps apart two tables, or two blocks of code, which Word would join.
	emptyLine = `<w:p><w:pPr><w:spacing w:after="0"/></w:pPr></w:p>`
)

// wordParts are the parts beside the document, whose links come first in this order.
var wordParts = []string{"footer", "styles", "numbering", "footnotes", "settings"}

// wordFile is a Word file that is being written.
type wordFile struct {
	*archive
	document

	linked     []link
	shown      []picture
	numberings strings.Builder // one for each numbered list, so that each counts from its own start
	lists      int
	noted      map[int]bool // the sources that have their footnote
	afterTable bool
	afterList  bool
	afterCode  bool
}

// place is where a block stands.
type place struct {
	style       string
	depth       int    // in lists
	numbering   *int   // of a list's item, until its first paragraph has taken it
	align       string // in a table
	keep        bool   // with the next paragraph
	rightToLeft *bool  // of the list around it, whose items all go one way
}

func (d document) word() ([]byte, error) {
	w := &wordFile{archive: newArchive(), document: d, noted: map[int]bool{}, lists: bulletList}
	for _, part := range wordParts {
		w.linked = append(w.linked, link{officeLinks + "/" + part, part + ".xml"})
	}
	w.start("word/document.xml", WordType+".main+xml")
	w.printf(`<w:document %s><w:body>`, wordSpaces)
	if w.blocks(d.Root, place{}); w.afterTable || !d.Root.HasChildren() {
		w.printf(`<w:p/>`)
	}
	w.printf(`<w:sectPr><w:footerReference w:type="default" r:id="rId1"/><w:pgSz w:w="11906" w:h="16838"/>` +
		`<w:pgMar w:top="1134" w:right="1134" w:bottom="1134" w:left="1134" w:header="567" w:footer="567" w:gutter="0"/></w:sectPr></w:body></w:document>`)

	for _, part := range wordParts {
		root := strings.Replace(part, "footer", "ftr", 1)
		w.start("word/"+part+".xml", officeTypes+"wordprocessingml."+part+"+xml")
		w.printf(`<w:%s %s>%s`, root, wordSpaces, look(part+".xml"))
		switch part {
		case "numbering":
			w.printf(`<w:num w:numId="%d"><w:abstractNumId w:val="0"/></w:num>%s`, bulletList, w.numberings.String())
		case "footnotes":
			w.footnotes()
		}
		w.printf(`</w:%s>`, root)
	}
	for i, p := range w.shown {
		w.start("word/"+mediaName(i, p), "image/"+p.format)
		_, _ = w.Write(p.data) // the writer keeps its error
	}
	w.links("word/_rels/document.xml.rels", w.linked...)
	return w.finish("word/document.xml", d.title)
}

func (w *wordFile) footnotes() {
	for _, source := range w.sources {
		if w.noted[source.N] {
			w.printf(`<w:footnote w:id="%d"><w:p><w:pPr><w:pStyle w:val="FootnoteText"/></w:pPr>`+
				`<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr><w:footnoteRef/></w:r>`, source.N)
			w.runs(" "+cite.Named(source), format{}, false)
			w.printf(`</w:p></w:footnote>`)
		}
	}
}

func (w *wordFile) blocks(parent ast.Node, at place) {
	for node := parent.FirstChild(); node != nil && !w.full(); node = node.NextSibling() {
		own := at
		switch node := node.(type) {
		case *ast.Heading:
			own.style = fmt.Sprint("Heading", node.Level)
			w.paragraph(own, node)
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			own.style, own.rightToLeft = "Code", new(false)
			w.tagIf(w.afterCode, emptyLine)
			w.paragraph(own, node)
		case *ast.ThematicBreak:
			own.style = "Rule"
			w.paragraph(own)
		case *ast.Blockquote:
			own.style = "Quote"
			w.blocks(node, own)
		case *ast.List:
			w.list(node, at)
			w.afterList = at.depth == 0
		case *extast.Table:
			w.table(node)
		default:
			next := node.NextSibling() // a line that leads into a list or a table stays with it
			own.keep = next != nil && (next.Kind() == ast.KindList || next.Kind() == extast.KindTable)
			w.paragraph(own, node)
		}
	}
}

func (w *wordFile) list(list *ast.List, at place) {
	id := bulletList
	if list.IsOrdered() {
		w.lists++
		id = w.lists
		fmt.Fprintf(&w.numberings, `<w:num w:numId="%d"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="%d"><w:startOverride w:val="%d"/></w:lvlOverride></w:num>`,
			id, min(at.depth, levels-1), list.Start)
	}
	if at.rightToLeft == nil {
		at.rightToLeft = new(isRightToLeft(w.Text(list)))
	}
	if at.numbering != nil && *at.numbering != 0 { // its item has no text of its own
		w.paragraph(at)
	}
	if at.depth++; at.style == "" {
		at.style = "ListParagraph"
	}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		at.numbering = new(id)
		if first := item.FirstChild(); id == bulletList && first != nil && first.HasChildren() && first.FirstChild().Kind() == extast.KindTaskCheckBox {
			at.numbering = new(0) // its box is its bullet
		}
		if w.blocks(item, at); *at.numbering != 0 {
			w.paragraph(at)
		}
	}
}

// paragraph writes some nodes' text as one paragraph.
func (w *wordFile) paragraph(at place, nodes ...ast.Node) {
	var spans spans
	for i, node := range nodes {
		if i > 0 {
			spans.add(" | ", format{})
		}
		w.gather(&spans, node, format{})
	}
	rightToLeft := isRightToLeft(spans.text.String())
	if at.rightToLeft != nil {
		rightToLeft = *at.rightToLeft
	}
	w.printf(`<w:p><w:pPr>`)
	w.tagIf(at.style != "", `<w:pStyle w:val="`+at.style+`"/>`)
	w.tagIf(at.keep, `<w:keepNext/>`)
	numbered := at.numbering != nil && *at.numbering != 0
	if numbered {
		w.printf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, min(at.depth, levels)-1, *at.numbering)
		*at.numbering = 0
	}
	w.tagIf(rightToLeft, `<w:bidi/>`)
	w.tagIf((w.afterTable || w.afterList) && !strings.HasPrefix(at.style, "Heading"), `<w:spacing w:before="180"/>`)
	if at.depth > 0 && !numbered {
		w.printf(`<w:ind w:left="%d"/>`, min(at.depth, levels)*indentStep)
	}
	w.tagIf(at.align != "", `<w:jc w:val="`+at.align+`"/>`)
	w.printf(`</w:pPr>`)
	w.spans(&spans, rightToLeft)
	w.printf(`</w:p>`)
	w.afterTable, w.afterList, w.afterCode = false, false, at.style == "Code"
}

func (w *wordFile) tagIf(wanted bool, tag string) {
	if wanted {
		_, _ = w.WriteString(tag) // the writer keeps its error
	}
}

func (w *wordFile) table(table *extast.Table) {
	widths, rightToLeft := w.columnWidths(table), isRightToLeft(w.Text(table))
	w.tagIf(w.afterTable || w.afterList, emptyLine)
	w.afterTable, w.afterList = false, false
	w.printf(`<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/>`)
	w.tagIf(rightToLeft, `<w:bidiVisual/>`)
	w.printf(`<w:tblW w:w="5000" w:type="pct"/><w:tblLook w:val="0420" w:firstRow="1" w:noVBand="1"/></w:tblPr><w:tblGrid>`)
	for _, width := range widths {
		w.printf(`<w:gridCol w:w="%d"/>`, width)
	}
	w.printf(`</w:tblGrid>`)
	for row := table.FirstChild(); row != nil && !w.full(); row = row.NextSibling() {
		const longRow = 1000 // bytes; a row that may not be split is cut off at the foot of a page
		header := row.Kind() == extast.KindTableHeader
		w.printf(`<w:tr><w:trPr>`)
		w.tagIf(len(w.Text(row)) < longRow, `<w:cantSplit/>`)
		w.tagIf(header, `<w:tblHeader/>`)
		w.printf(`</w:trPr>`)
		var cells []ast.Node
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, cell)
		}
		for i, width := range widths {
			at, held := place{style: "TableText", keep: header, rightToLeft: &rightToLeft}, cells[i:i+1]
			if i == wordColumns-1 {
				held = cells[i:]
			}
			if align := cells[i].(*extast.TableCell).Alignment; align == extast.AlignCenter || align == extast.AlignRight && !rightToLeft {
				at.align = align.String()
			}
			w.printf(`<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/></w:tcPr>`, width)
			w.paragraph(at, held...)
			w.printf(`</w:tc>`)
		}
		w.printf(`</w:tr>`)
	}
	w.printf(`</w:tbl>`)
	w.afterTable = true
}

// columnWidths shares out the page by each column's widest cell. What is past a short line counts for less.
func (w *wordFile) columnWidths(table *extast.Table) []int {
	const padding, short, longest = 4, 14, 120
	widths, sum := make([]int, min(len(table.Alignments), wordColumns)), 0
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		for i, cell := 0, row.FirstChild(); i < len(widths); i, cell = i+1, cell.NextSibling() {
			n := min(width(w.Text(cell)), longest)
			grown := max(widths[i], padding+min(n, short)+max(n-short, 0)/3)
			widths[i], sum = grown, sum+grown-widths[i]
		}
	}
	for i := range widths {
		widths[i] = widths[i] * textWidth / sum
	}
	return widths
}
