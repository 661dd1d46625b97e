package layout

import (
	"slices"
	"strings"
	"unicode"
)

// mostHeads is how many records at a table's top may hold its names.
const mostHeads = 3

// name gives the columns their names, and counts the records that hold those. Where it is not
// plain which record that is, it gives 0: no name is better than a wrong one.
func (t *table) name(rows []row, rules rules) int {
	head := t.head()
	if head < 0 {
		return 0
	}
	if t.closeUp(head) {
		t.fill(rows, rules)
		if head = t.head(); head < 0 {
			return 0
		}
	}
	names := t.namesDownTo(head)
	for i, name := range names {
		corner := name == "" && (i == 0 || i == len(names)-1)
		if !corner && (name == "" || len(name) > mostNameLength || slices.Contains(names[:i], name)) {
			return 0
		}
	}
	for i, name := range names {
		c := &t.columns[i]
		c.name = name
		for _, r := range t.records[head+1:] {
			c.amounts, c.words = c.amounts || r[i].amounts() > 0, c.words || r[i].amounts() < len(r[i].lines)
		}
	}
	return head + 1
}

// namesDownTo joins each name to the cells above it whose reach is clear: they span columns, or
// stand over one that has no name.
func (t *table) namesDownTo(head int) []string {
	names := make([]string, len(t.columns))
	for i, r := range t.records[:head+1] {
		for first, c := range r {
			if c.lines == nil {
				continue
			}
			from, to := first, c.last
			if i < head && c.lines[0].isFramed() {
				from, to = reach(t.columns, c.lines[0].room)
			}
			if i == head || to > from && r.filled() > 1 || t.records[head][first].lines == nil {
				for j := from; j <= to; j++ {
					names[j] = strings.TrimSpace(names[j] + " " + c.text())
				}
			}
		}
	}
	return names
}

// head finds the fullest of the first records that hold only names. Those under it must differ from
// it by an amount or an empty cell, as a table of nothing but words may have no names.
func (t *table) head() int {
	head := -1
	for i, r := range t.records[:min(len(t.records)-1, mostHeads)] {
		if !r.couldBeNames() {
			break
		}
		if r.filled() >= 2 && (head < 0 || r.filled() > t.records[head].filled()) {
			head = i
		}
	}
	if head < 0 || len(t.columns) < 3 || !slices.ContainsFunc(t.records[head+1:], func(r record) bool {
		return r.filled() > 1 && r.filled() < len(r) || slices.ContainsFunc(r, func(c cell) bool { return c.amounts() > 0 })
	}) {
		return -1
	}
	return head
}

// couldBeNames is false for a record that holds an amount, a label, an entry or parts of a sentence.
func (r record) couldBeNames() bool {
	const mostWords = 6
	lower, upper := 0, 0
	for _, c := range r {
		text := c.text()
		if isAmount(text) || strings.HasPrefix(text, "[") || strings.Contains(text, ":") || strings.Count(text, " ") >= mostWords {
			return false
		}
		if unicode.IsLower(firstRune(text)) {
			lower++
		} else if unicode.IsUpper(firstRune(text)) {
			upper++
		}
	}
	return upper == 0 || lower < max(upper, 2)
}

// closeUp joins a column that has only a name to the nameless one beside it, as when names are set
// to the left and amounts to the right. The first column needs no name. It reports whether it joined any.
func (t *table) closeUp(head int) bool {
	named, used := make([]bool, len(t.columns)+1), make([]bool, len(t.columns)+1)
	for i, r := range t.records[head:] {
		for j, c := range r {
			named[j], used[j] = named[j] || i == 0 && c.lines != nil, used[j] || i > 0 && c.lines != nil
		}
	}
	onlyName := func(i int) bool { return named[i] && !used[i] }
	var columns []column
	for i := 0; i < len(t.columns); i++ {
		c := t.columns[i]
		if !named[i] && !used[i] { // it holds only a title
			continue
		}
		if onlyName(i) && used[i+1] && !named[i+1] || i > 0 && used[i] && !named[i] && onlyName(i+1) {
			// Values between two such names could be under either, but amounts are set to the right.
			t.unsure = t.unsure || onlyName(i) && i+2 < len(t.columns) && onlyName(i+2) && !t.holdsAmounts(i+1)
			i++
			c.extent = c.with(t.columns[i].extent)
		}
		columns = append(columns, c)
	}
	changed := len(columns) < len(t.columns)
	t.columns = columns
	return changed
}

func (t *table) holdsAmounts(column int) bool {
	return slices.ContainsFunc(t.records, func(r record) bool { return r[column].amounts() > 0 })
}

func (r record) filled() (n int) {
	for _, c := range r {
		if c.lines != nil {
			n++
		}
	}
	return n
}
