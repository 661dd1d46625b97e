package layout

import (
	"cmp"
	"slices"
)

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
