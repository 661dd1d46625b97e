// Package layout turns the characters of a page, each with its place, into text as a person reads
// it. It knows nothing of the PDF format.
//
// Characters are gathered into phrases, and phrases into rows. Rows are then read as columns of
// running text, as tables, or as plain lines. Distances are in ems, the size of the type, unless a
// comment names another unit.
package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// Box is a rectangle on a page, in points. Up is positive.
type Box struct{ Left, Bottom, Right, Top float64 }

// Char is a character. White space needs no place.
type Char struct {
	Box
	Rune  rune
	X, Y  float64 // where it starts on its baseline
	Size  float64 // of its type, in points
	Angle float64 // of its baseline, in degrees against the clock
	// Inferred marks white space that was not drawn, but stands for a gap or a jump.
	Inferred bool
}

// Entry is text that was filled in or typed on a page, and is no part of the page's own.
type Entry struct {
	Box
	Text string
}

// Page is what is drawn on a page.
type Page struct {
	Chars   []Char // in the order in which they are drawn
	Rules   []Box  // thin lines
	Entries []Entry
	// Spaces, if set, finds where spaces were drawn that Chars gives as inferred. It may be slow.
	Spaces func() []Box
}

// Reader reads the pages of one document in order, so that a table keeps its columns' names from
// page to page. Pass the pages' texts through Rejoin.
type Reader struct {
	named []column // of the last table, if they have names
}

// Text gives a page's text. Text that runs in another direction than most comes last.
func (r *Reader) Text(page Page) string {
	directions := glyphsByDirection(page.Chars)
	if len(directions) == 0 {
		directions[0] = nil // there may be entries
	}
	angles := slices.SortedFunc(maps.Keys(directions), func(a, b int) int {
		return cmp.Or(cmp.Compare(len(directions[b]), len(directions[a])), cmp.Compare(a, b))
	})
	var lines []string
	for i, angle := range angles {
		w := writer{Reader: r}
		if i > 0 {
			w.Reader, page.Entries, page.Spaces = &Reader{}, nil, nil
			lines = append(lines, "[written in another direction:]")
		}
		if angle%90 == 0 {
			w.rules = rulesOf(page.Rules, turnBy(angle))
		}
		w.read(phrasesOf(directions[angle], page, turnBy(angle), w.rules), 0)
		lines = append(lines, joinHyphenated(w.lines)...)
	}
	return strings.Join(lines, "\n")
}

// writer gathers the lines of the text that runs in one direction.
type writer struct {
	*Reader

	rules rules
	lines []string
}

// turn rotates the page so that text at some angle runs from left to right.
type turn struct{ sin, cos float64 }

func turnBy(degrees int) turn {
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
	return turn{sin, cos}
}

func (t turn) point(x, y float64) (float64, float64) { return x*t.cos + y*t.sin, y*t.cos - x*t.sin }

func (t turn) box(b Box) Box {
	x, y := t.point((b.Left+b.Right)/2, (b.Bottom+b.Top)/2)
	width, height := math.Abs(b.Right-b.Left)/2, math.Abs(b.Top-b.Bottom)/2
	sin, cos := math.Abs(t.sin), math.Abs(t.cos)
	width, height = width*cos+height*sin, width*sin+height*cos
	return Box{x - width, y - height, x + width, y + height}
}
