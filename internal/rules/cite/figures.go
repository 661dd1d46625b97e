package cite

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

// Unfounded is a figure that none of its sentence's results has.
type Unfounded struct {
	Figure    string // as it is written
	Cited     []int
	Elsewhere int // another result that has it, or 0
}

const monthNames = `(?:jan|feb|mar|mär|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)(?:uary?|ruary?|ch|z|il|e|y|i|ust|t|tember|ober|ember)?`

var (
	// Its groups are a figure's digits and what scales it.
	figurePattern = regexp.MustCompile(`(?i)(\d{1,3}(?:[ \x{a0}\x{202f}\x{2009}]\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,'’]\d+)*(?:e[-+]\d+)?|\B\.\d+)` +
		`(?:[ \x{a0}\x{202f}]?(%|％|万|億|亿|(?:per ?cent|prozent|k|thousand|tausend|tsd|mil|mille|m|mn|mio|mill[ií]?[oó]n\pL*|b|bn|mrd|billions?|milliard\pL*|trillions?)\b))?`)
	// Dates, times of day, ordinals, and names with digits in them.
	noFigure = regexp.MustCompile(`(?i)\d{1,4}[-/.]\d{1,2}[-/]\d{1,4}|\b\d\d?\.\d\d?\.\d{4}|\b(?:19|20)\d\d[-/–]\d\d\b|\d\d?:\d\d(?::\d\d)?|\b\d\d?\.? (?:of )?` + monthNames + `\b|\b` + monthNames +
		`\.? \d\d?(?:$|[^\d.,%]|[.,]\D|[.,]$)|\d+(?:st|nd|rd|th)\b|\d+[年月日]|\b[a-z_]+-?\d+\w*(?:$|[^.,\w]|[.,]\D)`)
	yearPattern = regexp.MustCompile(`^(?:1[89]|2[01])\d\d$`)
	// A small first cell numbers its row, provided that another cell follows. The group is that one's start.
	rowNumber = regexp.MustCompile(`^\s*\| *\d\d?\.? *\|( *\S)`)
)

// scaleOf gives what a word after a figure multiplies it by.
func scaleOf(word string) float64 {
	word = strings.ToLower(word)
	for _, s := range []struct {
		starts string
		scale  float64
	}{{"% ％ p", 0.01}, {"b mrd milliard", 1e9}, {"tr", 1e12}, {"万", 1e4}, {"億 亿", 1e8}, {"mill mio mn", 1e6}, {"k t mil", 1e3}, {"m", 1e6}} {
		if slices.ContainsFunc(strings.Fields(s.starts), func(start string) bool { return strings.HasPrefix(word, start) }) {
			return s.scale
		}
	}
	return 1
}

// figure is one way to read a written number.
type figure struct{ value, slack float64 }

// readings gives what some digits may mean, with a point and with a comma for decimals. A figure stands
// for all that rounds to it. Where it ends in zeros they may be rounding too, within a twentieth.
func readings(digits string) (all []figure) {
	for _, mark := range []string{".", ","} {
		whole, fraction, _ := strings.Cut(digits, mark)
		groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(".,'’", r) || unicode.IsSpace(r) })
		whole = strings.Join(groups, "")
		value, err := strconv.ParseFloat(strings.TrimSuffix(whole+"."+fraction, "."), 64)
		if err != nil || len(groups) > 1 && (len(groups[len(groups)-1]) != 3 || groups[0] == "0") {
			continue
		}
		slack := math.Pow(10, -float64(len(fraction))) / 2
		if fraction == "" {
			slack = max(slack, min(math.Pow(10, float64(len(whole)-len(strings.TrimRight(whole, "0"))))/2, value/20))
		}
		all = append(all, figure{value, slack})
	}
	return all
}

// amounts is numbers without their signs, since "fell by 5" stands for -5. They are sorted.
type amounts []float64

