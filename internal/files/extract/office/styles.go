package office

import (
	"cmp"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
)

const (
	levels = 9 // of headings, and of lists
	// maxHeadingBytes tells a heading from a clause that only has a heading's style.
	maxHeadingBytes = 400
	maxMarkerBytes  = 64
)

// style is what a DOCX paragraph is.
type style struct {
	level    int // of a heading, from 1
	contents bool
	list     string
	depth    int // in its list, from 0
	basedOn  string
}

// with lays a paragraph's or a style's own properties over s.
func (s style) with(properties *markup.Node) style {
	if level := properties.Child("outlineLvl"); level != nil {
		s.level = (number(level, "val") + 1) % (levels + 1) // the last stands for body text
	}
	if list := properties.Child("numPr"); list != nil {
		s.list, s.depth = cmp.Or(list.Child("numId").Attr("val"), s.list), min(number(list.Child("ilvl"), "val"), levels-1)
	}
	return s
}

type styles map[string]style

// readStyles goes by styles' names, which are English in every language; their ids are not.
func readStyles(f *file, part string) styles {
	all := styles{}
	f.each(part, func(n *markup.Node) {
		name := strings.ToLower(n.Child("name").Attr("val"))
		s := style{basedOn: f.keep(n.Child("basedOn").Attr("val")), contents: strings.HasPrefix(name, "toc ")}.with(n.Child("pPr"))
		if level, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); err == nil {
			s.level = level
		} else if name == "title" {
			s.level = 1
		}
		all[f.keep(n.Attr("styleId"))] = s
	}, "style")
	return all
}

func (all styles) of(paragraph *markup.Node) style {
	s := all[paragraph.Child("pPr", "pStyle").Attr("val")]
	for i := 0; i < levels && s.basedOn != ""; i++ { // styles may be based on each other
		base := all[s.basedOn]
		s.level, s.list, s.basedOn = cmp.Or(s.level, base.level), cmp.Or(s.list, base.list), base.basedOn
	}
	return s.with(paragraph.Child("pPr"))
}

// lists counts a DOCX's numbered paragraphs, since the file does not hold "clause 3.2" as text.
type lists map[string]*list

type list [levels]struct {
	format, pattern string
	start, seen     int
}

func readLists(f *file, part string) lists {
	kinds, all := lists{}, lists{}
	f.each(part, func(n *markup.Node) {
		l := &list{}
		if f.kept += levels * keptPerEntry; n.Name == "abstractNum" {
			kinds[f.keep(n.Attr("abstractNumId"))] = l
			for level := range n.All("lvl") {
				at := &l[min(number(level, "ilvl"), levels-1)]
				at.format, at.pattern, at.start = level.Child("numFmt").Attr("val"), f.keep(level.Child("lvlText").Attr("val")), number(level.Child("start"), "val")
			}
			return
		}
		// Lists of one kind count on from each other, unless one starts anew.
		kind := cmp.Or(kinds[n.Child("abstractNumId").Attr("val")], l)
		for override := range n.All("lvlOverride") {
			if start := override.Child("startOverride"); start != nil {
				*l, kind = *kind, l
				l[min(number(override, "ilvl"), levels-1)].start = number(start, "val")
			}
		}
		all[f.keep(n.Attr("numId"))] = kind
	}, "abstractNum", "num")
	return all
}

// next gives the marker of the next paragraph of a style.
func (all lists) next(s style) string {
	l := all[s.list]
	if l == nil {
		return ""
	}
	l[s.depth].seen++
	for deeper := s.depth + 1; deeper < levels; deeper++ {
		l[deeper].seen = 0
	}
	marker := l[s.depth].pattern
	switch {
	case marker == "" || l[s.depth].format == "none":
		return ""
	case l[s.depth].format == "bullet" || len(marker) > maxMarkerBytes:
		return "- "
	}
	for i, level := range l {
		marker = strings.ReplaceAll(marker, "%"+strconv.Itoa(i+1), numeral(level.start+max(level.seen-1, 0), level.format))
	}
	return marker + " "
}

func numeral(n int, format string) string {
	text := strconv.Itoa(n)
	switch {
	case strings.HasSuffix(format, "Letter") && n >= 1 && n <= 52:
		text = strings.Repeat(string(rune('a'+(n-1)%26)), 1+(n-1)/26)
	case strings.HasSuffix(format, "Roman") && n >= 1 && n < 40:
		text = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
