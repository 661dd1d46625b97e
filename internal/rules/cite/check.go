package cite

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Given is the passages that a turn may cite, by number.
type Given map[int]record.Passage

// Context is what a turn was shown besides its sources.
type Context struct {
	// Person is what people wrote to the turn: the request, a step's task, steering. It may be quoted without a source.
	Person []string
	// Material is the text of its attachments, its item and its tools' results. Brackets that stand
	// there are no marks, so it must not hold the labels of sources or the marks of earlier answers.
	Material []string
	// The figures of the request, and the counts of the tables' rows, need no source.
	Request []string
	Counts  []int
	// Computed says that the crow was made to run a query, so its figures are the result's also if it cites nothing.
	Computed bool
}

// Reading is what an answer cites and quotes.
type Reading struct {
	Citations []record.Citation // each once, in the order of their numbers
	Sources   record.Sources    // what they stand for
	Unknown   []Unknown
	Missing   []Missing
	Unfounded []Unfounded
}

// Unknown is a mark that names sources which were not given.
type Unknown struct {
	Mark    string // as it is written
	Numbers []int
}

// Missing is a quotation that none of its sentence's sources has.
type Missing struct {
	Words     string
	Cited     []int
	Elsewhere int // another source that has it, or 0
}

// Read checks the marks and quotations of some texts, each on its own. A citation's Quote is the
// worst that holds of its quotations: missing, abridged, found.
func (g Given) Read(texts []string, context Context) Reading {
	if len(g) == 0 {
		return Reading{}
	}
	c := checker{given: g, context: context, quotes: map[int]string{}, wordings: map[string]*wording{}, reported: map[string]bool{}, results: map[int]amounts{}}
	c.readAmounts()
	for _, text := range texts {
		sentences := sentencesOf(text, func(m mark) bool { return !c.copied(text, m) && !c.isInterval(text, m) })
		for _, s := range sentences {
			c.sentence(text, s)
		}
		c.figures(text, sentences)
	}
	if context.Computed && len(c.quotes) == 0 {
		for _, text := range texts {
			c.uncited(text)
		}
	}
	for _, n := range slices.Sorted(maps.Keys(c.quotes)) {
		c.Citations = append(c.Citations, record.Citation{N: n, Path: g[n].Path, At: g[n].At, Quote: c.quotes[n], Query: g[n].Query})
		c.Sources = append(c.Sources, record.Source{N: n, Passage: g[n].Name()})
	}
	return c.Reading
}

type checker struct {
	Reading

	given    Given
	context  Context
	quotes   map[int]string      // the Quote of each source that is cited
	wordings map[string]*wording // by their texts
	reported map[string]bool     // what Unknown, Missing and Unfounded have
	brackets map[string]bool     // those of the material, and those of the sources again with the bytes before them
	results  map[int]amounts     // of the sources that are results
	asked    amounts             // of the context
}

// sameBytes is how much text before a bracket shows that both were copied from a source.
const sameBytes = 12

func (c *checker) noteBrackets(text string, isSource bool) {
	for _, at := range markPattern.FindAllStringIndex(text, -1) {
		c.brackets[text[at[0]:at[1]]] = true
		for _, n := range numbersOf(text[at[0]:at[1]]) {
			c.brackets[fmt.Sprintf("[%d]", n)] = true
		}
		if isSource && at[0] >= sameBytes {
			c.brackets[text[at[0]-sameBytes:at[1]]] = true
		}
	}
}

// copied reports whether a bracket such as [3] was copied from the turn's material, and so is no citation. If its
// numbers are all sources of this turn, the words before it must match the material too.
func (c *checker) copied(text string, m mark) bool {
	if c.brackets == nil {
		c.brackets = map[string]bool{}
		for _, p := range c.given {
			c.noteBrackets(p.Text, true)
		}
		for _, text := range slices.Concat(c.context.Person, c.context.Material) {
			c.noteBrackets(text, false)
		}
	}
	if len(c.unknown(m)) > 0 {
		return c.brackets[text[m.from:m.to]]
	}
	return m.from >= sameBytes && c.brackets[text[m.from-sameBytes:m.to]]
}

// isInterval reports whether a bracket is two numbers within a clause that are no neighbours, and neither a source's.
func (c *checker) isInterval(text string, m mark) bool {
	return len(m.numbers) == 2 && m.numbers[1] != m.numbers[0]+1 && len(c.unknown(m)) == 2 && unicode.IsLower(firstRune(strings.TrimPrefix(text[m.to:], " ")))
}

func (c *checker) unknown(m mark) []int {
	return slices.DeleteFunc(slices.Clone(m.numbers), func(n int) bool { _, given := c.given[n]; return given })
}

func (c *checker) sentence(text string, s sentence) {
	cited := c.citedBy([]sentence{s})
	for _, n := range cited {
		c.note(n, "")
	}
	for _, m := range s.marks {
		if unknown := c.unknown(m); len(unknown) > 0 && c.isNew(text[m.from:m.to]) {
			c.Unknown = append(c.Unknown, Unknown{text[m.from:m.to], unknown})
		}
	}
	if cited == nil {
		return
	}
	for _, q := range s.quotations {
		c.quotation(seek(q.words), cited, s.nearest(q))
	}
}

func (c *checker) quotation(q sought, cited []int, nearest mark) {
	held := false
	for _, n := range cited {
		switch places, abridged := c.wording(c.given[n].Text).locate(q); {
		case places == nil:
			continue
		case abridged:
			c.note(n, record.QuoteAbridged)
		default:
			c.note(n, record.QuoteFound)
		}
		held = true
	}
	if held || !q.owed() || slices.ContainsFunc(c.context.Person, func(text string) bool { return c.holds(text, q) }) {
		return
	}
	missing := Missing{Words: q.shown(), Cited: cited}
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(c.given))) {
		if p := c.given[n]; c.holds(Place(p.Path, p.At), q) { // it names a source
			return
		} else if c.holds(p.Text, q) {
			missing.Elsewhere = n
		}
	}
	if i := slices.IndexFunc(nearest.numbers, func(n int) bool { return slices.Contains(cited, n) }); i >= 0 {
		c.note(nearest.numbers[i], record.QuoteMissing)
	} else {
		c.note(cited[0], record.QuoteMissing)
	}
	if c.isNew(`"` + missing.Words) {
		c.Missing = append(c.Missing, missing)
	}
}

// owed reports whether a source has to hold a quotation.
func (q sought) owed() bool { return q.whole != nil && isLong(q.shown()) && !isTitle(q.shown()) }

// shown gives a quotation on one line, without the margins of a block quote and without marks.
func (q sought) shown() string {
	text := markPattern.ReplaceAllString(strings.ReplaceAll(q.words, "\n>", "\n"), "\x00")
	return words.OneLine(strings.NewReplacer(" \x00", "", "\x00", "").Replace(text))
}

func (c *checker) holds(text string, q sought) bool {
	places, _ := c.wording(text).locate(q)
	return places != nil
}

func (c *checker) wording(text string) *wording {
	if c.wordings[text] == nil {
		c.wordings[text] = wordingOf(text)
	}
	return c.wordings[text]
}

func (c *checker) note(n int, quote string) {
	worse := []string{"", record.QuoteFound, record.QuoteAbridged, record.QuoteMissing}
	c.quotes[n] = worse[max(slices.Index(worse, c.quotes[n]), slices.Index(worse, quote))]
}

func (c *checker) isNew(key string) bool {
	seen := c.reported[key]
	c.reported[key] = true
	return !seen
}
