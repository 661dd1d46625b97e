package numfmt

import (
	"fmt"
	"math"
	"strings"
	"time"
)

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
		return general(days)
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
