package eval

import (
	"regexp"
	"strconv"
	"strings"
)

// What spreadsheets leave in a file of questions.
var (
	spreadsheetError = regexp.MustCompile(`^(#N/A|#[A-Z/0]+[!?])$`)
	totalsLabel      = regexp.MustCompile(`^(?i:(grand )?totals?):?$`)

	// A comma that cannot be one between thousands, as in 12,5 or 1.234,567.
	decimalComma = regexp.MustCompile(`^[-+−]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}|\d{1,3}([.\p{Zs}]\d{3})+),\d+)$`)
	// A mark that may be either, as in 1,234 or 1.234.
	eitherMark = regexp.MustCompile(`^([-+−]?[1-9]\d{0,2})[,.](\d{3})$`)
	exponent   = regexp.MustCompile(`^[-+]?\d(\.\d+)?[eE][-+]?\d\d?$`)
	// An accountant's minus: (12.50) or 12.50-.
	ledgerMinus = regexp.MustCompile(`^(\(\d[\d,]*\.\d+\)|\d[\d,]*(\.\d+)?-)$`)
)

// spellings gives an answer and, for a number that a spreadsheet wrote in its own way, its plain form.
func spellings(answer string) []string {
	switch {
	case decimalComma.MatchString(answer):
		return []string{answer, strings.NewReplacer(".", "", ",", ".").Replace(answer)}
	case ledgerMinus.MatchString(answer):
		return []string{answer, "-" + strings.Trim(answer, "()-")}
	case exponent.MatchString(answer):
		number, _ := strconv.ParseFloat(answer, 64) // the pattern leaves no way to fail
		return []string{answer, strconv.FormatFloat(number, 'f', -1, 64)}
	default:
		return []string{answer}
	}
}
