package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// isLeader holds for the dots that lead the eye to a page number or a price.
func isLeader(p *phrase) bool { return len(p.text) > 8 && strings.Trim(p.text, ". ") == "" }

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

// rules are a page's thin lines. The level ones are sorted from the bottom up, the upright ones from the left.
type rules struct{ level, upright []Box }

func rulesOf(boxes []Box, t turn) (r rules) {
	for _, box := range boxes {
		if box = t.box(box); box.Right-box.Left > box.Top-box.Bottom {
			r.level = append(r.level, box)
		} else {
			r.upright = append(r.upright, box)
		}
	}
	slices.SortFunc(r.level, func(a, b Box) int { return cmp.Compare(a.height(), b.height()) })
	slices.SortFunc(r.upright, func(a, b Box) int { return cmp.Compare(a.Left+a.Right, b.Left+b.Right) })
	return r
}

// height is how high on the page a box's middle is.
func (b Box) height() float64 { return (b.Bottom + b.Top) / 2 }

// between gives the level rules between two heights.
func (r rules) between(low, high float64) []Box {
	find := func(height float64) int {
		i, _ := slices.BinarySearchFunc(r.level, height, func(b Box, height float64) int { return cmp.Compare(b.height(), height) })
		return i
	}
	from := find(low)
	return r.level[from:max(from, find(high))]
}

// separate reports whether a rule passes x between two rows.
func (r rules) separate(above, below row, x float64) bool {
	return slices.ContainsFunc(r.between(below.base+0.6*below.size, above.base-0.2*above.size), func(b Box) bool { return b.Left < x && x < b.Right })
}

// walls gives the places, from the left, at which upright rules cross a row.
func (r rules) walls(at row) (places []float64) {
	for _, b := range r.upright {
		if b.Bottom < at.base && at.base+0.7*at.size < b.Top {
			places = append(places, (b.Left+b.Right)/2)
		}
	}
	return places
}