func amountsIn(counts []int, texts ...string) (all amounts) {
	for _, n := range counts {
		all = append(all, float64(n))
	}
	for _, text := range texts {
		for _, m := range figurePattern.FindAllStringSubmatch(text, -1) {
			ways := readings(m[1])
			if ways == nil || strings.Contains(m[1], " ") { // a list, such as 20,30
				for _, part := range strings.FieldsFunc(m[1], func(r rune) bool { return r == ',' || r == ' ' }) {
					ways = append(ways, readings(part)...)
				}
			}
			if _, err := strconv.ParseFloat(m[1], 64); err == nil && len(ways) > 1 { // as a result writes it
				ways = ways[:1]
			}
			for _, f := range ways {
				all = append(all, f.value, f.value*scaleOf(m[2]))
			}
		}
	}
	slices.Sort(all)
	return all
}

func (a amounts) has(f figure, scale float64) bool {
	const noise = 1e-12
	i, _ := slices.BinarySearch(a, (f.value-f.slack)*scale*(1-noise))
	return i < len(a) && a[i] <= (f.value+f.slack)*scale*(1+noise)
}

// leastFigure is the least whole number that is usually taken for a figure. Smaller ones count steps, points and the like.
const leastFigure = 11

// newFigures gives the figures of some prose that are among none of the known amounts, passing over whole numbers below least.
func newFigures(text string, least int, known ...amounts) (found []string) {
	text = noFigure.ReplaceAllString(markPattern.ReplaceAllString(rowNumber.ReplaceAllString(text, "$1"), " ; "), " ; ")
	for _, at := range figurePattern.FindAllStringSubmatchIndex(text, -1) {
		digits, scale := text[at[2]:at[3]], scaleOf(strings.TrimSpace(text[at[3]:at[1]]))
		before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
		whole, err := strconv.Atoi(digits)
		if scale == 1 && (err == nil && whole < least || yearPattern.MatchString(digits) && !unicode.Is(unicode.Sc, before)) {
			continue
		}
		// A result may be in per cent or in millions already.
		isKnown := func(f figure) bool {
			return slices.ContainsFunc(known, func(a amounts) bool { return a.has(f, scale) || a.has(f, 1) })
		}
		if ways := readings(digits); ways != nil && !slices.ContainsFunc(ways, isKnown) {
			found = words.AppendNew(found, text[at[0]:at[1]])
		}
	}
	return found
}

var listNumber = regexp.MustCompile(`(?m)^[ >#]*\d+[.)] `)

func withoutListNumbers(text string) string { return listNumber.ReplaceAllString(prose(text), "") }

// HasNewFigure reports whether an answer states a figure that is in none of some texts, and none of some counts.
func HasNewFigure(answer string, texts []string, counts []int) bool {
	return hasNew(answer, leastFigure, texts, counts)
}

// HasNewNumber is HasNewFigure for which small whole numbers count too.
func HasNewNumber(answer string, texts []string, counts []int) bool {
	return hasNew(answer, 0, texts, counts)
}

func hasNew(answer string, least int, texts []string, counts []int) bool {
	answer = withoutListNumbers(answer)
	return newFigures(answer, least) != nil && newFigures(answer, least, amountsIn(counts, texts...)) != nil
}

// WithResultMarks appends the marks of all sources to a text that has figures but no mark. It does so only
// where the sources are all results, and no figure is from the turn's other material.
func (g Given) WithResultMarks(text string, context Context) string {
	marks, known := "", slices.Clone(context.Request)
	for _, n := range slices.Sorted(maps.Keys(g)) {
		if g[n].Query == "" {
			return text
		}
		marks, known = marks+"["+strconv.Itoa(n)+"]", append(known, g[n].Text)
	}
	if marks == "" || HasMark(text) || !HasNewFigure(text, context.Request, context.Counts) {
		return text
	}
	if others := newFigures(withoutListNumbers(text), leastFigure, amountsIn(context.Counts, known...)); others != nil {
		material := amountsIn(nil, context.Material...)
		if slices.ContainsFunc(others, func(figure string) bool { return newFigures(figure, leastFigure, material) == nil }) {
			return text
		}
	}
	return text + "\n\n" + marks
}

