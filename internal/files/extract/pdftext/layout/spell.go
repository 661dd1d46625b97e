package layout

import (
	"math"
	"slices"
	"unicode"

	"crows.example/crows/internal/files/extract/inline"
)

// spell gives a phrase's text in the order of reading, with signs for what is raised, lowered or struck out.
func (p *phrase) spell() string {
	glyphs := p.glyphs
	if slices.ContainsFunc(glyphs, glyph.rightToLeft) {
		glyphs = inReadingOrder(glyphs)
	}
	var text inline.Text
	var before glyph
	var look inline.Look
	for i, g := range glyphs {
		next := inline.Look{Shift: p.shift(g, before, look.Shift), Struck: g.struck}
		if i > 0 && g.spaced && (next.Shift == look.Shift || before.gapTo(g.extent) > wordGap*p.size) {
			text.Write(inline.Look{Struck: look.Struck && next.Struck}, " ")
		}
		text.Write(next, g.text)
		before, look = g, next
	}
	return text.String()
}

// shift tells whether a glyph is raised or lowered. Type of full size is measured against its
// neighbour in the word, since the line of a scan may slope.
func (p *phrase) shift(g, before glyph, beforeShift inline.Shift) inline.Shift {
	up, small := (g.base-p.base)/p.size, g.size < 0.92*p.size
	switch {
	case unicode.IsMark(firstRune(g.text)):
		return beforeShift
	case !small && beforeShift == inline.OnLine && (g.spaced || before.text == "" || math.Abs(g.base-before.base) < 0.18*p.size):
		return inline.OnLine
	case up > 0.18:
		return inline.Raised
	case up < -0.18 || small && up < -0.06:
		return inline.Lowered
	}
	return inline.OnLine
}

// strike marks the glyphs that a rule runs through. A rule that reaches far beyond the row's text
// belongs to a drawing.
func strike(cells []*phrase, level []Box) {
	const mostRules = 300 // beside one row
	whole := cells[0].with(cells[len(cells)-1].extent)
	for _, rule := range level[:min(len(level), mostRules)] {
		for _, p := range cells {
			if !p.overlaps(extent{rule.Left, rule.Right}) || rule.Left < whole.left-2*p.size || rule.Right > whole.right+2*p.size {
				continue
			}
			for i, g := range p.glyphs {
				// A raised glyph is struck out at its own height, or at its line's.
				through := rule.height() > min(g.base, p.base)+0.15*g.size && rule.height() < max(g.base, p.base)+0.5*g.size
				if through && rule.Left < g.middle() && g.middle() < rule.Right {
					p.glyphs[i].struck = true
				}
			}
		}
	}
}
