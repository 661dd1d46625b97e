package tabular

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/rules/words"
)

// survey is what a column's cells say of their numbers.
type survey struct {
	numbers int
	marks   marks
	twoWay  []int32 // rows
	others  []int32 // rows with something else
	coded   int     // of those, how many look like a code, and not like a remark
}

// marks is the decimal marks that some numbers show.
type marks struct{ point, comma bool }

// only gives the one mark that is shown, or 0.
func (m marks) only() byte {
	switch m {
	case marks{point: true}:
		return '.'
	case marks{comma: true}:
		return ','
	}
	return 0
}

var dateName = regexp.MustCompile(`(?i)(?:^|[ _])(?:date|day|datum|fecha)(?:$|[ _])`)

// interpret gives each column its type, and leaves out the rows that are not data.
func (t *typed) interpret() *Table {
	t.tell(t.titles, "Left out as titles or notes: %s.")
	t.tell(t.strayed, "Left out: cells outside the columns, in %s.")
	t.drop(t.footnotes(), "Left out as notes under the table: %s.")
	labelled := t.labelledRows()
	surveys, shown := make([]survey, len(t.Columns)), marks{}
	for i, c := range t.Columns {
		if surveys[i] = c.survey(labelled); c.numbers != nil {
			shown = marks{shown.point || surveys[i].marks.point, shown.comma || surveys[i].marks.comma}
		}
	}
	// Where decimals have a comma, spreadsheets separate cells by something else.
	if shown == (marks{}) && t.grid.Separator == ',' {
		shown.point = true
	}
	for i, c := range t.Columns {
		t.settleNumbers(c, surveys[i], shown.only())
	}
	t.drop(t.totals(labelled), "Left out as totals of other rows: %s.")
	for _, c := range t.Columns {
		if c.numbers == nil {
			t.settleTexts(c)
			t.tellSpellings(c)
			continue
		}
		c.Type, c.texts = Integer, texts{}
		if slices.ContainsFunc(c.numbers, func(n float64) bool { return !math.IsNaN(n) && n != math.Trunc(n) || math.Abs(n) > 1<<53 }) {
			c.Type = Real
		}
		if dateName.MatchString(c.Name) && t.Rows > 0 && !slices.ContainsFunc(c.numbers, func(n float64) bool { return n < 20_000 || n > 60_000 }) {
			t.Notes = append(t.Notes, fmt.Sprintf("%q may hold dates as a spreadsheet counts days; date(%[1]q + 2415018.5) then gives them.", c.Name))
		}
	}
	return new(t.Table)
}

// survey reads the column as numbers, and keeps them if most cells are. What stands in a row that
// may be one of totals does not count against that.
func (c *Column) survey(labelled map[int]label) (s survey) {
	const headStart = 1000 // a column with no number by then, and so many other texts, has none
	numbers := make([]float64, len(c.texts.ends))
	for row := range numbers {
		text := c.Text(row)
		n, ok := readNumber(text)
		if !ok {
			numbers[row] = math.NaN()
			if _, isTotal := labelled[row]; text == "" || isMissing(text) || isTotal {
				continue
			}
			if s.others = append(s.others, int32(row)); isCode(text) || len(s.others) > headStart && s.numbers == 0 {
				return survey{}
			}
			if strings.ContainsAny(text, "0123456789") && !strings.ContainsAny(text, " <>~≈*?(") {
				s.coded++
			}
			continue
		}
		numbers[row], s.numbers = n.value, s.numbers+1
		if n.twoWay {
			s.twoWay = append(s.twoWay, int32(row))
		} else {
			s.marks = marks{s.marks.point || n.mark == '.', s.marks.comma || n.mark == ','}
		}
		c.seeUnit(n.unit)
	}
	// A few words among amounts are remarks, but other texts with digits suggest a column of codes.
	if s.numbers >= max(2*len(s.others), 1) && s.coded <= s.numbers/100 {
		c.numbers = numbers
	}
	return s
}

func (c *Column) seeUnit(unit string) {
	const mostUnits = 3
	if unit != "" && len(c.units) < mostUnits && !slices.Contains(c.units, unit) {
		c.units = append(c.units, strings.Clone(unit)) // a part of the column's text would keep all of it
	}
}