// readAmounts reads the sources that are results and, if there are any, the figures that need no source.
func (c *checker) readAmounts() {
	for n, p := range c.given {
		if p.Query != "" {
			c.results[n] = amountsIn(nil, p.Text, p.Query)
		}
	}
	if len(c.results) > 0 {
		c.asked = amountsIn(c.context.Counts, c.context.Request...)
	}
}

// holdTo notes the figures of some prose that none of the sources it cites has, provided that all of those are results.
func (c *checker) holdTo(cited []int, text string) {
	if cited == nil || slices.ContainsFunc(cited, func(n int) bool { return c.given[n].Query == "" }) {
		return
	}
	known := words.Each(cited, func(n int) amounts { return c.results[n] })
	for _, written := range newFigures(text, leastFigure, append(known, c.asked)...) {
		if c.isNew("#" + written) {
			c.Unfounded = append(c.Unfounded, Unfounded{written, cited, c.resultWith(written)})
		}
	}
}

// resultWith gives the first result that has a figure, or 0.
func (c *checker) resultWith(figure string) int {
	if newFigures(figure, 0) == nil { // on its own it reads as a year, which any result would seem to have
		return 0
	}
	for _, n := range slices.Sorted(maps.Keys(c.results)) {
		if newFigures(figure, 0, c.results[n]) == nil {
			return n
		}
	}
	return 0
}

// uncited checks a text without marks as if each of its lines cited all that is given.
func (c *checker) uncited(text string) {
	all := slices.Sorted(maps.Keys(c.given))
	for line := range strings.Lines(withoutListNumbers(text)) {
		c.holdTo(all, line)
	}
}

// figures checks the sentences that cite only results. A table's rows cite what any of them does, or
// else what the sentence before or after the table does. Other sentences may have their source on a line below.
func (c *checker) figures(text string, sentences []sentence) {
	if len(c.results) == 0 {
		return
	}
	text = prose(text)
	isRow := func(i int) bool {
		return strings.HasPrefix(strings.TrimSpace(text[sentences[i].from:sentences[i].to]), "|")
	}
	below := c.citedBelow(text, sentences)
	var table []int // what the table that goes on until end cites
	for i, end := 0, 0; i < len(sentences); i++ {
		if i >= end {
			for end = i; end < len(sentences) && isRow(end); {
				end++
			}
			if table = c.citedBy(sentences[i:end]); table == nil && end > i {
				table = c.citedBy(sentences[max(i-1, 0):min(end+1, len(sentences))])
			}
		}
		cited := c.citedBy(sentences[i : i+1])
		if cited == nil {
			cited = table
		}
		if cited == nil {
			cited = below[i]
		}
		c.holdTo(cited, text[sentences[i].from:sentences[i].to])
	}
}

// citedBelow gives what each sentence cites by the lines, such as "Source: [1]", that end its run of sentences without marks.
// At the text's very end, lines such as "[1] sales.csv" count too.
func (c *checker) citedBelow(text string, sentences []sentence) [][]int {
	below, end := make([][]int, len(sentences)+1), len(sentences) // end is that of the lines of sources
	for i, s := range slices.Backward(sentences) {
		switch {
		case s.marks == nil:
			below[i], end = below[i+1], i
		case attribution.MatchString(text[s.from:s.to]), end == len(sentences) && listLine.MatchString(text[s.from:s.to]):
			below[i] = c.citedBy(sentences[i:min(end, i+mostLent)])
		default:
			end = i
		}
	}
	return below
}

func (c *checker) citedBy(sentences []sentence) (cited []int) {
	for _, s := range sentences {
		for _, m := range s.marks {
			for _, n := range m.numbers {
				if _, given := c.given[n]; given && !slices.Contains(cited, n) {
					cited = append(cited, n)
				}
			}
		}
	}
	return cited
}
