package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/words"
)

const (
	mostColumns    = 60
	mostRows       = 1000 // a longer table is read in parts
	mostNameLength = 120  // in bytes, as every row repeats it
	unsure         = "[the columns below could not be told apart with confidence]"
)

type column struct {
	extent
	name           string
	amounts, words bool // whether it holds any under its name
}

// table is rows with the columns that they line up in.
type table struct {
	columns []column
	records []record
	unsure  bool
}

// record is a row of a table, which may take several lines. It has an entry for each column.
type record []cell

type cell struct {
	lines []*phrase
	last  int // the last column that it reaches into
}

// writeTable writes each row with its columns' names, so that it can be read alone. Where those are
// not known, empty cells keep their places between bars.
func (w *writer) writeTable(rows []row) {
	t := table{columns: columnsOf(rows)}
	if t.columns == nil {
		w.lines = append(w.lines, unsure)
		w.writeLines(rows)
		return
	}
	t.fill(rows, w.rules)
	heads := t.name(rows, w.rules)
	switch {
	case heads == 0 && lineUp(rows, w.named):
		t = table{columns: w.named}
		t.fill(rows, w.rules)
	case len(rows) == 1 || heads == 0 && len(t.records) > 1 && rows[0].hasCells() && !slices.ContainsFunc(rows[1:], row.hasCells):
		w.writeLines(rows)
		return
	case heads == 0:
		w.named = nil
	default:
		w.named = t.columns
	}
	if t.unsure || slices.ContainsFunc(t.records, record.isCrowded) {
		w.lines = append(w.lines, unsure)
	}
	backwards := runRightToLeft(rows)
	for i, r := range t.records {
		w.lines = append(w.lines, t.spell(r, w.named != nil && i >= heads, backwards))
	}
}

// columnsOf finds columns from the fullest rows first, so that a cell which spans two does not make
// them one. It gives nil if there are too many.
func columnsOf(rows []row) (columns []column) {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b row) int { return len(b.phrases) - len(a.phrases) })
	for _, r := range rows {
		names := len(r.phrases) > 1 && !r.hasAmount()
		for _, p := range r.phrases {
			place := p.extent
			if names && p.isFramed() {
				place = p.room
			}
			switch first, last := reach(columns, place); {
			case first > last:
				columns = slices.Insert(columns, first, column{extent: place})
			case first == last:
				columns[first].extent = columns[first].with(place)
			}
			if len(columns) > mostColumns {
				return nil
			}
		}
	}
	return columns
}

// reach gives the first and the last column that an extent overlaps. If it overlaps none, first is
// the column after it and last the one before.
func reach(columns []column, e extent) (first, last int) {
	for first < len(columns) && columns[first].right <= e.left {
		first++
	}
	for last = first - 1; last+1 < len(columns) && columns[last+1].left < e.right; {
		last++
	}
	return first, last
}

// lineUp reports whether rows go on in the columns of an earlier table, with the same kinds of values.
func lineUp(rows []row, columns []column) bool {
	aligned := 0
	for _, p := range phrasesIn(rows) {
		first, last := reach(columns, p.extent)
		if first > last || first < last && isAmount(p.text) {
			return false
		}
		c := columns[first]
		unlike := c.amounts != c.words && c.amounts != isAmount(p.text) && strings.ContainsFunc(p.text, words.InWord)
		if !unlike && min(math.Abs(p.left-c.left), math.Abs(p.right-c.right), math.Abs(p.middle()-c.middle())) < p.size {
			aligned++
		} else {
			aligned -= 3
		}
	}
	return aligned >= 3
}

// fill sorts rows into records. The lines of a record's cells are drawn together, and that tells
// them from the next record's.
func (t *table) fill(rows []row, rules rules) {
	t.records = nil
	fresh := drawnAfresh(rows)
	blocks := 0
	for _, starts := range fresh {
		if starts {
			blocks++
		}
	}
	for from := 0; from < len(rows); {
		to := from + 1
		for to < len(rows) && (!fresh[to] || runsOver(rows[max(from, to-3):to], rows[to], rules)) {
			to++
		}
		if whole := t.recordOf(rows[from:to]); to-from == 1 || isOneRecord(whole, rows[from:to], rules, blocks > 2) {
			t.records = append(t.records, whole)
		} else { // the table was drawn column by column
			for i := from; i < to; i++ {
				t.records = append(t.records, t.recordOf(rows[i:i+1]))
			}
		}
		from = to
	}
}

// runsOver reports whether a row only continues the cell that was drawn just before it.
func runsOver(above []row, r row, rules rules) bool {
	p, nearest := r.phrases[0], above[len(above)-1]
	if len(r.phrases) > 1 || nearest.dropTo(r) > 1.5 || rules.separate(nearest, r, p.middle()) {
		return false
	}
	cell := slices.MaxFunc(phrasesIn(above), func(a, b *phrase) int { return cmp.Compare(a.last, b.last) })
	return cell.overlaps(p.extent) && cell.width() > 6*cell.size && !isAmount(cell.text) && !isAmount(p.text) && (p.isFramed() || goesOn(cell.text, p.text))
}

func isOneRecord(whole record, rows []row, rules rules, drawnByRecord bool) bool {
	for i := 1; i < len(rows); i++ {
		if rows[i-1].dropTo(rows[i]) > 2.5 || rules.separate(rows[i-1], rows[i], rows[i].phrases[0].middle()) {
			return false
		}
	}
	prose := false
	for _, c := range whole {
		labels := len(c.lines) > 1 && strings.HasSuffix(c.lines[0].text, ":")
		if c.amounts() > 1 || labels {
			return false
		}
		prose = prose || runOn(c.lines, 7) > 0 && 3*runOn(c.lines, 7) >= len(c.lines)-1
	}
	return drawnByRecord || prose
}

func (t *table) recordOf(rows []row) record {
	r := make(record, len(t.columns))
	for _, p := range phrasesIn(rows) {
		first, last := reach(t.columns, p.extent)
		first = min(first, len(r)-1)
		r[first].lines, r[first].last = append(r[first].lines, p), max(r[first].last, first, last)
	}
	return r
}

// isCrowded reports whether two amounts fell into one cell, or two phrases of one line.
func (r record) isCrowded() bool {
	return slices.ContainsFunc(r, func(c cell) bool { return c.amounts() > 1 || len(c.lines) == 2 && c.lines[0].base == c.lines[1].base })
}

func (c cell) amounts() (n int) {
	for _, p := range c.lines {
		if isAmount(p.text) {
			n++
		}
	}
	return n
}

func (c cell) text() string {
	texts := make([]string, len(c.lines))
	for i, p := range c.lines {
		if texts[i] = p.text; i > 0 && isAmount(p.text) && isAmount(c.lines[i-1].text) {
			texts[i-1] += ";"
		}
	}
	return strings.Join(joinHyphenated(texts), " ")
}

func (t *table) spell(r record, named, backwards bool) string {
	var texts []string
	for i, c := range r {
		text := c.text()
		if named && text == "" {
			continue
		}
		if name := t.columns[i].name; named && name != "" && c.last == i {
			text = name + ": " + text
		} else if named && c.amounts() > 0 && c.last > i {
			text = cmp.Or(name, "?") + " or " + cmp.Or(t.columns[c.last].name, "?") + ": " + text
		}
		texts = append(texts, text)
	}
	if backwards {
		slices.Reverse(texts)
	}
	for len(texts) > 0 && texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	return words.OneLine(strings.Join(texts, bar))
}
