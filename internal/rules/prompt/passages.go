package prompt

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// passageShare is the fraction of the context that passages take at most.
const passageShare = 4

// citeTokens is what it takes to say how to cite, beyond each passage's own number.
var citeTokens = Tokens(oldNumbersRule) + Tokens(citeRule(nil))

// addPassages adds the named documents and the best excerpts that fit, and numbers what the thread's
// answers have cited beside them. After a tool step every passage keeps its number, even one that no
// longer fits.
func (c *composer) addPassages() error {
	whole, unfit, err := c.takeNamed()
	if err == nil {
		err = c.addOutlines(unfit)
	}
	if err != nil {
		return err
	}
	offered, last := slices.Concat(excerptsOf(unfit, c.Material.InNamed), c.Material.Relevant), c.Turn.Work.Layout
	earlier := c.Layout.Own
	if last != nil {
		after := *last
		after.Steps = len(c.steps)
		offered, earlier = nil, after.Sources(c.steps)
		for _, source := range slices.Concat(last.Passages[last.Named.Passages:], last.Passages[:last.Named.Passages]) {
			offered = append(offered, source.Passage)
		}
	}
	excerpts, err := c.takeExcerpts(offered, whole)
	next := earlier.Next()
	for _, p := range slices.Concat(whole, excerpts) {
		n := earlier.Number(p.Name())
		if n == 0 {
			n, next = next, next+1
		}
		c.Layout.Passages = append(c.Layout.Passages, record.Source{N: n, Passage: p.Name()})
	}
	if last != nil {
		c.Layout.Carried = slices.DeleteFunc(slices.Concat(last.Passages, last.Carried), func(s record.Source) bool { return slices.Contains(c.Layout.Passages, s) })
	} else {
		c.Layout.Carried = cite.Carry(slices.Concat(c.Layout.Own, c.Layout.Passages), append(c.citing(), c.item()))
	}
	return err
}

// takeExcerpts gives those of some passages that fit, each once, and none that is shown already.
func (c *composer) takeExcerpts(offered []record.PassageName, shown []record.Passage) (taken []record.Passage, err error) {
	seen := map[record.PassageName]bool{}
	for _, source := range c.Layout.Own {
		seen[source.Passage] = true
	}
	for _, p := range shown {
		seen[p.Name()] = true
	}
	found, err := c.log.Named(offered...)
	room := min(c.besideTools(), c.Speaker.Size.Context/passageShare) >> c.Turn.Work.Overflows
	spent := Tokens(passagesNote) + citeTokens
	for _, p := range found {
		if cost := PassageTokens(p); spent+cost <= room && !seen[p.Name()] {
			taken, spent, seen[p.Name()] = append(taken, p), spent+cost, true
		}
	}
	if len(taken) > 0 {
		c.spend(spent)
	}
	return taken, err
}

// citing gives the messages whose citations the turn can take over, oldest first.
func (s *Sheet) citing() (entries []*record.Entry) {
	for _, seq := range slices.Sorted(slices.Values(slices.Concat(s.Layout.Quoted, s.Layout.Thread, s.Layout.Judged))) {
		if entry := s.entries[seq]; len(entry.Sources) > 0 {
			entries = append(entries, entry)
		}
	}
	return entries
}

// item gives a step's item as a message, with only the sources that it cites itself.
func (s *Sheet) item() *record.Entry {
	item := &record.Entry{Message: record.Message{Body: s.Layout.Item}, ForPrompts: record.ForPrompts{Sources: s.Layout.ItemSources}}
	cite.Prune(item)
	return item
}

// readPassages reads the passages that the sheet and its tool steps show, and has the messages that
// cite any use the sheet's numbers.
func (s *Sheet) readPassages(log Log) error {
	numbered := s.Layout.Sources(nil)
	for _, entry := range s.citing() {
		s.entries[entry.Seq] = cite.Renumber(entry, numbered)
	}
	var names []record.PassageName
	for _, source := range (record.Layout{Passages: numbered, Steps: len(s.steps)}).Sources(s.steps) {
		names = append(names, source.Passage)
	}
	for use := range record.Uses(s.steps) {
		for _, find := range use.Finds {
			names = append(names, find.First...)
		}
	}
	for _, version := range s.Layout.Named.Outlined {
		names = append(names, record.PassageName{Version: version, N: 1})
	}
	found, err := log.Named(slices.Concat(names, s.sequels(), s.partNames())...)
	for _, p := range found {
		s.passages[p.Name()] = p
	}
	return err
}

// Given gives the passages that a reply to the sheet may cite.
func (s *Sheet) Given() cite.Given {
	given := cite.Given{}
	for _, source := range s.Layout.Sources(s.steps) {
		if p, exists := s.passages[source.Passage]; exists {
			given[source.N] = p
		}
	}
	return given
}

// PassageTokens gives what a passage weighs in a prompt.
func PassageTokens(p record.Passage) int {
	return 2*LabelTokens + Tokens(html.EscapeString(p.Path+p.At+p.Query)) + Tokens(p.Text)
}

