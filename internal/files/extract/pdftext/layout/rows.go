package layout

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// bar stands between cells.
const bar = " | "

// widestSpace is how far a justified line is taken to stretch its spaces.
const widestSpace = 4

var (
	// bullet matches what may stand before an item of a list, a footnote or a heading.
	bullet = regexp.MustCompile(`^([^\pL\pN]|o|\d{1,3}(\.\d{1,3})*[.)]?|\^\d+[.)]?|\[\d{1,3}\]|\(?[a-zA-Z][.)]|\(?[ivx]{2,4}[.)])$`)
	year   = regexp.MustCompile(`^(19|20)\d\d$`)
)

// isAmount reports whether a text is a number or a date, with at most a short unit. A year does not count, since
// it may be a column's name.
func isAmount(text string) bool {
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	digits := strings.ContainsFunc(text, unicode.IsDigit)
	return digits && letters <= 3 && len(text) > 2*letters && !year.MatchString(text)
}

func (r row) hasAmount() bool {
	return slices.ContainsFunc(r.phrases, func(p *phrase) bool { return isAmount(p.text) })
}

func (r row) isFramed() bool { return slices.ContainsFunc(r.phrases, (*phrase).isFramed) }

func (p *phrase) isFramed() bool { return p.room.width() > 0 }

// hasCells reports whether a row is more than a line of text or an item of a list.
func (r row) hasCells() bool {
	if len(r.phrases) != 2 {
		return len(r.phrases) > 2
	}
	mark, item := r.phrases[0], r.phrases[1]
	if leaning(item.text) <= 0 && leaning(mark.text) > 0 {
		mark, item = item, mark
	}
	return !bullet.MatchString(mark.text) || mark.gapTo(item.extent) > 3*r.size || isAmount(item.text)
}

// writeRows writes rows as tables where they line up, and otherwise as lines.
func (w *writer) writeRows(rows []row) {
	done := 0
	for i := 0; i < len(rows); i++ {
		if !rows[i].hasCells() {
			continue
		}
		from, to := i, i+tableLength(rows[i:])
		for from > done && rows[from-1].first > rows[i].first && rows[from-1].dropTo(rows[from]) < 1.5 { // the top of a tall cell
			from--
		}
		if i = to - 1; !onlyLoose(rows[from:to]) {
			w.writeLines(rows[done:from])
			w.writeTable(rows[from:to])
			done = to
		}
	}
	w.writeLines(rows[done:])
}

// onlyLoose reports whether rows only look like a table: their wide spaces either come from justifying the lines,
// or do not line up from row to row.
func onlyLoose(rows []row) bool {
	margin := slices.MaxFunc(phrasesIn(rows), func(a, b *phrase) int { return cmp.Compare(a.right, b.right) }).right
	justified, aligned, widest := true, false, 0.0
	edges := map[float64]bool{} // beside the gaps of the rows so far, rounded
	for _, r := range rows {
		if !r.hasCells() {
			continue
		}
		for i := 1; i < len(r.phrases); i++ {
			from, to := math.Round(r.phrases[i-1].right), math.Round(r.phrases[i].left)
			widest, aligned = max(widest, (to-from)/r.size), aligned || edges[from] || edges[to] || r.isFramed()
			edges[from], edges[to] = true, true
		}
		justified = justified && !r.hasAmount() && !r.isFramed() && margin-r.phrases[len(r.phrases)-1].right < 0.1*r.size
	}
	return justified && widest < widestSpace || !aligned && widest < cellGap
}

func (w *writer) writeLines(rows []row) {
	for i, r := range rows {
		phrases := slices.Clone(r.phrases)
		if runRightToLeft(rows[i : i+1]) {
			slices.Reverse(phrases)
		}
		var line strings.Builder
		for j, p := range phrases {
			if j > 0 {
				before := phrases[j-1]
				gap := before.gapTo(p.extent) / r.size
				if unicode.IsDigit(lastRune(before.text)) && unicode.IsDigit(firstRune(p.text)) || r.hasCells() && (gap > widestSpace || gap < -0.5) {
					line.WriteString(bar)
				} else {
					line.WriteByte(' ')
				}
			}
			line.WriteString(p.text)
		}
		w.lines = append(w.lines, line.String())
	}
}

// tableLength counts the rows that belong to the table which starts with the first.
func tableLength(rows []row) int {
	const mostLoneRows = 4 // one after the other, such as headings over some of its rows
	length, fullest, amounts, latest := 1, rows[0], rows[0].hasAmount(), rows[0].last
	outer, widestDrop := fullest.firstRead(), 0.0
	for i := 1; i < min(len(rows), mostRows) && i <= length+mostLoneRows && len(fullest.phrases) <= mostColumns; i++ {
		r, drop := rows[i], rows[i-1].dropTo(rows[i])
		// Names after a wide gap, or after a line of text, start another table.
		afterText := amounts && i > length && drop > 1.8
		setApart := i > 1 && r.hasCells() && !r.hasAmount() && (afterText || drop > max(2.5, 1.5*widestDrop))
		if drop > 4.5 || setApart || endsTable(r, fullest, drop, amounts) {
			break
		}
		// A lone phrase belongs if it is clear of the first column, or is the end of a tall cell.
		p := r.phrases[0]
		under := func(cell *phrase) bool { return p.overlaps(cell.extent) }
		inner := p.gapTo(outer.extent) > 0 && (p.isFramed() || slices.ContainsFunc(fullest.phrases, under) || i == length && slices.ContainsFunc(rows[i-1].phrases, under))
		if r.hasCells() || inner && (drop < 2 || r.hasAmount() || p.isFramed()) || r.first < latest && drop < 1.5 {
			length = i + 1
		}
		if len(r.phrases) > len(fullest.phrases) {
			fullest, outer = r, r.firstRead()
		}
		amounts, latest, widestDrop = amounts || r.hasAmount(), max(latest, r.last), max(widestDrop, drop)
	}
	return length
}

// endsTable reports whether a row is running text, a heading, or the top of another table.
func endsTable(r, fullest row, drop float64, afterAmounts bool) bool {
	across := slices.ContainsFunc(r.phrases, func(p *phrase) bool { return spansTwo(p, fullest.phrases) })
	if !r.hasCells() {
		return across || r.size > 1.1*fullest.size
	}
	names := afterAmounts && len(r.phrases) > max(len(fullest.phrases), 2) || r.isFramed() != fullest.isFramed() && drop > 1.5
	return across && drop > 1.8 || names && !r.hasAmount()
}

func (r row) firstRead() *phrase {
	if runRightToLeft([]row{r}) {
		return r.phrases[len(r.phrases)-1]
	}
	return r.phrases[0]
}

func spansTwo(p *phrase, cells []*phrase) bool {
	for i := 1; i < len(cells); i++ {
		if p.left < cells[i-1].right && p.right > cells[i].left {
			return true
		}
	}
	return false
}
