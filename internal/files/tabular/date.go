package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// isoDate reports whether a text is an ISO date already, with or without a time.
func isoDate(text string) bool {
	const length = len(time.DateOnly)
	hasTime := len(text) >= length+len(" 15:04") && (text[length] == 'T' || text[length] == ' ') && text[length+3] == ':'
	if len(text) != length && !hasTime {
		return false
	}
	for i := range length {
		if isDash := i == 4 || i == 7; isDash && text[i] != '-' || !isDash && !isDigit(text[i]) {
			return false
		}
	}
	return !strings.HasSuffix(text, "M")
}

var clock = regexp.MustCompile(`(?i),?[ T](\d{1,2}):(\d\d)(?::(\d\d))? ?([ap]m)?$`)

// months has each month's names in English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
var months = [12]string{
	" january januar jänner janvier enero gennaio janeiro januari января", " february februar février febrero febbraio fevereiro februari февраля",
	" march märz mrz mars marzo março maart mrt марта", " april avril abril aprile апреля", " may mai mayo maggio maio mei мая",
	" june juni juin junio giugno junho июня", " july juli juillet julio luglio julho июля", " august août agosto augustus августа",
	" september septembre septiembre settembre setembro сентября", " october oktober octobre octubre ottobre outubro октября",
	" november novembre noviembre novembro ноября", " december dezember décembre diciembre dicembre dezembro декабря",
}

// The words of a date that say nothing more.
var fillers = strings.Fields("st nd rd th er de of г 年 月 日 년 월 일 mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday")

// ReadDate gives a date as ISO text, as read with its day before its month and the other way round.
// A reading that makes no date is "".
func ReadDate(text string) (dayFirst, monthFirst string) {
	const longest = 48
	if len(text) > longest {
		return "", ""
	}
	if isoDate(text) {
		return text, text
	}
	text, at := cutTime(plain(text))
	parts, month := dateParts(text)
	iso := func(year, month, day string) string {
		if len(year) == 2 {
			if t, err := time.Parse("06", year); err == nil {
				year = strconv.Itoa(t.Year())
			}
		}
		t, err := time.Parse("2006 1 2", year+" "+month+" "+day)
		if err != nil {
			return ""
		}
		return t.Format(time.DateOnly) + at
	}
	switch {
	case month != "" && len(parts) == 2 && len(parts[0]) == 4:
		dayFirst = iso(parts[0], month, parts[1])
	case month != "" && len(parts) == 2:
		dayFirst = iso(parts[1], month, parts[0])
	case month != "" || len(parts) != 3:
	case len(parts[0]) == 4:
		dayFirst = iso(parts[0], parts[1], parts[2])
	case len(parts[2]) == 4 || strings.Contains(text, "/") || len(text) == len("01.02.03"): // and not a version, as 1.2.10
		return iso(parts[2], parts[1], parts[0]), iso(parts[2], parts[0], parts[1])
	}
	return dayFirst, dayFirst
}

// cutTime takes the time of day off a date, and gives it as it follows an ISO date.
func cutTime(text string) (date, at string) {
	if !strings.Contains(text, ":") {
		return text, ""
	}
	m := clock.FindStringSubmatch(text)
	if m == nil {
		return "", ""
	}
	hour, _ := strconv.Atoi(m[1])
	if m[4] != "" {
		if hour %= 12; strings.EqualFold(m[4], "pm") {
			hour += 12
		}
	}
	return strings.TrimSuffix(text, m[0]), fmt.Sprintf(" %02d:%s:%02s", hour, m[2], m[3])
}

// dateParts gives the numbers in a date, and the month's number if it is named in words. It gives nothing for a
// text with any other word.
func dateParts(text string) (parts []string, month string) {
	for text = strings.ToLower(text); text != ""; text = strings.TrimLeft(text, " ./-,") {
		if rest := strings.TrimLeft(text, "0123456789"); rest != text {
			parts, text = append(parts, text[:len(text)-len(rest)]), rest
			continue
		}
		rest := strings.TrimLeftFunc(text, unicode.IsLetter)
		word := text[:len(text)-len(rest)]
		named := slices.IndexFunc(months[:], func(names string) bool { return len(word) >= 3 && strings.Contains(names, " "+word) })
		if text = rest; named >= 0 && month == "" {
			month = strconv.Itoa(named + 1)
		} else if !slices.Contains(fillers, word) {
			return nil, ""
		}
	}
	return parts, month
}
