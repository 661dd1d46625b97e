package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
)

const (
	levels = 9 // of headings, and of lists
	// maxHeadingBytes tells a heading from a clause that only has a heading's style.
	maxHeadingBytes = 400
)

var codeStyle = regexp.MustCompile(`\b(code|verbatim|preformatted)\b`)

var shifts = map[string]inline.Shift{"superscript": inline.Raised, "subscript": inline.Lowered}

// format is how a DOCX's run is shown. An empty field is left to the style beneath.
type format struct {
	struck, doubleStruck, hidden, bold string
	align, position                    string
	font, otherFont                    string // of ASCII, and of the rest
	link                               string
	italic, code                       string
	marks                              string // that stand around it in Markdown
}

func formatOf(properties *markup.Node) format {
	flag := func(name string) string {
		if n := properties.Child(name); n != nil {
			return cmp.Or(n.Attr("val"), "1")
		}
		return ""
	}
	fonts := properties.Child("rFonts")
	return format{
		struck: flag("strike"), doubleStruck: flag("dstrike"), hidden: flag("vanish"), bold: flag("b"), italic: flag("i"),
		align: flag("vertAlign"), position: flag("position"),
		font: cmp.Or(fonts.Attr("asciiTheme"), fonts.Attr("ascii")), otherFont: cmp.Or(fonts.Attr("hAnsiTheme"), fonts.Attr("hAnsi")),
	}
}

// over fills what f leaves open from the format beneath it.
func (f format) over(base format) format {
	return format{
		struck: cmp.Or(f.struck, base.struck), doubleStruck: cmp.Or(f.doubleStruck, base.doubleStruck),
		hidden: cmp.Or(f.hidden, base.hidden), bold: cmp.Or(f.bold, base.bold),
		align: cmp.Or(f.align, base.align), position: cmp.Or(f.position, base.position),
		font: cmp.Or(f.font, base.font), otherFont: cmp.Or(f.otherFont, base.otherFont), link: base.link,
		italic: cmp.Or(f.italic, base.italic), code: cmp.Or(f.code, base.code),
	}
}

// marksOver gives the Markdown for what a run's own format adds to its paragraph's.
func (f format) marksOver(base format) (marks string) {
	if base.code != "" {
		return ""
	}
	if f.code != "" {
		return "`"
	}
	if isTrue(f.bold) && !isTrue(base.bold) {
		marks = "**"
	}
	if isTrue(f.italic) && !isTrue(base.italic) {
		marks += "*"
	}
	return marks
}

func (f format) look(text string) inline.Look {
	const leastShift = 4 // half points; less only tunes the line
	look := inline.Look{Shift: shifts[f.align], Struck: isTrue(f.struck) || isTrue(f.doubleStruck), Font: f.font, Link: f.link, Marks: f.marks}
	if position, _ := strconv.Atoi(cmp.Or(f.position, "0")); look.Shift == inline.OnLine {
		look.Shift = inline.Shift(cmp.Compare(position/leastShift, 0))
	}
	if strings.ContainsFunc(text, inline.IsPrivate) {
		look.Font = cmp.Or(f.otherFont, f.font)
	}
	if text == "" {
		look.Font = ""
	}
	return look
}

// style is what a DOCX paragraph is, or how a run is shown.
type style struct {
	id       string // of the style that names its list
	level    int    // of a heading, from 1; negative for body text that says so
	contents bool
	list     string
	depth    int // in its list, from 1; 0 leaves it to the list
	format   format
	basedOn  string
}

// styleOf reads a paragraph's or a style's own properties.
func styleOf(properties *markup.Node) (s style) {
	if level := properties.Child("outlineLvl"); level != nil {
		if s.level = number(level, "val") + 1; s.level > levels {
			s.level = -1
		}
	}
	if depth := properties.Child("numPr", "ilvl"); depth != nil {
		s.depth = min(number(depth, "val")+1, levels)
	}
	s.list = properties.Child("numPr", "numId").Attr("val")
	return s
}

// over fills what s leaves open from the style beneath it.
func (s style) over(base style) style {
	return style{
		id: cmp.Or(s.id, base.id), level: cmp.Or(s.level, base.level), contents: s.contents,
		list: cmp.Or(s.list, base.list), depth: cmp.Or(s.depth, base.depth), format: s.format.over(base.format), basedOn: base.basedOn,
	}
}

type styles map[string]style

// readStyles goes by styles' names, which are English in every language; their ids are not.
func readStyles(f *file, part string) styles {
	all := styles{}
	f.each(part, func(n *markup.Node) {
		id, name, s := f.keep(n.Attr("styleId")), strings.ToLower(n.Child("name").Attr("val")), styleOf(n.Child("pPr"))
		s.basedOn, s.contents, s.format = f.keep(n.Child("basedOn").Attr("val")), strings.HasPrefix(name, "toc "), formatOf(n.Child("rPr"))
		if level, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); err == nil {
			s.level = level
		} else if name == "title" {
			s.level = 1
		}
		s.format.code = codeStyle.FindString(name) // and not by its font, in which a whole text may be set
		if n.Child("pPr", "numPr") != nil {
			s.id = id
		}
		f.kept += 4 * keptPerEntry
		all[id] = s
	}, "style")
	return all
}

// resolve gives a style with all that it inherits.
func (all styles) resolve(id string) style {
	s := all[id]
	for i := 0; i < levels && s.basedOn != ""; i++ { // styles may be based on each other
		s = s.over(all[s.basedOn])
	}
	return s
}

func (all styles) of(paragraph *markup.Node) style {
	named := all.resolve(paragraph.Child("pPr", "pStyle").Attr("val"))
	s := styleOf(paragraph.Child("pPr")).over(named)
	s.contents = named.contents
	return s
}
