package write

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// The groups are the sign, a currency, the whole part, the fraction and a unit. Excel keeps 15 digits,
	// so a longer whole number is a code, as is one with a zero before it.
	amount = regexp.MustCompile(`^([-−]?)(\p{Sc} ?)?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.(\d+))?( ?[%\p{Sc}])?$`)
	power  = regexp.MustCompile(`^-?\d(?:\.\d+)?[eE][-+]\d\d?$`)
	code   = regexp.MustCompile(`^0\d+$`)
	// A comma that cannot be one between thousands, as in 12,5 or 1.234,50.
	decimalComma = regexp.MustCompile(`^[-−]?(?:\p{Sc} ?)?(?:\d+,(?:\d\d?|\d{4,})|(?:0|\d{1,3}(?:\.\d{3})+),\d+)(?: ?[%\p{Sc}])?$`)
	swapMarks    = strings.NewReplacer(",", ".", ".", ",")

	dateFormats = [][2]string{
		{time.DateOnly, `yyyy\-mm\-dd`}, {time.DateTime, `yyyy\-mm\-dd hh:mm:ss`}, {"2006-01-02T15:04:05", `yyyy\-mm\-dd hh:mm:ss`},
		{"2006-01-02 15:04", `yyyy\-mm\-dd hh:mm`},
	}
	dayZero = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
)

// column says how the cells of a column are read, which some of them may show for all.
type column struct {
	codes        bool // such as postcodes, of which some start with a zero
	decimalComma bool
	first        string // under its header
}

func (c *column) see(cell string) {
	c.codes = c.codes || strings.HasPrefix(cell, "0") && code.MatchString(cell)
	c.decimalComma = c.decimalComma || strings.Contains(cell, ",") && decimalComma.MatchString(cell)
}

// value gives the number that a cell stands for, with the format that shows it as it was written, or
// "" for a text. A date is a number of days.
func (c column) value(cell string) (number, format string) {
	const longest = 40
	if c.codes || len(cell) > longest {
		return "", ""
	}
	if len(cell) >= len(time.DateOnly) && cell[4] == '-' {
		for _, f := range dateFormats {
			if t, err := time.Parse(f[0], cell); err == nil && t.Year() > 1900 { // Excel's calendar is wrong before
				return strconv.FormatFloat(float64(t.Unix()-dayZero.Unix())/(24*60*60), 'f', -1, 64), f[1]
			}
		}
	}
	if c.decimalComma && amount.MatchString(swapMarks.Replace(cell)) {
		cell = swapMarks.Replace(cell)
	}
	m := amount.FindStringSubmatch(cell)
	if m == nil {
		return power.FindString(cell), ""
	}
	sign, currency, whole, fraction, unit := strings.Replace(m[1], "−", "-", 1), m[2], m[3], m[4], m[5]
	const mostDecimals = 6
	if number, format = sign+strings.ReplaceAll(whole, ",", ""), "0"; strings.Contains(whole, ",") {
		format = "#,##0"
	}
	if fraction != "" {
		number, format = number+"."+fraction, format+"."+strings.Repeat("0", min(len(fraction), mostDecimals))
	}
	switch {
	case strings.HasSuffix(unit, "%"):
		share, _ := strconv.ParseFloat(number+"e-2", 64) // the pattern leaves no way to fail
		return strconv.FormatFloat(share, 'f', -1, 64), quoted(currency) + format + "%"
	case cell == number && len(fraction) > mostDecimals:
		return number, ""
	}
	return number, quoted(currency) + format + quoted(unit)
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return `"` + text + `"`
}
