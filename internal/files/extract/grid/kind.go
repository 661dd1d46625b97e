package grid

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// kind is what a cell looks like. It serves only to tell names from values.
type kind int

const (
	missing kind = iota // "n/a"
	wording
	address // of a mailbox or a page
	code    // has a digit after its start: "Q1", "AB-12"
	// The rest are figures.
	measure // starts with a digit: "12 kg", "3 May"
	date
	year
	amount
	kinds
)

var (
	missingValues = strings.Fields("- – — ? n/a na nan null none inf #n/a #div/0! #value! #ref! #name? #num! tbd tba unknown pending")

	looksLikeDate    = regexp.MustCompile(`^\d{1,4}([-/.]\d{1,2}[-/.]\d{1,4}\b|[-/]\d{2,4}$|:\d\d)`)
	looksLikeYear    = regexp.MustCompile(`^(19|20)\d\d$`)
	looksLikeAmount  = regexp.MustCompile(`^[-−+(\p{Sc}\pZ]*\.?\p{Nd}[\p{Nd}.,．，'’\pZ]*([eE][-+]?\d+)?[-%)\p{Sc}\pZ]*$`)
	looksLikeMeasure = regexp.MustCompile(`^[-−+(\p{Sc}\pZ]*\p{Nd}`)
)

func kindOf(text string) kind {
	const longestValue = 60
	switch {
	case text == "" || len(text) < 8 && slices.Contains(missingValues, strings.ToLower(text)):
		return missing
	case len(text) > longestValue:
		return wording
	case looksLikeMeasure.MatchString(text):
		return kindOfFigure(text)
	case strings.Contains(text, "@") || strings.Contains(text, "://"):
		return address
	case strings.ContainsAny(text, "0123456789"):
		return code
	}
	return wording
}

func kindOfFigure(text string) kind {
	switch {
	case looksLikeYear.MatchString(text):
		return year
	case looksLikeDate.MatchString(text):
		return date
	case looksLikeAmount.MatchString(text):
		return amount
	}
	return measure
}

func (k kind) isFigure() bool { return k >= measure }

// usualKind gives the commonest kind in a column, and its share of the values there.
func usualKind(rows []Row, column int) (usual kind, share float64) {
	var counts [kinds]int
	values := 0
	for _, row := range rows {
		if k := kindOf(Covering(row.Cells, column).Text); k != missing {
			counts[k]++
			values++
		}
	}
	if counts[amount] > 0 { // among amounts, 1950 is one too
		counts[amount], counts[year] = counts[amount]+counts[year], 0
	}
	most := slices.Max(counts[:])
	return kind(slices.Index(counts[:], most)), float64(most) / float64(max(values, 1))
}

// count gives how many of a row's cells are of a kind that passes a test.
func (r Row) count(test func(kind) bool) (n int) {
	for _, cell := range r.Cells {
		if test(kindOf(cell.Text)) {
			n++
		}
	}
	return n
}

// hasValues reports whether a row has a cell that a header seldom has.
func (r Row) hasValues() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { k := kindOf(c.Text); return k == amount || k == missing })
}

func (r Row) hasWideCell() bool { return slices.ContainsFunc(r.Cells, Cell.isWide) }

// emphasis gives the least that any of a row's cells has.
func (r Row) emphasis() Emphasis {
	least := Marked
	for _, cell := range r.Cells {
		least = min(least, cell.Emphasis)
	}
	return least
}

func (r Row) isMarked() bool { return len(r.Cells) > 1 && r.emphasis() == Marked }

// isLabelled reports whether a row is a label with its value.
func (r Row) isLabelled() bool {
	if len(r.Cells) < 2 || r.emphasis() > Plain {
		return false
	}
	label, value := r.Cells[0], r.Cells[1]
	endsInColon := func(c Cell) bool { return strings.HasSuffix(c.Text, ":") || strings.HasSuffix(c.Text, "：") }
	alternates := label.Emphasis == Bold && value.Emphasis == Plain && (len(r.Cells) == 2 || r.Cells[2].Emphasis == Bold)
	return label.Emphasis == Marked || alternates || endsInColon(label) && !endsInColon(value)
}

// countsUp reports whether a row numbers the columns after its first, as the days of a month.
func (r Row) countsUp() bool {
	const fewest = 4
	if len(r.Cells) <= fewest || r.Cells[0].First == 0 && kindOf(r.Cells[0].Text).isFigure() {
		return false
	}
	first, err := strconv.Atoi(r.Cells[1].Text)
	for i, cell := range r.Cells[1 : fewest+1] {
		if cell.Text != strconv.Itoa(first+i) {
			return false
		}
	}
	return err == nil && first <= 2
}
