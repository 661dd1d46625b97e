package tabular

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// label is the words that call a row one of totals, and how surely they do.
type label struct {
	sureness
	text string
}

type sureness int

const (
	mentions sureness = iota + 1 // "Total North", but also "Total Wine"
	names                        // "Total"
)

var totalWords = func() map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(`total totals subtotal subtotals sub grand sum overall average mean summe gesamt gesamtsumme zwischensumme insgesamt
		ergebnis gesamtergebnis totaux sous général general somme totale subtotale suma totaal subtotaal totalt summa yhteensä razem celkem összesen toplam
		итого всего разом σύνολο المجموع الإجمالي 合計 小計 総計 合计 小计 总计 總計 합계 소계 총계`) {
		set[word] = !slices.Contains([]string{"sub", "grand", "sous", "général", "general"}, word) // these only go with another
	}
	return set
}()

func labelOf(text string) (l sureness) {
	const longest = 60
	if len(text) > longest {
		return 0
	}
	word, pure := make([]byte, 0, 2*longest), true
	for i, r := range text {
		if unicode.IsLetter(r) {
			if word = utf8.AppendRune(word, unicode.ToLower(r)); i+utf8.RuneLen(r) < len(text) {
				continue
			}
		}
		if len(word) > 0 {
			enough, known := totalWords[string(word)]
			if pure, word = pure && known, word[:0]; enough {
				l = mentions
			}
		}
	}
	if l == mentions && pure {
		return names
	}
	return l
}

// labelledRows gives the rows whose first cells speak of a total.
func (t *typed) labelledRows() map[int]label {
	const firstCells = 3
	labelled := map[int]label{}
	for row := range t.Rows {
		seen := 0
		for _, c := range t.Columns {
			if text := c.Text(row); text != "" {
				if l := labelOf(text); l > labelled[row].sureness {
					labelled[row] = label{l, text}
				}
				if seen++; seen == firstCells {
					break
				}
			}
		}
	}
	return labelled
}

// tally is the sums of some rows, for each column of numbers.
type tally struct {
	sums []float64
	rows int
}

// totals gives the rows that only add up others. Words alone do not make one, since a firm may be
// called Total: it also has the sums, or lacks the texts that data has.
func (t *typed) totals(labelled map[int]label) (rows []int32) {
	var amounts, labels []*Column
	for _, c := range t.Columns {
		if c.numbers != nil {
			amounts = append(amounts, c)
		} else {
			labels = append(labels, c)
		}
	}
	add := func(to *tally, row int) {
		for i, c := range amounts {
			if n := c.numbers[row]; !math.IsNaN(n) {
				to.sums[i] += n
			}
		}
		to.rows++
	}
	filled := func(row int) (n int) {
		for _, c := range labels {
			if c.Text(row) != "" {
				n++
			}
		}
		return n
	}
	fresh := func() *tally { return &tally{sums: make([]float64, len(amounts))} }
	// The rows since the last subtotal, since the last total of subtotals, and all that have no such word.
	group, section, all := fresh(), fresh(), fresh()
	for row := range t.Rows {
		if labelled[row].sureness == 0 {
			add(all, row)
		}
	}
	var doubted []int32
	lead := map[string]int{}   // for each label, its totals less its rows of data
	above, usual := fresh(), 0 // usual is how many texts the last row of data had
	for row := range t.Rows {
		l, texts := labelled[row].sureness, filled(row)
		isTotal := false
		if l > 0 || texts < usual {
			closesSection := section.rows > group.rows && section.matches(amounts, row, l)
			isTotal = (l > 0 || texts == 0 || row == t.Rows-1 && isNew(labels[0], row)) && (closesSection || group.matches(amounts, row, l) || above.matches(amounts, row, l)) ||
				l > 0 && all.matches(amounts, row, l) ||
				l == names && (texts < usual || row == t.Rows-1 && row > 0 && len(doubted) == 0 && len(labels) < 2 && all.isBelow(amounts, row))
			if closesSection {
				section = fresh()
			}
		}
		if isTotal {
			rows, group = append(rows, int32(row)), fresh()
			lead[labelled[row].text]++
			continue
		}
		if l > 0 {
			lead[labelled[row].text]--
		}
		if l == names || l == mentions && texts < usual {
			doubted = append(doubted, int32(row))
		}
		add(group, row)
		add(section, row)
		add(above, row)
		usual = texts
	}
	if len(amounts) > 0 {
		t.tell(t.numbersOf(doubted), "Kept as data: %s, which may be totals by their words, but do not add up the rows above.")
	}
	// A word that is mostly on data is a category, as "Average" among marks, and adds up only by chance.
	return slices.DeleteFunc(rows, func(row int32) bool { return lead[labelled[int(row)].text] < 0 })
}

