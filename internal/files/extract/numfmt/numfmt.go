// Package numfmt shows a spreadsheet's numbers by their format codes, such as #,##0.00 or d mmm yyyy.
package numfmt

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxCodeBytes = 255 // as in Excel

var (
	tokens    = regexp.MustCompile(`(?is)"[^"]*"?|[\\_*].|\[[^\]]*\]?|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.`)
	elapsed   = regexp.MustCompile(`^\[(h+|m+|s+)\]$`)
	condition = regexp.MustCompile(`^\[([<>=]+)(-?[\d.]+)\]$`)

	builtIn = map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
		5: "$#,##0;($#,##0)", 6: "$#,##0;($#,##0)", 7: "$#,##0.00;($#,##0.00)", 8: "$#,##0.00;($#,##0.00)",
		15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
		22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
		37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
		41: "#,##0;(#,##0)", 42: "$#,##0;($#,##0)", 43: "#,##0.00;(#,##0.00)", 44: "$#,##0.00;($#,##0.00)",
	}
)

// BuiltIn gives the code that a file only numbers. A date that follows the reader's country is
// written as ISO 8601 does, which nobody misreads.
func BuiltIn(id int) string {
	if code, known := builtIn[id]; known {
		return code
	}
	if id == 14 || id >= 27 && id <= 36 || id >= 50 && id <= 58 {
		return "yyyy-mm-dd"
	}
	return "General"
}

// Format is a parsed code. A nil Format is General.
type Format struct{ sections []section }

// section is the part of a code for some of the numbers.
type section struct {
	tokens   []token
	relation string // of its condition, if it has one
	bound    float64
}

// token is a code in lower case, or else text.
type token struct{ code, text string }

// Parse reads a code. What it does not know, it shows as text.
func Parse(code string) *Format {
	if code == "" || len(code) > maxCodeBytes {
		return nil
	}
	sections := []section{{}}
	for _, text := range tokens.FindAllString(code, -1) {
		if text == ";" {
			sections = append(sections, section{})
		} else {
			sections[len(sections)-1].add(text)
		}
	}
	if sections = slices.DeleteFunc(sections, func(s section) bool { return s.index("@") >= 0 }); len(sections) == 0 {
		return nil
	}
	return &Format{sections}
}

func (s *section) add(text string) {
	next := token{text: text}
	switch code := strings.ToLower(text); {
	case text[0] == '"':
		next.text = strings.Trim(text, `"`)
	case text[0] == '\\':
		next.text = text[1:]
	case text[0] == '_', text[0] == '*': // padding
		next.text = " "
	case strings.HasPrefix(text, "[$"): // a currency and a country
		next.text, _, _ = strings.Cut(strings.TrimSuffix(text[2:], "]"), "-")
	case condition.MatchString(text):
		parts := condition.FindStringSubmatch(text)
		s.relation = parts[1]
		s.bound, _ = strconv.ParseFloat(parts[2], 64)
		return
	case text[0] == '[' && !elapsed.MatchString(code): // a colour
		return
	case len(text) > 1 && text[0] < 0x80 || strings.Contains(codeLetters, code):
		next.code = code
	}
	s.tokens = append(s.tokens, next)
}

// index finds the first token whose code starts with one of the characters.
func (s *section) index(chars string) int {
	return slices.IndexFunc(s.tokens, func(t token) bool { return t.is(chars) })
}

func (t token) is(chars string) bool { return t.code != "" && strings.Contains(chars, t.code[:1]) }

// Show gives a number as its cell shows it. from1904 says which day a workbook's dates count from.
func (f *Format) Show(n float64, from1904 bool) string {
	if f == nil || math.IsNaN(n) || math.Abs(n) > 1e100 {
		return General(n)
	}
	s, signed := f.choose(n)
	if s.index("ymdhs[") >= 0 {
		return s.date(n, from1904)
	}
	text := strings.TrimSpace(s.number(math.Abs(n)))
	if n < 0 && signed && strings.ContainsAny(text, "123456789") {
		return "-" + text
	}
	return text
}

