package layout

import (
	"cmp"
	"math"
	"slices"
	"unicode"
)

const (
	wordGap = 0.15 // a wider gap is a space
	cellGap = 0.8  // a wider gap ends a phrase
)

// phrase is text on one baseline with no wide gap in it: a line of a column, or of a cell.
type phrase struct {
	extent
	glyphs      []glyph
	text        string
	base, size  float64 // those of its largest glyph
	first, last int     // in the order of drawing
	room        extent  // between the rules on either side of it, if it has that to itself
}

func newPhrase(glyphs ...glyph) *phrase {
	g := glyphs[0]
	p := &phrase{extent: g.extent, base: g.base, size: g.size, first: g.order, last: g.order}
	p.add(glyphs...)
	return p
}

func (p *phrase) add(glyphs ...glyph) {
	for _, g := range glyphs {
		if g.size > 1.05*p.size {
			p.base, p.size = g.base, g.size
		}
		p.extent, p.first, p.last = p.with(g.extent), min(p.first, g.order), max(p.last, g.order)
	}
	p.glyphs = append(p.glyphs, glyphs...)
}

// row is the phrases that share a baseline, from the left.
type row struct {
	phrases     []*phrase
	base, size  float64
	first, last int
}

// dropTo gives the distance down to another row's baseline.
func (r row) dropTo(below row) float64 { return (r.base - below.base) / max(r.size, below.size) }

// rowsOf sorts phrases into rows, from the top.
func rowsOf(phrases []*phrase) (rows []row) {
	slices.SortStableFunc(phrases, func(a, b *phrase) int { return cmp.Compare(b.base, a.base) })
	for _, p := range phrases {
		if n := len(rows); n == 0 || !sameLine(rows[n-1].base, rows[n-1].size, p.base, p.size) {
			rows = append(rows, row{base: p.base, size: p.size, first: p.first, last: p.last})
		}
		r := &rows[len(rows)-1]
		if p.size > 1.05*r.size {
			r.base, r.size = p.base, p.size
		}
		r.phrases, r.first, r.last = append(r.phrases, p), min(r.first, p.first), max(r.last, p.last)
	}
	for _, r := range rows {
		slices.SortStableFunc(r.phrases, func(a, b *phrase) int { return cmp.Compare(a.left, b.left) })
	}
	return rows
}

// sameLine allows smaller type more leeway, since it may be raised or lowered.
func sameLine(base1, size1, base2, size2 float64) bool {
	small, large, apart := min(size1, size2), max(size1, size2), math.Abs(base1-base2)
	if small < 0.9*large {
		return apart < min(0.55*large, small)
	}
	return apart < 0.42*large
}

// phrasesOf gathers glyphs into phrases, and spells each.
func phrasesOf(glyphs []glyph, page Page, t turn, rules rules) (phrases []*phrase) {
	glyphs = attachVowels(glyphs)
	rows := rowsOf(asDrawn(glyphs))
	// Drawn spaces tell words from the cells of a tight table, and from the syllables of some scripts.
	needsSpaces := mostSpacesAreDrawn(glyphs) || slices.ContainsFunc(rows, func(r row) bool { return len(r.phrases) > 1 }) ||
		slices.ContainsFunc(glyphs, glyph.isClustered)
	if needsSpaces && page.Spaces != nil {
		markDrawnSpaces(glyphs, page.Spaces(), t)
		rows = rowsOf(asDrawn(glyphs))
	}
	drawsSpaces := mostSpacesAreDrawn(glyphs)
	for _, r := range rows {
		walls := rules.walls(r)
		var cells []*phrase
		for _, p := range joinNeighbours(r.phrases) {
			if slices.ContainsFunc(p.glyphs, glyph.rightToLeft) {
				sortAsSeen(p.glyphs)
				cells = append(cells, p.cut(walls, false)...)
			} else {
				cells = append(cells, p.cut(walls, drawsSpaces)...)
			}
		}
		strike(cells, rules.between(r.base-r.size, r.base+r.size))
		for _, p := range cells {
			p.text, p.glyphs = p.spell(), nil
		}
		cells = withCurrencySigns(cells)
		giveRoom(cells, walls)
		phrases = append(phrases, cells...)
	}
	return withEntries(phrases, page.Entries, t)
}

// asDrawn follows the order of drawing, so that texts which lie over one another stay apart.
func asDrawn(glyphs []glyph) (phrases []*phrase) {
	lastSpace := 0.0
	for i, g := range glyphs {
		if i > 0 {
			p, before := phrases[len(phrases)-1], glyphs[i-1]
			em, gap := max(p.size, g.size), before.gapTo(g.extent)
			// A justified line stretches its spaces alike. Type of one width is never justified.
			stretched := g.spaceDrawn && math.Abs(g.width()-before.width()) > em/100 && gap < 1.5*em &&
				(unicode.IsLower(firstRune(g.text)) || math.Abs(gap-lastSpace) < em/10 && !g.isDigit())
			onwards := g.left > before.left-0.3*em && (gap < cellGap*em || stretched)
			if sameLine(p.base, p.size, g.base, g.size) && (onwards || g.rightToLeft() && gap < 0.3*em) {
				if g.spaced = g.spaced || g.order > before.order+1 && gap > wordGap*em; g.spaced {
					lastSpace = gap
				}
				p.add(g)
				continue
			}
		}
		phrases, lastSpace = append(phrases, newPhrase(g)), 0
	}
	return phrases
}