// showPassages writes out the documents that the request names, and the excerpts that were found for it.
func (s *Sheet) showPassages(c *chat) {
	show := func(note string, sources record.Sources) {
		if len(sources) > 0 {
			c.tell(note)
			c.tell(s.labelPassages(sources, s.suffix))
		}
	}
	show(wholeNote, s.Layout.Passages[:s.Layout.Named.Passages])
	s.showOutlines(c)
	show(passagesNote, s.Layout.Passages[s.Layout.Named.Passages:])
}

// citeRule tells how to cite. If the history has marks that were not renumbered, it warns of those too.
func (s *Sheet) citeRule() string {
	renumbered, shown := s.citing(), slices.Concat(s.Layout.Own, s.Layout.Passages, s.Layout.Carried)
	for entry := range s.all() {
		if len(entry.Sources) > 0 && !slices.Contains(renumbered, entry) {
			return words.Paragraphs(oldNumbersRule, citeRule(shown))
		}
	}
	return citeRule(shown)
}

func (s *Sheet) labelPassages(sources record.Sources, suffix string) string {
	texts := make([]string, len(sources))
	for i, source := range sources {
		attributes, text := fmt.Sprintf(` number="[%d]"`, source.N), deletedNote
		if p, exists := s.passages[source.Passage]; exists {
			attributes += ` path="` + html.EscapeString(p.Path) + `" at="` + html.EscapeString(p.At) + `"`
			if p.Query != "" && s.Layout.Passages.Number(source.Passage) > 0 { // another turn ran it
				attributes += ` sql="` + html.EscapeString(words.OneLine(p.Query)) + `"`
			}
			if text = p.Text; s.isSample(source) {
				attributes += sampleAttribute
			}
		}
		texts[i] = tagged("passage"+suffix, attributes, text)
	}
	return strings.Join(texts, "\n")
}

// Result writes out a tool's result with its documents and passages. Their labels are chosen for it
// alone, since what stands before a tool step must not change.
func (s *Sheet) Result(use record.ToolUse) string {
	documents := s.documentsOf(use)
	if len(use.Sources) == 0 && documents == "" {
		return use.Result
	}
	taken := lookalikes{}
	taken.note(use.Result)
	taken.note(documents)
	for _, source := range use.Sources {
		taken.note(s.passages[source.Passage].Text)
	}
	suffix, parts := taken.free(s.suffix), []string{use.Result}
	if suffix != s.suffix {
		parts = []string{fmt.Sprintf(resultLabelRule, suffix), use.Result}
	}
	if documents != "" {
		parts = append(parts, tagged("documents"+suffix, "", documents))
	}
	if use.Listing.Tokens > 0 && !s.lists[use.Listing].whole {
		parts = append(parts, narrowerResult)
	}
	if len(use.Sources) > 0 {
		parts = append(parts, s.labelPassages(use.Sources, suffix), citeRule(use.Sources))
	}
	return words.Paragraphs(parts...)
}

// FitOutput makes a tool's output the result of a use in a turn's newest step: its text, its documents,
// and as many of its passages as its share of the room holds, but at least one.
func FitOutput(use *record.ToolUse, out record.ToolOutput, work record.Work, size Size) {
	const commonPathTokens = 24 // a list is not written yet, and is taken to weigh so much for each
	share := resultShare(work, size)
	use.Result = CutResult(out.Text, share)
	if out.Listing.Count > 0 {
		use.Listing = out.Listing
		use.Listing.Tokens = min(share, (out.Listing.Count+commonPathTokens)*commonPathTokens)
		use.SourceTokens = use.Listing.Tokens + stubTokens
	}
	if len(out.Passages) == 0 {
		if words.Blank(use.Result) {
			use.Result = emptyResult
		}
		return
	}
	var layout record.Layout
	if work.Layout != nil {
		layout = *work.Layout
	}
	layout.Steps = len(work.Steps)
	numbered := layout.Sources(work.Steps)
	use.Sources, use.Outside, use.SourceTokens = nil, nil, Tokens(citeRule(nil))+2*stubTokens
	samples := len(out.Finds) > 0
	if samples {
		fitFinds(use, out, share-Tokens(use.Result)-use.SourceTokens)
		out.Passages = out.Passages[:min(len(out.Passages), findSamples)]
	}
	for i, p := range out.Passages {
		cost := PassageTokens(p)
		if (i > 0 || samples) && Tokens(use.Result)+use.SourceTokens+cost > share {
			if !samples {
				use.Result = words.Paragraphs(use.Result, fmt.Sprintf(fewerResult, i, len(out.Passages)))
			}
			return
		}
		source := record.Source{N: numbered.Number(p.Name()), Passage: p.Name()}
		if source.N == 0 {
			source.N = numbered.Next()
			numbered = append(numbered, source)
		}
		use.Sources, use.SourceTokens = append(use.Sources, source), use.SourceTokens+cost
		if use.Query = out.Query; p.Name().IsOutside() && out.Query == nil {
			use.Outside = append(use.Outside, p)
		}
	}
}