// isNew reports whether no row above has a row's text.
func isNew(c *Column, row int) bool {
	for above := range row {
		if c.Text(above) == c.Text(row) {
			return false
		}
	}
	return true
}

// matches reports whether a row has the tally's sums: all of its numbers if it has no label, and
// otherwise one of them, which may also be a mean.
func (t *tally) matches(amounts []*Column, row int, l sureness) bool {
	if t.rows == 0 || l == 0 && t.rows < 2 {
		return false
	}
	same, differ := 0, 0
	for i, c := range amounts {
		n, sum := c.numbers[row], t.sums[i]
		near := func(to float64) bool {
			return math.Abs(n-to) <= 1e-9*math.Abs(to) || l > 0 && n != math.Trunc(n) && math.Abs(n-to) < 0.011
		}
		switch {
		case math.IsNaN(n) || n == 0 && sum == 0:
		case near(sum) || l == names && near(sum/float64(t.rows)) && n != c.numbers[max(row-1, 0)]:
			same++
		default:
			differ++
		}
	}
	// The total of one row is that row again, where data may share a year or a price with it.
	return same > 0 && (differ == 0 || l > 0 && t.rows > 1)
}

// isBelow reports whether a row has a number as large as a total that is rounded or out of date.
func (t *tally) isBelow(amounts []*Column, row int) bool {
	for i, c := range amounts {
		if math.Abs(c.numbers[row]) > 0.8*math.Abs(t.sums[i]) {
			return true
		}
	}
	return false
}

// footnotes gives the last rows, if each is one remark in the first of several columns.
func (t *typed) footnotes() (rows []int32) {
	for row := t.Rows - 1; row > 0 && len(t.Columns) > 1; row-- {
		text := t.Columns[0].Text(row)
		isRemark := strings.Contains(text, ": ") || strings.Count(text, " ") > 2 || strings.HasPrefix(text, "*") || strings.HasPrefix(text, "(")
		if !isRemark || slices.ContainsFunc(t.Columns[1:], func(c *Column) bool { return c.Text(row) != "" }) {
			break
		}
		rows = append(rows, int32(row))
	}
	slices.Reverse(rows)
	return rows
}

// drop leaves out some rows, which are in order, and tells of it.
func (t *typed) drop(rows []int32, note string) {
	if len(rows) == 0 {
		return
	}
	t.tell(t.numbersOf(rows), note)
	gone := make([]bool, t.Rows)
	for _, row := range rows {
		gone[row] = true
	}
	for _, c := range t.Columns {
		var kept texts
		for row := range t.Rows {
			if !gone[row] {
				kept.add(c.Text(row))
			}
		}
		c.texts, c.numbers = kept, without(c.numbers, gone)
	}
	t.numbered, t.Rows = without(t.numbered, gone), t.Rows-len(rows)
}

func without[T any](values []T, gone []bool) []T {
	kept := values[:0]
	for row, value := range values {
		if !gone[row] {
			kept = append(kept, value)
		}
	}
	return kept
}