// joinNeighbours joins the phrases of a row that stand close, but were not drawn one after the other.
func joinNeighbours(phrases []*phrase) []*phrase {
	joined := []*phrase{phrases[0]}
	for _, next := range phrases[1:] {
		p := joined[len(joined)-1]
		em, gap := max(p.size, next.size), next.left-p.right
		interleaved := p.glyphs[0].rightToLeft() && next.first-p.last < 4 && p.first-next.last < 4
		if gap > cellGap*em || gap < -0.3*em && !interleaved {
			joined = append(joined, next)
			continue
		}
		g := &next.glyphs[0]
		g.spaced = gap > wordGap*em || g.isDigit() && p.glyphs[len(p.glyphs)-1].isDigit() && next.size > 0.9*em
		p.add(next.glyphs...)
	}
	return joined
}

func mostSpacesAreDrawn(glyphs []glyph) bool {
	lead := 0
	for i := 1; i < len(glyphs); i++ {
		if g := glyphs[i]; g.spaceDrawn {
			lead++
		} else if g.spaced && math.Abs(g.left-glyphs[i-1].right) < cellGap*g.size {
			lead--
		}
	}
	return lead > 0
}

// cut parts a phrase where the cells of a tight table meet: at a rule or, on a page whose spaces
// are drawn, at a gap that holds none.
func (p *phrase) cut(walls []float64, drawsSpaces bool) (cells []*phrase) {
	from := 0
	for i := 1; i < len(p.glyphs); i++ {
		before, g := p.glyphs[i-1], &p.glyphs[i]
		gap := (g.left - before.right) / p.size
		g.spaced = g.spaced || gap > 0.45 && g.isDigit() && before.isDigit()
		wall, _ := slices.BinarySearch(walls, before.middle())
		ruled := gap > 0 && wall < len(walls) && walls[wall] < g.middle()
		bare := drawsSpaces && g.spaced && !g.spaceDrawn && min(g.size, before.size) > 0.9*p.size
		if bare && g.isClustered() && firstRune(g.text)>>7 == firstRune(before.text)>>7 {
			g.spaced, bare = false, false // within one script, whose block has 128 characters
		}
		spacedOut := (i == 1 || before.spaced) && (i+1 == len(p.glyphs) || p.glyphs[i+1].spaced) // as in a  T I T L E
		if ruled || bare && gap > 0.2 && !spacedOut {
			cells, from = append(cells, newPhrase(p.glyphs[from:i]...)), i
		}
	}
	if from == 0 {
		return []*phrase{p}
	}
	return append(cells, newPhrase(p.glyphs[from:]...))
}

// isClustered holds for the scripts of India and its neighbours, in which a box may cover only a part of its syllable.
func (g glyph) isClustered() bool {
	r := firstRune(g.text)
	return r >= 0x900 && r < 0x10A0 && !unicode.IsDigit(r)
}

// withCurrencySigns gives an amount the sign that accountants set at the far side of its cell.
func withCurrencySigns(cells []*phrase) (joined []*phrase) {
	for _, p := range cells {
		if n := len(joined) - 1; n >= 0 && (joined[n].text == "$" || joined[n].text == "£") && isAmount(p.text) {
			p.text, joined = joined[n].text+p.text, joined[:n]
		}
		joined = append(joined, p)
	}
	return joined
}

// giveRoom notes the walls of each cell that is alone between two.
func giveRoom(cells []*phrase, walls []float64) {
	for i, p := range cells {
		next, _ := slices.BinarySearch(walls, p.middle())
		if next == 0 || next == len(walls) {
			continue
		}
		room := extent{walls[next-1] + 1, walls[next] - 1}
		if (i == 0 || !cells[i-1].overlaps(room)) && (i == len(cells)-1 || !cells[i+1].overlaps(room)) {
			p.room = room
		}
	}
}

// withEntries adds each entry as a phrase, as if it had been drawn with the text before it.
func withEntries(phrases []*phrase, entries []Entry, t turn) []*phrase {
	if len(entries) == 0 {
		return phrases
	}
	const size = 10 // points; an entry's own is not known
	for _, e := range entries {
		box := t.box(e.Box)
		base := max(box.height()-0.3*size, box.Top-1.5*size)
		phrases = append(phrases, &phrase{extent: extent{box.Left, box.Right}, text: e.Text, base: base, size: size, first: -1, last: -1})
	}
	order := 0
	for _, r := range rowsOf(phrases) {
		if r.last >= 0 {
			order = r.last
		}
		for _, p := range r.phrases {
			if p.first < 0 {
				p.first, p.last = order, order
			}
		}
	}
	return phrases
}
