package layout

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// Test pages are set in type of 10 points, with characters 5 wide and lines 12 apart.
const em, pitch, leading = 10, 5, 12

// draw adds text at a column and a line of the grid.
func (p *Page) draw(column, line, size float64, text string) *Page {
	x, y := column*pitch, 700-line*leading
	for _, r := range text {
		p.Chars = append(p.Chars, Char{Rune: r, X: x, Y: y, Size: size, Box: Box{x, y - size/5, x + size/2, y + size*0.8}})
		x += size / 2
	}
	p.Chars = append(p.Chars, Char{Rune: '\n', Inferred: true})
	return p
}

// byLine draws a picture of a page line by line.
func byLine(picture string) *Page { return inStrips(picture, 1000) }

// inStrips draws all of a picture up to each column, and then goes on to the next.
func inStrips(picture string, ends ...int) *Page {
	page, from := &Page{}, 0
	for _, to := range ends {
		for i, line := range strings.Split(strings.TrimPrefix(picture, "\n"), "\n") {
			runes := []rune(line)
			page.draw(float64(from), float64(i), em, string(runes[min(from, len(runes)):min(to, len(runes))]))
		}
		from = to
	}
	return page
}

func (p *Page) ruled(rules ...Box) *Page {
	p.Rules = rules
	return p
}

func (p *Page) turned() *Page {
	for i, c := range p.Chars {
		p.Chars[i].Box, p.Chars[i].X, p.Chars[i].Y, p.Chars[i].Angle = Box{-c.Top, c.Left, -c.Bottom, c.Right}, -c.Y, c.X, 90
	}
	return p
}

