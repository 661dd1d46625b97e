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

// addPassages adds the best passages that fit, and numbers what the thread's answers have cited
// beside them. After a tool step every passage keeps its number, even one that no longer fits.
func (c *composer) addPassages() error {
	offered, last := c.Relevant, c.Turn.Work.Layout
	if last != nil {
		offered = nil
		for _, source := range last.Passages {
			offered = append(offered, source.Passage)
		}
	}
	found, err := c.log.Named(offered...)
	if err != nil {
		return err
	}
	room := c.spare()
	if c.ToolTokens > 0 {
		room /= 2
	}
	room = min(room, c.Speaker.Size.Context/passageShare) >> c.Turn.Work.Overflows
	spent := Tokens(passagesNote) + Tokens(oldNumbersRule) + Tokens(citeRule(nil))
	for _, p := range found {
		if cost := passageTokens(p); spent+cost <= room {
			spent += cost
			n := len(c.Layout.Passages) + 1
			if last != nil {
				n = last.Passages.Number(p.Name())
			}
			c.Layout.Passages = append(c.Layout.Passages, record.Source{N: n, Passage: p.Name()})
		}
	}
	if len(c.Layout.Passages) > 0 {
		c.spend(spent)
	}
	if last != nil {
		c.Layout.Carried = slices.DeleteFunc(slices.Concat(last.Passages, last.Carried), func(s record.Source) bool { return slices.Contains(c.Layout.Passages, s) })
	} else {
		c.Layout.Carried = cite.Carry(c.Layout.Passages, append(c.citing(), c.item()))
	}
	return nil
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
	found, err := log.Named(names...)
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

func passageTokens(p record.Passage) int {
	return 2*LabelTokens + Tokens(html.EscapeString(p.Path+p.At)) + Tokens(p.Text)
}

// showPassages writes out the passages that were found for the request.
func (s *Sheet) showPassages(c *chat) {
	if len(s.Layout.Passages) > 0 {
		c.tell(passagesNote)
		c.tell(s.labelPassages(s.Layout.Passages, s.suffix))
	}
}

// citeRule tells how to cite. If the history has marks that were not renumbered, it warns of those too.
func (s *Sheet) citeRule() string {
	renumbered := s.citing()
	for entry := range s.all() {
		if len(entry.Sources) > 0 && !slices.Contains(renumbered, entry) {
			return words.Paragraphs(oldNumbersRule, citeRule(s.Layout.Passages))
		}
	}
	return citeRule(s.Layout.Passages)
}

func (s *Sheet) labelPassages(sources record.Sources, suffix string) string {
	texts := make([]string, len(sources))
	for i, source := range sources {
		attributes, text := fmt.Sprintf(` number="[%d]"`, source.N), deletedNote
		if p, exists := s.passages[source.Passage]; exists {
			attributes += ` path="` + html.EscapeString(p.Path) + `" at="` + html.EscapeString(p.At) + `"`
			text = p.Text
		}
		texts[i] = tagged("passage"+suffix, attributes, text)
	}
	return strings.Join(texts, "\n")
}

// Result writes out a tool's result with its passages. Their labels are chosen for it alone, since
// what stands before a tool step must not change.
func (s *Sheet) Result(use record.ToolUse) string {
	if len(use.Sources) == 0 {
		return use.Result
	}
	taken := lookalikes{}
	taken.note(use.Result)
	for _, source := range use.Sources {
		taken.note(s.passages[source.Passage].Text)
	}
	suffix, rule := taken.free(s.suffix), ""
	if suffix != s.suffix {
		rule = fmt.Sprintf(resultLabelRule, suffix)
	}
	return words.Paragraphs(rule, use.Result, s.labelPassages(use.Sources, suffix), citeRule(use.Sources))
}

// FitOutput makes a tool's output the result of a use in a turn's newest step: its text, and as many
// of its passages as its share of the room holds, but at least one.
func FitOutput(use *record.ToolUse, out record.ToolOutput, work record.Work, size Size) {
	share := resultShare(work, size)
	use.Result = CutResult(out.Text, share)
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
	for i, p := range out.Passages {
		cost := passageTokens(p)
		if i > 0 && Tokens(use.Result)+use.SourceTokens+cost > share {
			use.Result = words.Paragraphs(use.Result, fmt.Sprintf(fewerResult, i, len(out.Passages)))
			return
		}
		source := record.Source{N: numbered.Number(p.Name()), Passage: p.Name()}
		if source.N == 0 {
			source.N = numbered.Next()
			numbered = append(numbered, source)
		}
		use.Sources, use.SourceTokens = append(use.Sources, source), use.SourceTokens+cost
		if p.Name().IsOutside() {
			use.Outside = append(use.Outside, p)
		}
	}
}