// settleNumbers reads a column's numbers by one decimal mark, or gives them up, and tells what is in doubt.
func (t *typed) settleNumbers(c *Column, s survey, mark byte) {
	example := func(rows []int32) string { return words.Brief(c.Text(int(rows[0]))) }
	if c.numbers == nil {
		if s.numbers > len(s.others) {
			t.tell(t.numbersOf(s.others), "%[2]q stays text, so sums and order may be wrong: it has no number in %[1]s, but the likes of %[3]q.", c.Name, example(s.others))
		}
		return
	}
	if s.marks != (marks{}) {
		mark = s.marks.only()
	} else if mark == 0 && len(c.units) == 1 && slices.Contains([]string{"$", "£", "¥", "₹"}, c.units[0]) {
		mark = '.'
	}
	if len(s.twoWay) > 0 && mark == 0 {
		c.numbers = nil
		t.tell(t.numbersOf(s.twoWay[:1]), "%[2]q is ambiguous and stays text, so sums are not to be trusted: %[3]q in %[1]s may have decimals or thousands. Save it without thousands separators, or as XLSX.", c.Name, example(s.twoWay))
		return
	}
	for _, row := range s.twoWay {
		n, _ := readNumber(c.Text(int(row)))
		c.numbers[row] = n.with(mark)
	}
	if len(s.others) > 0 {
		t.tell(t.numbersOf(s.others), "%[2]q is NULL in %[1]s, where it has no number but the likes of %[3]q.", c.Name, example(s.others))
	}
	if len(c.units) == 1 {
		c.Unit = c.units[0]
	} else if len(c.units) > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("%q mixes %s, and nothing was converted.", c.Name, words.List(c.units)))
	}
}

func (t *typed) numbersOf(rows []int32) []int32 {
	return words.Each(rows, func(row int32) int32 { return t.numbered[row] })
}

// settleTexts makes ISO dates of a column that holds dates in one order of day and month.
func (t *typed) settleTexts(c *Column) {
	c.Type = Text
	isDates, monthFirst, allISO := t.surveyDates(c)
	if isDates {
		c.Type = Date
	}
	if allISO || !isDates && !bytes.Contains(c.texts.bytes, []byte(exact)) && norm.NFC.IsNormal(c.texts.bytes) {
		return
	}
	var settled texts
	for row := range t.Rows {
		text := norm.NFC.String(strings.TrimPrefix(c.Text(row), exact))
		if isDates {
			date, other := ReadDate(text)
			if date == "" || monthFirst && other != "" {
				date = other
			}
			if date != "" || isMissing(text) {
				text = date
			}
		}
		settled.add(text)
	}
	c.texts = settled
}

func (t *typed) surveyDates(c *Column) (isDates, monthFirst, allISO bool) {
	const headStart = 100
	var dayFirst bool
	var twoWay, others []int32
	dates, unsettled := 0, 0
	for row := range t.Rows {
		text := c.Text(row)
		byDay, byMonth := ReadDate(text)
		if byDay != text {
			unsettled++
		}
		if byDay == "" && byMonth == "" {
			if text != "" && !isMissing(text) {
				others = append(others, int32(row))
			}
			if len(others) > dates+headStart {
				return false, false, false
			}
			continue
		}
		dates, dayFirst, monthFirst = dates+1, dayFirst || byMonth == "", monthFirst || byDay == ""
		if byDay != byMonth && byDay != "" && byMonth != "" && twoWay == nil {
			twoWay = []int32{int32(row)}
		}
	}
	if dates < max(2*len(others), 1) {
		return false, false, false
	}
	// Those who write dates with dots put the day first.
	if twoWay != nil && dayFirst == monthFirst && (dayFirst || !strings.Contains(c.Text(int(twoWay[0])), ".")) {
		t.tell(t.numbersOf(twoWay), "%[2]q is ambiguous and stays as typed: %[3]q in %[1]s may have the day or the month first. Write dates as 2026-03-25.", c.Name, c.Text(int(twoWay[0])))
		return false, false, false
	}
	t.tell(t.numbersOf(others), "%[2]q has no date in %[1]s, and stays as typed there.", c.Name)
	return true, monthFirst, unsettled == 0
}

// tellSpellings warns of a category that is spelled in two ways, which makes two groups of it.
func (t *typed) tellSpellings(c *Column) {
	const mostCategories = 300
	seen, spellings := map[string]bool{"": true}, map[string]string{}
	for row := 0; row < t.Rows && len(seen) < mostCategories && c.Type == Text; row++ {
		text := c.Text(row)
		if seen[text] {
			continue
		}
		key := strings.ToLower(strings.TrimRight(words.OneLine(norm.NFKC.String(text)), "."))
		if other, twice := spellings[key]; twice {
			t.tell(t.numbered[row:row+1], "%[2]q has both %[3]q and, in %[1]s, %[4]q, which count as different values.", c.Name, words.Brief(other), words.Brief(text))
			return
		}
		seen[text], spellings[key] = true, text
	}
}
