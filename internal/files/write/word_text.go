package write

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

// format is how a part of a paragraph looks.
type format struct {
	bold, italic, struck, code bool
	raised, lowered            bool
	address                    string
	picture                    ast.Node
}

// spans is a paragraph's text, cut wherever its format changes.
type spans struct {
	text    strings.Builder
	ends    []int
	formats []format
}

func (s *spans) add(text string, f format) {
	if text == "" && f.picture == nil {
		return
	}
	s.text.WriteString(text)
	if last := len(s.ends) - 1; last >= 0 && s.formats[last] == f {
		s.ends[last] = s.text.Len()
	} else {
		s.ends, s.formats = append(s.ends, s.text.Len()), append(s.formats, f)
	}
}

func (w *wordFile) gather(to *spans, node ast.Node, f format) {
	if _, shown := w.pictures[node]; shown {
		to.add("", format{picture: node})
		return
	}
	switch node := node.(type) {
	case *ast.String:
		if to.addFormula(node, f) {
			return
		}
	case *ast.Emphasis:
		f.italic, f.bold = f.italic || node.Level == 1, f.bold || node.Level > 1
	case *extast.Strikethrough:
		f.struck = true
	case *ast.CodeSpan:
		f.code = true
	}
	const longestAddress = 2000 // Word calls a file with a longer one damaged
	before, after := w.Around(node)
	switch address := w.Address(node); {
	case len(address) <= longestAddress:
		f.address = cmp.Or(address, f.address)
	case node.Kind() == ast.KindLink && node.HasChildren():
		after = " (" + address + ")"
	}
	to.add(before, f)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		w.gather(to, child, f)
	}
	to.add(after, f)
}

func (w *wordFile) spans(s *spans, rightToLeft bool) {
	start, ids := 0, map[string]int{}
	for i, f := range s.formats {
		text := s.text.String()[start:s.ends[i]]
		if start = s.ends[i]; f.picture != nil {
			w.drawing(w.pictures[f.picture])
			continue
		}
		if f.address != "" {
			if ids[f.address] == 0 {
				ids[f.address] = w.link("hyperlink", f.address)
			}
			w.printf(`<w:hyperlink r:id="rId%d">`, ids[f.address])
		}
		w.cutAtMarks(text, func(piece string) { w.runs(piece, f, rightToLeft) }, w.footnote)
		w.tagIf(f.address != "", `</w:hyperlink>`)
	}
}

// link adds a link of the document, and gives its number.
func (w *wordFile) link(kind, target string) int {
	w.linked = append(w.linked, link{officeLinks + "/" + kind, target})
	return len(w.linked)
}

// footnote gives a source its footnote where it is first used, and refers to that one afterwards.
func (w *wordFile) footnote(n int, follows bool) {
	const raised = `<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>`
	if w.tagIf(follows, raised+`<w:t>,</w:t></w:r>`); w.noted[n] {
		w.printf(`<w:fldSimple w:instr=" NOTEREF _Ref9000%d \f \h ">%s<w:t>%[1]d</w:t></w:r></w:fldSimple>`, n, raised)
		return
	}
	w.noted[n] = true
	w.printf(`<w:bookmarkStart w:id="%d" w:name="_Ref9000%[1]d"/>%s<w:footnoteReference w:id="%[1]d"/></w:r><w:bookmarkEnd w:id="%[1]d"/>`, n, raised)
}

// runs cuts a text where its direction changes, since Word goes by each run's word for that. What
// stands between letters of two directions goes the paragraph's way.
func (w *wordFile) runs(text string, f format, rightToLeft bool) {
	against := -1 // the direction that is not the paragraph's
	if rightToLeft {
		against = 1
	}
	start, end := 0, -1 // end is that of the last letter so far of a run that goes against the paragraph
	for i, r := range text {
		switch way := direction(r); {
		case way == against && end < 0:
			w.run(text[start:i], f, rightToLeft)
			start, end = i, i+len(string(r))
		case way == against, end >= 0 && (unicode.IsDigit(r) || unicode.IsMark(r)):
			end = i + len(string(r))
		case way != 0 && end >= 0:
			w.run(text[start:end], f, !rightToLeft)
			start, end = end, -1
		}
	}
	if end >= 0 {
		w.run(text[start:end], f, !rightToLeft)
		start = end
	}
	w.run(text[start:], f, rightToLeft)
}

const openText = `<w:t xml:space="preserve">`

var breaks = strings.NewReplacer("&#xA;", `</w:t><w:br/>`+openText, "&#x9;", `</w:t><w:tab/>`+openText)

func (w *wordFile) run(text string, f format, rightToLeft bool) {
	if text == "" || w.full() {
		return
	}
	w.printf(`<w:r>`)
	if f != (format{}) || rightToLeft {
		w.printf(`<w:rPr>`)
		w.tagIf(f.address != "", `<w:rStyle w:val="Hyperlink"/>`)
		w.tagIf(f.address == "" && f.code, `<w:rStyle w:val="CodeText"/>`)
		w.tagIf(f.bold, `<w:b/><w:bCs/>`)
		w.tagIf(f.italic, `<w:i/><w:iCs/>`)
		w.tagIf(f.struck, `<w:strike/>`)
		w.tagIf(f.raised, `<w:vertAlign w:val="superscript"/>`)
		w.tagIf(f.lowered, `<w:vertAlign w:val="subscript"/>`)
		w.tagIf(rightToLeft, `<w:rtl/>`)
		w.printf(`</w:rPr>`)
	}
	w.printf(openText)
	_, _ = breaks.WriteString(w.archive, escaped(text)) // the writer keeps its error
	w.printf(`</w:t></w:r>`)
}

func mediaName(i int, p picture) string {
	return fmt.Sprintf("media/image%d.%s", i+1, strings.TrimSuffix(p.format, "+xml"))
}

// drawing shows a picture at 96 dots an inch, or as large as the page lets it be.
func (w *wordFile) drawing(p picture) {
	const perDot, perTwip = 9525, 635 // in the units of a drawing
	scale := min(perDot, textWidth*perTwip/p.width, textHeight*perTwip/p.height)
	id := w.link("image", mediaName(len(w.shown), p))
	w.shown = append(w.shown, p)
	better := ""
	if svg := (picture{data: p.svg, format: "svg+xml"}); p.svg != nil {
		better = fmt.Sprintf(`<a:extLst><a:ext uri="{96DAC541-7B7A-43D3-8B79-37D633B846F1}"><svg:svgBlip xmlns:svg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="rId%d"/></a:ext></a:extLst>`,
			w.link("image", mediaName(len(w.shown), svg)))
		w.shown = append(w.shown, svg)
	}
	w.printf(look("drawing.xml"), id, p.width*scale, p.height*scale, escaped(p.alt), better)
}
