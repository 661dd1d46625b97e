package numfmt

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const places = "0#?" // the codes that stand for a digit

// number shows a number that is not negative.
func (s *section) number(n float64) string {
	for i, t := range s.tokens {
		if t.code == "%" {
			n *= 100
		} else if t.code == "," && countPlaces(s.tokens[:i]) > 0 && countPlaces(s.tokens[i:]) == 0 {
			n /= 1000
		}
	}
	if at := s.index("/"); at > 0 && s.tokens[at-1].is(places) {
		return fraction(n, s.tokens[at+1:], slices.ContainsFunc(s.tokens[:at], func(t token) bool { return t.text == " " }))
	}
	if at := s.index("e"); at >= 0 {
		return strconv.FormatFloat(n, 'E', max(countPlaces(s.tokens[:at])-1, 0), 64)
	}
	return decimal(n, s.tokens)
}

func countPlaces(tokens []token) (n int) {
	for _, t := range tokens {
		if t.is(places) {
			n++
		}
	}
	return n
}

// decimal fills the places before the point from the right, and those after it from the left.
func decimal(n float64, tokens []token) string {
	point := slices.IndexFunc(tokens, func(t token) bool { return t.code == "." })
	if point < 0 {
		point = len(tokens)
	} else if countPlaces(tokens[:point]) == 0 { // whole digits are shown even where they have no place
		tokens, point = slices.Insert(slices.Clone(tokens), point, token{code: "#"}), point+1
	}
	decimals := countPlaces(tokens[point:])
	scale := math.Pow10(min(decimals, 30))
	whole, part, _ := strings.Cut(strconv.FormatFloat(math.Round(significant(n*scale))/scale, 'f', decimals, 64), ".")
	text := wholePlaces(strings.TrimLeft(whole, "0"), tokens[:point], n)
	part = strings.TrimRight(part, "0")
	for _, t := range tokens[point:] {
		switch {
		case t.is(places) && part != "":
			text, part = text+part[:1], part[1:]
		case !t.is("#?,"):
			text += t.text
		}
	}
	return text
}

func wholePlaces(digits string, tokens []token, n float64) (text string) {
	left, written := countPlaces(tokens), 0
	grouped := false
	for i, t := range tokens {
		grouped = grouped || t.code == "," && countPlaces(tokens[:i]) > 0 && countPlaces(tokens[i:]) > 0
	}
	write := func(digit string) {
		if grouped && written > 0 && written%3 == 0 {
			digit += ","
		}
		text, written = digit+text, written+1
	}
	for _, t := range slices.Backward(tokens) {
		switch {
		case t.code == "general":
			text = General(n) + text
		case t.is(places):
			if left--; digits == "" && t.code == "0" {
				write("0")
			}
			for more := true; more && digits != ""; more = left == 0 { // the first place takes all that is left
				write(digits[len(digits)-1:])
				digits = digits[:len(digits)-1]
			}
		case t.code != ",":
			text = t.text + text
		}
	}
	return text
}

// fraction gives the nearest one whose denominator fits the tokens, or is the number that they spell.
func fraction(n float64, denominator []token, mixed bool) string {
	spelled := ""
	for _, t := range denominator {
		spelled += t.text
	}
	whole, part := math.Modf(n)
	under := 1.0
	if fixed, err := strconv.Atoi(strings.TrimSpace(spelled)); err == nil && fixed > 0 {
		under = float64(fixed)
	} else {
		miss := func(under float64) float64 { return math.Abs(part - math.Round(part*under)/under) }
		for try := 2.0; try < math.Pow10(min(countPlaces(denominator), 3)); try++ {
			if miss(try) < miss(under)-1e-12 {
				under = try
			}
		}
	}
	switch over := math.Round(part * under); {
	case over == 0 || over == under:
		return General(math.Round(n))
	case whole == 0 || !mixed:
		return fmt.Sprintf("%.0f/%.0f", whole*under+over, under)
	default:
		return fmt.Sprintf("%.0f %.0f/%.0f", whole, over, under)
	}
}