// Exact gives a number with all its digits, or as ISO 8601 where the format makes it a date.
func (f *Format) Exact(n float64, from1904 bool) string {
	if f == nil || f.sections[0].index("yd") < 0 {
		return General(n)
	}
	return strings.TrimSuffix(isoDate.Show(n, from1904), " 00:00:00")
}

var isoDate = Parse("yyyy-mm-dd hh:mm:ss")

// choose gives a number's section, and whether that leaves a minus to be added.
func (f *Format) choose(n float64) (_ section, signed bool) {
	switch count := len(f.sections); {
	case f.sections[0].relation != "":
		for _, s := range f.sections {
			if s.relation == "" || n < s.bound && strings.Contains(s.relation, "<") ||
				n > s.bound && strings.Contains(s.relation, ">") || n == s.bound && strings.Contains(s.relation, "=") {
				return s, !slices.ContainsFunc(s.tokens, func(t token) bool { return t.text == "-" || t.text == "(" })
			}
		}
	case n < 0 && count > 1:
		// A section may show its sign only by its colour, which text has not.
		return f.sections[1], slices.Equal(f.sections[0].tokens, f.sections[1].tokens)
	case n == 0 && count > 2:
		return f.sections[2], false
	}
	return f.sections[0], true
}

// significant rounds to the 15 digits that a spreadsheet keeps, so that 0.1+0.2 is 0.3.
func significant(n float64) float64 {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
	return n
}

// General shows a number that has no format, with no more digits than a float holds for sure.
func General(n float64) string {
	if size := math.Abs(n); size >= 1e21 || size < 1e-9 {
		return strconv.FormatFloat(significant(n), 'G', -1, 64)
	}
	return strconv.FormatFloat(significant(n), 'f', -1, 64)
}

// codeLetters stand for a part of the value, and not for themselves.
const codeLetters = "0#?.,%/@ymdhs"

const (
	secondsPerDay = 24 * 60 * 60
	lastDay       = 2958465 // the end of the year 9999
)

var layouts = map[string]string{
	"y": "06", "yy": "06", "yyy": "2006", "yyyy": "2006",
	"m": "1", "mm": "01", "mmm": "Jan", "mmmm": "January", "mmmmm": "Jan",
	"d": "2", "dd": "02", "ddd": "Mon", "dddd": "Monday",
	"am/pm": "PM", "a/p": "PM",
}

// date shows a count of days as a date, a time of day or a length of time.
func (s *section) date(days float64, from1904 bool) string {
	if days < 0 || days > lastDay {
		return General(days)
	}
	decimals := min(countPlaces(s.tokens), 3)
	step := math.Pow10(3 - decimals)
	millis := int64(math.Round(days*secondsPerDay*1000/step) * step)
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // spreadsheets count a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	when := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	hour := when.Hour()
	if s.index("a") >= 0 {
		hour = (hour+11)%12 + 1
	}

	var text strings.Builder
	subsecond := fmt.Sprintf("%03d", millis%1000)
	for i, t := range s.tokens {
		padded := func(n int64) { fmt.Fprintf(&text, "%0*d", min(len(strings.Trim(t.code, "[]")), 2), n) }
		switch {
		case t.is("["):
			padded(millis / map[byte]int64{'h': 3_600_000, 'm': 60_000, 's': 1000}[t.code[1]])
		case t.is("h"):
			padded(int64(hour))
		case t.is("m") && s.isMinutes(i):
			padded(int64(when.Minute()))
		case t.is("s"):
			padded(int64(when.Second()))
		case t.is("0") && subsecond != "":
			text.WriteString(subsecond[:1])
			subsecond = subsecond[1:]
		case layouts[t.code] != "":
			text.WriteString(when.Format(layouts[t.code]))
		default:
			text.WriteString(t.text)
		}
	}
	return strings.TrimSpace(text.String())
}

// isMinutes tells minutes from a month: they follow hours, or stand before seconds.
func (s *section) isMinutes(at int) bool {
	neighbour := func(step int) string {
		for i := at + step; i >= 0 && i < len(s.tokens); i += step {
			if s.tokens[i].is("ymdhs[") {
				return strings.TrimPrefix(s.tokens[i].code, "[")[:1]
			}
		}
		return ""
	}
	return len(s.tokens[at].code) <= 2 && (neighbour(-1) == "h" || neighbour(1) == "s")
}
