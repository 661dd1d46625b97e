package layout

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// These bound the search for columns.
const mostGutters, mostNesting = 16, 8

// read writes phrases column by column, where they stand in columns of running text.
func (w *writer) read(phrases []*phrase, nesting int) {
	rows := rowsOf(phrases)
	if nesting < mostNesting {
		for _, x := range gutters(phrases) {
			if parts := w.partAt(rows, x); len(parts) > 1 {
				for _, part := range parts {
					w.read(part, nesting+1)
				}
				return
			}
		}
	}
	w.writeRows(rows)
}

// gutters gives places that may lie between columns: those beside the edges that most phrases share.
func gutters(phrases []*phrase) []float64 {
	shared := map[float64]int{}
	for _, p := range phrases {
		shared[math.Round(p.left/2)*2-3]++
		shared[math.Round(p.right/2)*2+3]++
	}
	maps.DeleteFunc(shared, func(_ float64, count int) bool { return count < 2 })
	places := slices.SortedFunc(maps.Keys(shared), func(a, b float64) int { return cmp.Or(shared[b]-shared[a], cmp.Compare(a, b)) })
	return places[:min(len(places), mostGutters)]
}

// partAt gives, in the order of reading, the columns on either side of x and what stands above and below them.
func (w *writer) partAt(rows []row, x float64) (parts [][]*phrase) {
	done := 0
	for from, to := range w.bands(rows, x) {
		var left, right side
		for _, r := range rows[from:to] {
			n, _ := slices.BinarySearchFunc(r.phrases, x, func(p *phrase, x float64) int { return cmp.Compare(p.left, x) })
			left.add(r.phrases[:n], n-1)
			right.add(r.phrases[n:], 0)
		}
		if !areColumns(left, right) {
			continue
		}
		if right.drawnBefore(left) || !left.drawnBefore(right) && runRightToLeft(rows[from:to]) {
			left, right = right, left
		}
		parts, done = append(parts, phrasesIn(rows[done:from]), left.phrases, right.phrases), to
	}
	if done == 0 {
		return nil
	}
	return append(parts, phrasesIn(rows[done:]))
}

func phrasesIn(rows []row) (phrases []*phrase) {
	for _, r := range rows {
		phrases = append(phrases, r.phrases...)
	}
	return phrases
}

// bands yields the runs of rows that could be columns on either side of x. A run ends at text or a
// rule that crosses x, and where a block starts.
func (w *writer) bands(rows []row, x float64) iter.Seq2[int, int] {
	crosses := func(p *phrase) bool { return p.left < x && x < p.right }
	return func(yield func(from, to int) bool) {
		for start := 0; start < len(rows); start++ {
			end := start
			for end < len(rows) && !slices.ContainsFunc(rows[end].phrases, crosses) {
				end++
			}
			run, from := rows[start:end], 0
			fresh := drawnAfresh(run)
			for i := 1; i <= len(run); i++ {
				if i == len(run) || startsBlock(run, fresh, i) || w.rules.separate(run[i-1], run[i], x) {
					if !yield(start+from, start+i) {
						return
					}
					from = i
				}
			}
			start = end
		}
	}
}

// startsBlock reports whether a row follows a page's head, is its foot, or was drawn afresh after
// a gap or after lines that were drawn together.
func startsBlock(rows []row, fresh []bool, i int) bool {
	drop, usual := rows[i-1].dropTo(rows[i]), 0.0
	if i > 1 {
		usual = rows[i-2].dropTo(rows[i-1])
	} else if len(rows) > 2 {
		usual = rows[1].dropTo(rows[2])
	}
	headOrFoot := (i == 1 || i == len(rows)-1) && drop > 2.5
	return headOrFoot || fresh[i] && (drop > max(1.7, 1.2*usual) || !fresh[i-1])
}

