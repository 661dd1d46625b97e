package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

func classOf(r rune) bidi.Class {
	properties, _ := bidi.LookupRune(r)
	return properties.Class()
}

func isRightToLeft(r rune) bool { return r >= 0x590 && (classOf(r) == bidi.R || classOf(r) == bidi.AL) }

func (g glyph) rightToLeft() bool { return isRightToLeft(firstRune(g.text)) }

// leaning is positive for a text with more letters that run right to left than others.
func leaning(text string) (lead int) {
	for _, r := range text {
		if isRightToLeft(r) {
			lead++
		} else if unicode.IsLetter(r) {
			lead--
		}
	}
	return lead
}

func runRightToLeft(rows []row) bool {
	lead := 0
	for _, r := range rows {
		for _, p := range r.phrases {
			lead += leaning(p.text)
		}
	}
	return lead > 0
}

// attachVowels moves each vowel sign of Arabic or Hebrew into its letter, which is drawn shortly
// before it or just after.
func attachVowels(glyphs []glyph) []glyph {
	const mostSigns = 4 // on one letter
	isSign := func(g glyph) bool { r := firstRune(g.text); return r >= 0x590 && r < 0x900 && unicode.IsMark(r) }
	kept := glyphs[:0]
	for i, g := range glyphs {
		if !isSign(g) || len(kept) == 0 && i+1 == len(glyphs) {
			kept = append(kept, g)
			continue
		}
		var near []*glyph
		for back := 1; back <= min(len(kept), 3); back++ {
			near = append(near, &kept[len(kept)-back])
		}
		ahead := glyphs[i+1 : min(i+1+mostSigns, len(glyphs))]
		if next := slices.IndexFunc(ahead, func(g glyph) bool { return !isSign(g) }); next >= 0 {
			near = append(near, &ahead[next])
		}
		distance := func(letter *glyph) float64 {
			return max(letter.gapTo(extent{g.middle(), g.middle()}), 0) + max(math.Abs(letter.base-g.base)-g.size/2, 0)
		}
		if len(near) > 0 {
			if letter := slices.MinFunc(near, func(a, b *glyph) int { return cmp.Compare(distance(a), distance(b)) }); len(letter.text) <= 2*mostSigns {
				letter.text = norm.NFC.String(letter.text + g.text)
			}
		}
	}
	return kept
}

// sortAsSeen puts glyphs in order from the left, and finds their spaces anew. Programs draw
// right-to-left text in any order, so only its places can be trusted.
func sortAsSeen(glyphs []glyph) {
	slices.SortStableFunc(glyphs, func(a, b glyph) int {
		if a.extent != b.extent || !a.rightToLeft() {
			return cmp.Compare(a.middle(), b.middle())
		}
		// These are the letters of one ligature. In one of lam and alef, lam is read first.
		isAlef := func(g glyph) bool { return strings.ContainsRune("اأإآ", firstRune(g.text)) }
		switch {
		case isAlef(a) && firstRune(b.text) == 'ل':
			return -1
		case isAlef(b) && firstRune(a.text) == 'ل':
			return 1
		}
		return cmp.Compare(b.order, a.order)
	})
	before := glyphs[0]
	for i, g := range glyphs {
		least := wordGap
		if g.spaced && g.order == before.order+2 || before.spaced && before.order == g.order+2 {
			least /= 2
		}
		glyphs[i].spaced = i > 0 && g.left-before.right > least*g.size
		g.right = max(g.right, before.right)
		before = g
	}
}

// inReadingOrder undoes Unicode's bidirectional algorithm for glyphs that are in order from the left.
func inReadingOrder(seen []glyph) []glyph {
	var glyphs []glyph // with spaces as glyphs, so that they move with the rest
	lead, arabic := 0, false
	for i, g := range seen {
		if g.spaced && i > 0 {
			glyphs = append(glyphs, glyph{text: " "})
		}
		glyphs, lead, arabic = append(glyphs, g), lead+leaning(g.text), arabic || classOf(firstRune(g.text)) == bidi.AL
	}
	// A line that starts and ends with such letters runs right to left, whatever it quotes.
	whole := lead >= 0 || seen[0].rightToLeft() && seen[len(seen)-1].rightToLeft()
	for from := 0; from < len(glyphs); {
		to := len(glyphs)
		if !whole {
			if to = from + runLength(glyphs[from:], glyph.rightToLeft, glyph.leftToRight); to == from {
				from++
				continue
			}
		}
		turnRound(glyphs[from:to], arabic)
		from = to
	}
	faceBrackets(glyphs)
	read := seen[:0]
	for i, g := range glyphs {
		if g.text != " " {
			g.spaced = i > 0 && glyphs[i-1].text == " "
			read = append(read, g)
		}
	}
	return read
}

func (g glyph) leftToRight() bool { return classOf(firstRune(g.text)) == bidi.L }

// runLength gives the length of the run that starts and ends with a glyph of one kind and holds none
// of the other. It is 0 if the first glyph is not of that kind.
func runLength(glyphs []glyph, kind, other func(glyph) bool) (n int) {
	for i := 0; kind(glyphs[0]) && i < len(glyphs) && !other(glyphs[i]); i++ {
		if kind(glyphs[i]) {
			n = i + 1
		}
	}
	return n
}

// turnRound reverses right-to-left text, but not the numbers and the foreign words within it.
func turnRound(glyphs []glyph, arabic bool) {
	for i := 0; i < len(glyphs); {
		n := numberLength(glyphs[i:], arabic)
		if glyphs[i].leftToRight() {
			n = runLength(glyphs[i:], func(g glyph) bool { return g.leftToRight() || g.isDigit() }, glyph.rightToLeft)
		}
		slices.Reverse(glyphs[i : i+n])
		i += max(n, 1)
	}
	slices.Reverse(glyphs)
}

// numberLength counts the glyphs at the start that are shown as one number. Among Arabic letters,
// a hyphen or a unit is no part of one: the parts of 2026-03-01 are shown from the right.
func numberLength(glyphs []glyph, arabic bool) (n int) {
	digitAt := func(i int) bool { return i >= 0 && i < len(glyphs) && glyphs[i].isDigit() }
	for ; n < len(glyphs); n++ {
		r := firstRune(glyphs[n].text)
		class := classOf(r)
		separator := class == bidi.CS || class == bidi.AN || class == bidi.ES && !arabic
		unit := class == bidi.ET && !arabic
		if !digitAt(n) && (!separator || !digitAt(n-1) || !digitAt(n+1)) && (!unit || !digitAt(n-1) && !digitAt(n+1)) {
			break
		}
	}
	return n
}

// faceBrackets makes a bracket open at the start of a word and close at its end. In right-to-left
// text, some programs name a bracket by its shape and others by its meaning.
func faceBrackets(glyphs []glyph) {
	const opening, closing = "([{", ")]}"
	inWord := func(i int) bool {
		return i >= 0 && i < len(glyphs) && unicode.In(firstRune(glyphs[i].text), unicode.Letter, unicode.Digit)
	}
	for i, g := range glyphs {
		kind := max(strings.Index(opening, g.text), strings.Index(closing, g.text))
		switch {
		case kind < 0 || inWord(i-1) && inWord(i+1):
		case inWord(i + 1), !inWord(i-1) && (i == 0 || glyphs[i-1].text == " "):
			glyphs[i].text = opening[kind : kind+1]
		default:
			glyphs[i].text = closing[kind : kind+1]
		}
	}
}