func mirrored(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

func read(pages ...*Page) string {
	var reader Reader
	var texts []string
	for _, page := range pages {
		texts = append(texts, reader.Text(*page))
	}
	Rejoin(texts)
	return strings.Join(texts, "\f")
}

const (
	statement = `
Date    Item         Out        In
2.3.    Flour     310.00
5.3.    Market            1,250.00`
	statementRead = "Date | Item | Out | In\nDate: 2.3. | Item: Flour | Out: 310.00\nDate: 5.3. | Item: Market | In: 1,250.00"

	paper = `
A title that runs across both of the columns
Rye dough is mixed on the    Two vans leave the yard at
evening before. It rests     six and serve the villages
in the cold room.            in turn.`
	paperRead = "A title that runs across both of the columns\nRye dough is mixed on the\nevening before. It rests\nin the cold room.\n" +
		"Two vans leave the yard at\nsix and serve the villages\nin turn."
)

func TestPagesReadAsTheyAreSeen(t *testing.T) {
	const raised, lowered = -0.3, 0.15
	for name, c := range map[string]struct {
		page *Page
		want string
	}{
		"raised":               {byLine("10").draw(2, raised, 7, "-4").draw(4.4, 0, em, "g"), "10^-4 g"},
		"raised at full size":  {byLine("10").draw(2, raised, em, "4"), "10^4"},
		"raised, drawn later":  {byLine("10\nmore").draw(2, raised, 7, "4"), "10^4\nmore"},
		"lowered":              {byLine("101").draw(3, lowered, 7, "2"), "101_2"},
		"a footnote's number":  {new(Page).draw(0, raised, 7, "1").draw(0.7, 0, em, "2019"), "^(1)2019"},
		"numbers that overlap": {byLine("1200").draw(1, 0, em, "34"), "1200 | 34"},
		"numbers that touch":   {byLine("12\nmore").draw(2.1, 0, em, "34"), "12 34\nmore"},
		"struck out":           {byLine("3060 days").ruled(Box{0, 702.5, 10, 703.5}), "[struck out: 30] 60 days"},
		"underlined":           {byLine("3060 days").ruled(Box{0, 698, 10, 699}), "3060 days"},
		"a chart's grid":       {byLine("3060 days").ruled(Box{-90, 702.5, 300, 703.5}), "3060 days"},
		"a list":               {byLine("1.   Mix it\n     well\n2.   Rest"), "1. Mix it\nwell\n2. Rest"},
		"a justified column": {
			byLine("vans which serve the\nnorthern   and   the\nsouthern   hills  in\nturn."), "vans which serve the\nnorthern and the\nsouthern hills in\nturn.",
		},

		"justified text in a cell": {
			byLine("Rye      Rests in the cold\n         room.").draw(17, 1, em, "Then").draw(24, 1, em, "it").draw(9, 2, em, "is baked.").draw(0, 3, em, "Oat      Is soaked."),
			"Rye | Rests in the cold room. Then it is baked.\nOat | Is soaked.",
		},
		"words that are no names": {
			byLine("Flag   Import   all   bits\nOn              12"), "Flag | Import | all | bits\nOn | | 12",
		},

		"real hyphens":  {byLine("Order AB-\n1200 was re-\nsigned, not resigned"), "Order AB-1200 was re-signed, not resigned"},
		"minus, behind": {byLine("45.00-\n12.00"), "45.00-\n12.00"},
		"broken words": {
			byLine("Daily deliveries to villages: deliv-\neries to vil-\nlages, re-\nsigned by manip-\nulation, daily-\nbaked"),
			"Daily deliveries to villages: deliveries to villages, re-signed by manipulation, daily-baked",
		},

		"a table":                    {byLine(statement), statementRead},
		"a table, column by column":  {inStrips(statement, 7, 16, 25, 99), statementRead},
		"a table on its side":        {byLine(statement).turned(), statementRead},
		"a table without names":      {byLine("Rye     12\nSpelt         14\nOat     15    16"), "Rye | 12\nSpelt | | 14\nOat | 15 | 16"},
		"names left, amounts right":  {byLine("Item   Out       In\nRye         31\nOat                   12"), "Item | Out | In\nItem: Rye | Out: 31\nItem: Oat | In: 12"},
		"names that repeat":          {byLine("Item   Net   Net\nRye          31"), "Item | Net | Net\nRye | | 31"},
		"an amount under two names":  {byLine("Item   Out   In\nRye    1     2\nOat      310.00"), "Item | Out | In\nItem: Rye | Out: 1 | In: 2\nItem: Oat | Out or In: 310.00"},
		"a word between two names":   {byLine("Who   Mon        Fri\nIda        off"), unsure + "\nWho | Mon | Fri\nWho: Ida | Mon: off"},
		"cells parted only by rules": {new(Page).draw(0, 0, em, "12").draw(2.2, 0, em, "34").ruled(Box{10.4, 690, 10.6, 720}), "12 | 34"},
		"a cell of two lines": {
			byLine("Item                 Out    In").draw(0, 1, em, "Flour from").draw(0, 2, em, "the mill").draw(21, 1, em, "31").draw(0, 3, em, "Oat").draw(28, 3, em, "12"),
			"Item | Out | In\nItem: Flour from the mill | Out: 31\nItem: Oat | In: 12",
		},
		"an empty column beside the corner": {byLine("        Basic   Plus\nVans            yes\nOvens           no"), "| Basic | Plus\nVans | Plus: yes\nOvens | Plus: no"},
		"a currency's sign":                 {byLine("Item       Out        In\nRye    $    31\nOat              $    12"), "Item | Out | In\nItem: Rye | Out: $31\nItem: Oat | In: $12"},
		"an amount beside a tall cell": {
			byLine("Item                   Out   In").draw(0, 1, em, "flour for the first").draw(0, 2, em, "of the loaves which").draw(0, 3, em, "were baked in March").
				draw(0, 4, em, "and sold at the new").draw(0, 5, em, "market").draw(29, 1, em, "12"),
			"Item | Out | In\nItem: flour for the first of the loaves which were baked in March and sold at the new market | In: 12",
		},
		"a table of sentences": {
			byLine("When is the bakery open?    From six until noon.\nWho delivers the bread?     Two vans from the yard."),
			"When is the bakery open? | From six until noon.\nWho delivers the bread? | Two vans from the yard.",
		},

		"columns, line by line":     {byLine(paper), paperRead},
		"columns, one by one":       {inStrips(strings.Replace(paper, "A title that runs across both of the columns", "", 1), 27, 99), paperRead[45:]},
		"columns on a turned page":  {byLine(paper).turned(), paperRead},
		"a stamp across other text": {&Page{Chars: append(byLine("Total 120").Chars, byLine("7").turned().Chars...)}, "Total 120\n[written in another direction:]\n7"},

		"Hebrew with numbers": {byLine("." + mirrored("(חג)") + " 20% 1,250.00 " + mirrored("המחיר")), "המחיר 1,250.00 20% (חג)."},
		"Arabic with a date":  {byLine("01-03-2026 " + mirrored("من") + " AB-12 " + mirrored("الطلب")), "الطلب AB-12 من 2026-03-01"},
		"Hebrew in English":   {byLine("The sign says " + mirrored("שלום עולם") + " in 12 places"), "The sign says שלום עולם in 12 places"},
	} {
		if got := read(c.page); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestNamesGoOnToTheNextPageWhereColumnsLineUp(t *testing.T) {
	got := read(byLine(statement), byLine("9.3.    Refund               45.10"), byLine("Rye          1      2\nOat          3      4"))
	if want := statementRead + "\fDate: 9.3. | Item: Refund | In: 45.10\fRye | 1 | 2\nOat | 3 | 4"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// scattered gives a page of words at random, on a grid so that they form rows and columns.
func scattered(r *rand.Rand, words int) *Page {
	texts := []string{"rye", "Oat and spelt go on.", "dough rests in the cold", "12", "3.50", "2026", "re-", "•", "שָׁלוֹם (", "خبز 5", "パン", "Out:"}
	page := &Page{}
	for range words {
		column, line := float64(r.IntN(6)*r.IntN(14)), float64(r.IntN(2*words))/float64(1+r.IntN(4))
		page.draw(column, line, []float64{em, em, em, em, 6, 30, 0}[r.IntN(7)], texts[r.IntN(len(texts))])
		if x, y := column*pitch, 700-line*leading; r.IntN(4) == 0 {
			page.Rules = append(page.Rules, Box{x - 1, y - 40, x - 1, y + 40}, Box{x, y + 3, x + 20, y + 3})
		} else if r.IntN(20) == 0 {
			page.Entries = append(page.Entries, Entry{Box{x + 30, y, x + 60, y + 10}, "[f: q]"})
		}
	}
	if c := &page.Chars[r.IntN(len(page.Chars))]; r.IntN(8) == 0 {
		*[]*float64{&c.X, &c.Y, &c.Size, &c.Left, &c.Right, &c.Angle}[r.IntN(6)] = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e38}[r.IntN(4)]
	}
	return page
}

func FuzzNoLetterOrDigitIsLost(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed, uint8(seed%40))
	}
	f.Fuzz(func(t *testing.T, seed uint64, words uint8) {
		r := rand.New(rand.NewPCG(seed, 0))
		pages := []*Page{scattered(r, int(words)+1), scattered(r, int(words)+1)}
		got, lacking := read(pages...), map[rune]int{}
		for _, c := range slices.Concat(pages[0].Chars, pages[1].Chars) {
			lacking[c.Rune]++
		}
		for _, r := range got {
			lacking[r]--
		}
		for r, n := range lacking {
			if n > 0 && unicode.In(r, unicode.Letter, unicode.Digit) {
				t.Errorf("%d of %q are lost in %q", n, r, got)
			}
		}
	})
}

func BenchmarkTheFullestPage(b *testing.B) {
	page := scattered(rand.New(rand.NewPCG(1, 0)), 25_000)
	page.Rules = page.Rules[:10_000]
	for b.Loop() {
		read(page)
	}
}
