package layout

import (
	"cmp"
	"math"
	"slices"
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
	for i := range rows {
		rows[i].phrases = joinNeighbours(rows[i].phrases)
	}
	joinStretched(rows)
	for _, r := range rows {
		walls := rules.walls(r)
		var cells []*phrase
		for _, p := range r.phrases {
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
		cells = withCurrencySigns(slices.DeleteFunc(cells, isLeader))
		giveRoom(cells, walls)
		phrases = append(phrases, cells...)
	}
	return withEntries(phrases, page.Entries, t)
}

// asDrawn follows the order of drawing, so that texts which lie over one another stay apart.
func asDrawn(glyphs []glyph) (phrases []*phrase) {
	for i, g := range glyphs {
		if i > 0 {
			p, before := phrases[len(phrases)-1], glyphs[i-1]
			em, gap := max(p.size, g.size), before.gapTo(g.extent)
			onwards := g.left > before.left-0.3*em && gap < cellGap*em
			if sameLine(p.base, p.size, g.base, g.size) && (onwards || g.rightToLeft() && gap < 0.3*em) {
				g.spaced = g.spaced || g.order > before.order+1 && gap > wordGap*em
				p.add(g)
				continue
			}
		}
		phrases = append(phrases, newPhrase(g))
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

// joinStretched joins the parts of a line that was justified in a narrow column. They are drawn in
// a row, and together reach exactly as far as a whole line near them.
func joinStretched(rows []row) {
	const widestColumn, reach = 30, 3 // the reach is in rows
	for at := range rows {
		r := &rows[at]
		for from := 0; from < len(r.phrases)-1 && len(r.phrases) <= mostColumns; from++ {
			p, end := r.phrases[from], from
			for to := from + 1; to < len(r.phrases) && r.phrases[to].right-p.left < widestColumn*p.size; to++ {
				before, next := r.phrases[to-1], r.phrases[to]
				if next.left-before.right > widestSpace*p.size || next.first-before.last > 3 || next.first < before.last {
					break
				}
				fills := func(line *phrase) bool {
					return max(math.Abs(line.left-p.left), math.Abs(line.right-next.right)) < p.size/8 && math.Abs(line.base-p.base) < 1.5*p.size
				}
				if !next.glyphs[0].isDigit() && slices.ContainsFunc(rows[max(at-reach, 0):min(at+reach, len(rows))], func(near row) bool {
					return len(near.phrases) <= mostColumns && slices.ContainsFunc(near.phrases, fills)
				}) {
					end = to
				}
			}
			for _, next := range r.phrases[from+1 : end+1] {
				next.glyphs[0].spaced, next.glyphs[0].spaceDrawn = true, true
				p.add(next.glyphs...)
			}
			r.phrases = slices.Delete(r.phrases, from+1, end+1)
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
