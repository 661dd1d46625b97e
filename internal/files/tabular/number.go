package tabular

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/files/extract/grid"
)

// number is what a cell says, before its column has settled what it leaves open.
type number struct {
	value float64
	// mark is the decimal mark of whoever wrote it, where it shows: '.' in 1.5 and in 1,000,000.
	mark byte
	// twoWay is set for the likes of 1,234. Then value and mark take its separator for a decimal mark.
	twoWay bool
	unit   string // a currency, or %
}

var currencies = strings.Fields("USD EUR GBP CHF JPY CNY RMB INR CAD AUD NZD SEK NOK DKK PLN CZK HUF RON BRL MXN ZAR RUB TRY KRW HKD SGD AED " +
	"kr kr. Kr zł Kč Ft lei Fr. Rs Rs. Rp руб руб. грн TL 円 元 원")

// isCode reports whether a text starts with a zero that no number has.
func isCode(text string) bool { return len(text) > 1 && text[0] == '0' && isDigit(text[1]) }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// plain gives a text with the digits, spaces and signs of ASCII.
func plain(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.Map(plainRune, text)
		}
	}
	return text
}

func plainRune(r rune) rune {
	switch {
	case unicode.IsDigit(r): // each script has its ten in a row
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	case unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Cf, r):
		return -1
	case '！' <= r && r <= '～':
		return r - '！' + '!'
	}
	if i := slices.Index([]rune("−–’٬٫٪"), r); i >= 0 {
		return rune("--''.%"[i])
	}
	return r
}

// ReadNumber gives the value of a cell in a column whose decimal mark is the usual one, and the mark that
// the cell itself shows, or 0.
func ReadNumber(text string, usual byte) (value float64, mark byte, ok bool) {
	n, ok := readNumber(text)
	if n.twoWay {
		return n.with(usual), 0, ok
	}
	return n.value, n.mark, ok
}

// readNumber reads a number with its sign, its separators and its currency or per cent sign.
func readNumber(text string) (n number, ok bool) {
	if digits, isExact := strings.CutPrefix(text, exact); isExact {
		value, err := strconv.ParseFloat(digits, 64)
		return number{value: value}, err == nil
	}
	text = plain(text)
	from, to := 0, len(text)
	for from < to && !isDigit(text[from]) {
		from++
	}
	for from < to && !isDigit(text[to-1]) {
		to--
	}
	if from == to || isCode(text[from:]) && (from == 0 || text[from-1] != '.' && text[from-1] != ',') {
		return n, false
	}
	if from > 0 && (text[from-1] == '.' || text[from-1] == ',') && !slices.Contains(currencies, text[:from]) {
		from--
	}
	negative := false
	if from > 0 || to < len(text) {
		const phoneDigits = 9
		if negative, n.unit, ok = readAround(text[:from], text[to:]); !ok || text[:from] == "+" && to-from > phoneDigits && !strings.ContainsAny(text, ".,") {
			return n, false
		}
	}
	if !n.readDigits(text[from:to]) {
		return n, false
	}
	if negative {
		n.value = -n.value
	}
	return n, true
}

// readAround reads what stands before and after a number's digits.
func readAround(before, after string) (negative bool, unit string, ok bool) {
	after = strings.TrimPrefix(strings.TrimPrefix(after, ",-"), ".-") // a price without cents
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "-", 1), strings.Replace(after, ")", "", 1)
	}
	if after == "." {
		after = ""
	}
	minuses := strings.Count(before, "-") + strings.Count(after, "-")
	before, after = strings.Trim(before, "-+' "), strings.Trim(after, "- ")
	for _, side := range []string{before, after} {
		sign, size := utf8.DecodeLastRuneInString(side)
		isSign := unicode.Is(unicode.Sc, sign) && strings.TrimLeft(side[:len(side)-size], "ACHKMNRSUXZ") == "" // $, US$ or R$
		if side != "" && side != "%" && !isSign && !slices.Contains(currencies, side) {
			return false, "", false
		}
	}
	return minuses == 1, before + after, minuses < 2
}

// withWords matches a number that a format shows with words after it. The groups are its sign or
// currency, its digits, and the words.
var withWords = regexp.MustCompile(`^(\D*?)([\d.,]+) *([\pL°/][^()]{0,20})\)?$`)

// unitOf gives the unit that a workbook's number is shown with by its format, or "".
func unitOf(cell grid.Cell) string {
	if n, ok := readNumber(cell.Text); ok {
		return n.unit
	}
	m := withWords.FindStringSubmatch(cell.Text)
	if m == nil {
		return ""
	}
	_, currency, ok := readAround(strings.TrimPrefix(m[1], "("), "")
	shown, _, _ := ReadNumber(m[2], '.')
	held, _ := strconv.ParseFloat(cell.Exact, 64)
	// A format may scale a number, and the k of 12k is no unit of the 12000 that a query gets.
	if scaled := shown == 0 || math.Abs(shown-math.Abs(held)) > 0.5; !ok || scaled || currency != "" {
		return currency
	}
	return m[3]
}

// readDigits reads digits with separators between them, and perhaps an exponent.
func (n *number) readDigits(text string) bool {
	const mostDigits = 15 // a longer whole number is an identifier, and a float would change it
	exponent := 0
	if i := strings.IndexAny(text, "eE"); i > 0 {
		var err error
		if exponent, err = strconv.Atoi(text[i+1:]); err != nil {
			return false
		}
		text = text[:i]
	}
	if n.unit == "%" {
		exponent -= 2
	}
	whole, fraction := text, ""
	if i := strings.LastIndexAny(text, ".,"); i >= 0 && strings.IndexByte(text, text[i]) == i {
		whole, fraction, n.mark = text[:i], text[i+1:], text[i]
		n.twoWay = len(fraction) == 3 && 0 < i && i <= 3 && text[0] != '0' && exponent == 0
	} else if i >= 0 {
		n.mark = otherMark(text[i])
	}
	if i := strings.IndexAny(whole, ".,' "); i >= 0 {
		groups := strings.Split(whole, whole[i:i+1])
		for g, group := range groups {
			lakhs := len(group) == 2 && whole[i] == ',' && g < len(groups)-1
			if len(group) != 3 && !lakhs && (g > 0 || len(group) > 3 || group == "") {
				return false
			}
		}
		whole = strings.Join(groups, "")
	}
	digits := append(append(append(make([]byte, 0, 32), whole...), '.'), fraction...)
	for i, b := range digits {
		if !isDigit(b) && i != len(whole) {
			return false
		}
	}
	if exponent != 0 {
		digits = strconv.AppendInt(append(digits, 'e'), int64(exponent), 10)
	}
	var err error
	n.value, err = strconv.ParseFloat(string(digits), 64)
	return err == nil && (len(whole) <= mostDigits || fraction != "")
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// with gives the value where a decimal mark is the usual one.
func (n number) with(mark byte) float64 {
	if n.twoWay && n.mark != mark {
		return math.Round(n.value * 1000)
	}
	return n.value
}

var missingValues = strings.Fields("- -- – — . .. ... ? na n/a n.a. n/d nan null nil none \\n k.a. #n/a #div/0! #value! #ref! #name? #num! $-")

// isMissing reports whether a cell among numbers or dates stands for a missing value, as n/a does.
func isMissing(text string) bool {
	return len(text) < 8 && slices.Contains(missingValues, strings.ToLower(strings.ReplaceAll(text, " ", "")))
}
