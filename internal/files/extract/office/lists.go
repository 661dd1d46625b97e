package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
)

const maxMarkerBytes = 64

// firstNumerals gives how each of Word's formats writes 1. The others are written in digits.
var firstNumerals = map[string]string{
	"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "russianLower": "а", "russianUpper": "А", "decimalZero": "01",
}

// lists counts a DOCX's numbered paragraphs, since the file does not hold "clause 3.2" as text.
type lists map[string]*list

type list struct {
	levels [levels]listLevel
	// counts is shared by the lists of one definition, which count on from each other.
	counts *[levels]count
	// restarts marks the levels that start anew at this list's first paragraph of that level.
	restarts [levels]bool
	linkedTo string // the style whose list holds the definition
}

type listLevel struct {
	format, pattern string
	first           string // how it writes 1
	font            string // of its bullet
	style           string // whose paragraphs are at this level
	start           int
	restartAfter    int  // how many of the levels above start it anew
	legal           bool // it shows the levels above in digits
}

type count struct {
	n     int
	begun bool
}

func readLists(f *file, part string, styles styles) lists {
	definitions, all := lists{}, lists{}
	f.each(part, func(n *markup.Node) {
		f.kept += 2 * levels * keptPerEntry
		if n.Name == "abstractNum" {
			l := &list{counts: new([levels]count), linkedTo: f.keep(n.Child("numStyleLink").Attr("val"))}
			l.define(f, n)
			definitions[f.keep(n.Attr("abstractNumId"))] = l
			if style := n.Child("styleLink").Attr("val"); style != "" {
				definitions["style "+f.keep(style)] = l
			}
			return
		}
		definition := definitions[n.Child("abstractNumId").Attr("val")]
		if definition == nil {
			return
		}
		l := *cmp.Or(definitions["style "+definition.linkedTo], all[styles[definition.linkedTo].list], definition)
		l.define(f, n)
		for override := range n.All("lvlOverride") {
			if start, depth := override.Child("startOverride"), depthOf(override); start != nil {
				l.levels[depth].start, l.restarts[depth] = number(start, "val"), true
			}
		}
		all[f.keep(n.Attr("numId"))] = &l
	}, "abstractNum", "num")
	return all
}

func depthOf(n *markup.Node) int { return min(number(n, "ilvl"), levels-1) }

// define takes the levels that a definition, or a list that overrides it, spells out.
func (l *list) define(f *file, from *markup.Node) {
	for n := range from.All("lvl") {
		format := n.Find("numFmt")
		custom, _, _ := strings.Cut(format.Attr("format"), ",") // as in "001, 002, 003, ..."
		level := listLevel{
			format: f.keep(format.Attr("val")), pattern: f.keep(n.Child("lvlText").Attr("val")), first: f.keep(cmp.Or(custom, firstNumerals[format.Attr("val")])),
			font: f.keep(n.Child("rPr", "rFonts").Attr("ascii")), style: f.keep(n.Child("pStyle").Attr("val")),
			start: number(n.Child("start"), "val"), restartAfter: levels, legal: isOn(n.Child("isLgl")),
		}
		if restart := n.Child("lvlRestart"); restart != nil {
			level.restartAfter = number(restart, "val")
		}
		l.levels[depthOf(n)] = level
	}
}

// next counts a paragraph of a style, and gives its marker.
func (all lists) next(s style) string {
	l := all[s.list]
	if l == nil {
		return ""
	}
	depth := s.depth - 1
	if depth < 0 {
		depth = max(slices.IndexFunc(l.levels[:], func(level listLevel) bool { return level.style == s.id && s.id != "" }), 0)
	}
	for i, level := range l.levels {
		switch at := &l.counts[i]; {
		case i > depth:
			at.begun = at.begun && depth >= level.restartAfter
		case !at.begun || l.restarts[i]: // a level that was skipped counts as begun
			*at, l.restarts[i] = count{level.start, true}, false
		case i == depth:
			at.n++
		}
	}
	return l.marker(depth)
}

func (l *list) marker(depth int) string {
	own := l.levels[depth]
	marker := own.pattern
	if own.format == "bullet" || len(marker) > maxMarkerBytes {
		return inline.Bullet(own.font, marker)
	}
	for i, level := range l.levels {
		numeral := ""
		if own.legal && level.first != "01" {
			numeral = strconv.Itoa(l.counts[i].n)
		} else if level.format != "none" && i <= depth {
			numeral = inline.Numeral(l.counts[i].n, level.first)
		}
		marker = strings.ReplaceAll(marker, "%"+strconv.Itoa(i+1), numeral)
	}
	return strings.TrimLeft(marker+" ", " ")
}
