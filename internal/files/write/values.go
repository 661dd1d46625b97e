package write

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"crows.example/crows/internal/files/tabular"
)

var (
	// The groups are what stands before a number's digits, they with their separators, and what follows.
	figure = regexp.MustCompile(`^(\D*?)([.,]?\d(?:[\d.,'’\pZ]*\d)?)(\D*)$`)
	power  = regexp.MustCompile(`^-?\d(?:\.\d+)?[eE][-+]\d\d?$`)
	code   = regexp.MustCompile(`^0\d+$`)
	// What could be read as a number, but as likely is none: (1), 1., 2026-, a telephone's or a server's
	// number, and 1,250%, which is read in two ways.
	unsure  = regexp.MustCompile(`^(?:\(\d+\)|\d+[.-]|\d{2,3}(?: \d{3}){2,}|\d+(?:\.\d+){3}|\D?\d+,\d{3} ?%)$`)
	noSigns = strings.NewReplacer("-", "", "−", "", "–", "", "+", "", "(", "", ")", "")

	dateFormats = [][2]string{
		{time.DateOnly, `yyyy\-mm\-dd`}, {time.DateTime, `yyyy\-mm\-dd hh:mm:ss`}, {"2006-01-02T15:04:05", `yyyy\-mm\-dd hh:mm:ss`},
		{"2006-01-02 15:04", `yyyy\-mm\-dd hh:mm`},
	}
	dayZero = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
)

// column says how the cells of a column are read, which some of them may show for all.
type column struct {
	codes                bool // such as postcodes, of which some start with a zero
	decimalMark          byte
	dayFirst, monthFirst bool
	first                string // under its header
}

// mayBeValue spares most texts the readers of numbers and dates.
func mayBeValue(cell string) bool { return len(cell) <= 40 && strings.ContainsAny(cell, "0123456789") }

func (c *column) see(cell string) {
	if !mayBeValue(cell) {
		return
	}
	c.codes = c.codes || cell[0] == '0' && code.MatchString(cell)
	switch _, mark, isNumber := tabular.ReadNumber(cell, '.'); {
	case !isNumber:
		day, month := tabular.ReadDate(cell)
		c.dayFirst = c.dayFirst || day != "" && (month == "" || day != month && strings.Contains(cell, "."))
		c.monthFirst = c.monthFirst || month != "" && day == ""
	case mark == ',' && !unsure.MatchString(cell):
		c.decimalMark = mark
	}
}

// value gives the number that a cell stands for, with the format that shows it as it was written, or
// "" for a text. A date is a number of days.
func (c column) value(cell string) (number, format string) {
	const mostDecimals = 6
	if c.codes || !mayBeValue(cell) || unsure.MatchString(cell) {
		return "", ""
	}
	usual := cmp.Or(c.decimalMark, '.')
	value, mark, isNumber := tabular.ReadNumber(cell, usual)
	if !isNumber {
		return c.date(cell)
	}
	m := figure.FindStringSubmatch(cell)
	if m == nil {
		return power.FindString(cell), ""
	}
	whole, fraction, _ := strings.Cut(m[2], string(cmp.Or(mark, usual)))
	if number, format = strconv.FormatFloat(value, 'f', -1, 64), "0"; strings.Trim(whole, "0123456789") != "" {
		format = "#,##0"
	}
	if fraction != "" {
		format += "." + strings.Repeat("0", min(len(fraction), mostDecimals))
	}
	switch format = asWritten(m[1]) + format + asWritten(m[3]); {
	case cell == number && len(fraction) > mostDecimals:
		format = ""
	case strings.Contains(m[1], "("):
		format += ";(" + format + ")"
	case strings.Contains(m[1], "+"):
		format = "+" + format + ";-" + format
	}
	return number, format
}

// date takes the likes of 03/04/2026 only where the column's other cells say which is the month.
func (c column) date(cell string) (days, format string) {
	day, month := tabular.ReadDate(cell)
	switch {
	case day == "" || month != "" && c.monthFirst && !c.dayFirst:
		day = month
	case month != "" && month != day && c.dayFirst == c.monthFirst:
		return "", ""
	}
	for _, f := range dateFormats {
		if t, err := time.Parse(f[0], day); err == nil && t.Year() > 1900 { // Excel's calendar is wrong before
			return strconv.FormatFloat(float64(t.Unix()-dayZero.Unix())/(24*60*60), 'f', -1, 64), f[1]
		}
	}
	return "", ""
}

// asWritten gives a number's unit as part of a format, in which only % has a meaning.
func asWritten(unit string) string {
	return strings.ReplaceAll(`"`+strings.ReplaceAll(noSigns.Replace(unit), "%", `"%"`)+`"`, `""`, "")
}
