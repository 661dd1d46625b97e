package layout

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/files/extract/inline"
)

// glyph is a character on a page that is turned upright for it.
type glyph struct {
	extent
	text       string
	base, size float64
	order      int  // its place in the order of drawing
	spaced     bool // whether a space comes before it
	spaceDrawn bool // and whether that is more than inferred
	struck     bool
}

// extent is where something starts and ends across the page, in points.
type extent struct{ left, right float64 }

func (e extent) width() float64         { return e.right - e.left }
func (e extent) middle() float64        { return (e.left + e.right) / 2 }
func (e extent) with(o extent) extent   { return extent{min(e.left, o.left), max(e.right, o.right)} }
func (e extent) gapTo(o extent) float64 { return max(o.left-e.right, e.left-o.right) }
func (e extent) overlaps(o extent) bool { return e.gapTo(o) < 0 }

func glyphsByDirection(chars []Char) map[int][]glyph {
	directions, downwards := map[int][]glyph{}, writtenDownwards(chars)
	var spaced, spaceDrawn bool
	for i, c := range chars {
		if unicode.IsSpace(c.Rune) {
			if c.Rune != '\r' && c.Rune != '\n' { // PDFium may see a new line after every letter
				spaced, spaceDrawn = true, spaceDrawn || !c.Inferred
			}
			continue
		}
		angle := direction(c.Angle)
		if downwards[i] && angle == 0 {
			angle, c.X, c.Y = 270, c.Left, c.Top
			if isIdeograph(c.Rune) {
				c.X, c.Bottom = (c.Left+c.Right-c.Size*0.7)/2, max(c.Bottom, c.Top-c.Size)
			}
		}
		t := turnBy(angle)
		box := t.box(c.Box)
		start, base := t.point(c.X, c.Y)
		g := glyph{extent: extent{min(box.Left, start), box.Right}, text: string(c.Rune), base: base, size: max(c.Size, 0.1), order: i}
		if tall := max(box.Top-box.Bottom, g.width()); tall > 4*g.size { // fonts of bitmaps have no true size
			g.size = max(tall, 2*g.width())
		}
		g.spaced, g.spaceDrawn, spaced, spaceDrawn = spaced, spaceDrawn, false, false
		directions[angle] = append(directions[angle], g)
	}
	return directions
}

// direction rounds an angle generously, since the lines of a scan are each a little askew.
func direction(degrees float64) int {
	step := 15.0
	if math.Abs(math.Remainder(degrees, 90)) < 10 {
		step = 90
	}
	return (int(math.Round(degrees/step)*step)%360 + 360) % 360
}

// writtenDownwards tells for each character whether it is in a line that runs down the page, as in Japanese books.
func writtenDownwards(chars []Char) []bool {
	const shortestLine = 5 // unless it follows a longer one
	downwards := make([]bool, len(chars))
	var above Char
	start, ideographs, follows := 0, 0, false
	for i, c := range chars {
		if unicode.IsSpace(c.Rune) {
			continue
		}
		if drop := above.Y - c.Y; math.Abs(above.Left-c.Left) > 0.8*c.Size || drop < 0.2*c.Size || drop > 1.3*c.Size {
			follows = (follows || ideographs >= shortestLine) && c.Y >= above.Y && c.Left < above.Left && above.Left-c.Left < 3*c.Size
			start, ideographs = i, 0
		}
		if above = c; isIdeograph(c.Rune) {
			ideographs++
		}
		for ; start <= i && (ideographs >= shortestLine || follows); start++ {
			downwards[start] = true
		}
	}
	return downwards
}

// isIdeograph also holds for the syllables and the punctuation that go with ideographs.
func isIdeograph(r rune) bool { return r >= 0x2E80 && r <= 0xD7AF || r >= 0xFF00 && r <= 0xFFEF }

// markDrawnSpaces notes which of the inferred spaces were in fact drawn.
func markDrawnSpaces(glyphs []glyph, spaces []Box, t turn) {
	places := map[int][]float64{} // by their baseline, rounded
	for _, space := range spaces {
		x, y := t.point(space.Left, space.Bottom)
		places[int(math.Round(y))] = append(places[int(math.Round(y))], x)
	}
	for _, xs := range places {
		slices.Sort(xs)
	}
	for i := 1; i < len(glyphs); i++ {
		before, g := glyphs[i-1], &glyphs[i]
		for _, y := range []float64{before.base - 0.5, before.base + 0.5, g.base - 0.5, g.base + 0.5} {
			xs := places[int(math.Round(y))]
			if at, _ := slices.BinarySearch(xs, before.middle()); at < len(xs) && xs[at] < g.middle() {
				g.spaced, g.spaceDrawn = true, true
			}
		}
	}
}

func (g glyph) isDigit() bool { return unicode.IsDigit(firstRune(g.text)) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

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