// drawnAfresh reports, for each row, whether the PDF had drawn all the rows above it before it began this row or
// any below.
func drawnAfresh(rows []row) []bool {
	earliest, fresh := make([]int, len(rows)+1), make([]bool, len(rows))
	earliest[len(rows)] = math.MaxInt
	for i, r := range slices.Backward(rows) {
		earliest[i] = min(r.first, earliest[i+1])
	}
	latest := -1
	for i, r := range rows {
		fresh[i], latest = latest <= earliest[i], max(latest, r.last)
	}
	return fresh
}

// side is what stands on one side of a gutter.
type side struct {
	phrases     []*phrase
	lines       []*phrase // of each row, the phrase next to the gutter
	first, last int       // in the order of drawing
}

func (s *side) add(phrases []*phrase, nearest int) {
	for _, p := range phrases {
		if len(s.phrases) == 0 {
			s.first, s.last = p.first, p.last
		}
		s.phrases, s.first, s.last = append(s.phrases, p), min(s.first, p.first), max(s.last, p.last)
	}
	if len(phrases) > 0 {
		s.lines = append(s.lines, phrases[nearest])
	}
}

func (s side) drawnBefore(other side) bool { return s.last < other.first }

func (s side) isOneBlock() bool { return len(s.phrases) == len(s.lines) }

// isFigures reports whether a side is a column of amounts. A number within a block of three lines or more, such as
// an address, does not count.
func (s side) isFigures() bool {
	return (len(s.lines) < 3 || !s.isOneBlock()) && row{phrases: s.phrases}.hasAmount()
}

// share gives the part of a side's lines that are of some kind.
func (s side) share(kind func(*phrase) bool) float64 {
	n := 0
	for _, p := range s.lines {
		if kind(p) {
			n++
		}
	}
	return float64(n) / float64(len(s.lines))
}

// areColumns tells columns of text from those of a table, whose rows must stay together. Sides that
// were drawn one after the other need less proof than those that were drawn line by line.
func areColumns(left, right side) bool {
	if len(left.lines) == 0 || len(right.lines) == 0 || left.share((*phrase).isFramed) > 0.5 && right.share((*phrase).isFramed) > 0.5 {
		return false
	}
	// A few lines with an amount beside them are one tall row of a table.
	if max(len(left.lines), len(right.lines)) < 12 && (left.isFigures() || right.isFigures()) {
		return false
	}
	if left.drawnBefore(right) || right.drawnBefore(left) {
		shorter := min(len(left.lines), len(right.lines))
		long := func(p *phrase) bool { return p.width() > 6*p.size && !isAmount(p.text) }
		label := func(p *phrase) bool { return strings.HasSuffix(p.text, ":") || isAmount(p.text) }
		lists := shorter >= 8 && left.share(long) > 0.4 && right.share(long) > 0.4
		blocks := shorter >= 3 && left.isOneBlock() && right.isOneBlock() && max(left.share(label), right.share(label)) < 0.5
		return lists || blocks || shorter >= 2 && runOn(left.lines, 7)+runOn(right.lines, 7) >= 4
	}
	prose := func(s side) bool { return 5*runOn(s.lines, 9) >= 2*len(s.lines) }
	sentence := func(p *phrase) bool { return strings.ContainsFunc(p.text, endsSentence) }
	return prose(left) && prose(right) && left.share(sentence)+right.share(sentence) > 0
}

// runOn counts the lines, of at least some width, that are full and whose sentence goes on in the next.
func runOn(lines []*phrase, leastWidth float64) (n int) {
	widest := 0.0
	for _, p := range lines {
		widest = max(widest, p.width())
	}
	for i := 1; i < len(lines); i++ {
		p, next := lines[i-1], lines[i]
		if p.width() > max(0.7*widest, leastWidth*p.size) && p.base-next.base < 2.5*p.size && goesOn(p.text, next.text) {
			n++
		}
	}
	return n
}

func goesOn(text, next string) bool {
	return !endsSentence(lastRune(text)) && unicode.In(firstRune(next), unicode.Ll, unicode.Lo)
}

func endsSentence(r rune) bool { return unicode.Is(unicode.Sentence_Terminal, r) }
