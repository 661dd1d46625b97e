package prompt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Telling of the tables takes at most this fraction of the context, and so many tokens.
const tableShare, mostTableTokens = 6, 6000

func (c *composer) tableTokens() int { return min(c.Speaker.Size.Context/tableShare, mostTableTokens) }

// shrinkTables leaves the text of attached tables out until some tokens are saved, and gives how many were.
// Such a table is still told of, and can be queried. Room for that counts as needed too.
func (c *composer) shrinkTables(excess int, required []*record.Entry) (saved int, err error) {
	for _, entry := range required {
		if saved >= excess+c.tableTokens()/2 && c.Turn.Work.Overflows == 0 && !c.Instructions.forQuery.Any() || len(c.attachedTables(entry)) == 0 {
			continue
		}
		files, err := c.log.Files(entry.Seq)
		if err != nil {
			return 0, err
		}
		for _, file := range c.filesShown(entry, files) {
			if record.IsTable(file.Name) {
				saved += max(FileTokens(file)-stubTokens, 0)
			}
		}
		c.Layout.Tables.Only = append(c.Layout.Tables.Only, entry.Seq)
	}
	return saved, nil
}

// attachedTables gives those of a message's files that are the turn's tables.
func (s *Sheet) attachedTables(entry *record.Entry) (files []record.TableFile) {
	shown, some := s.partsShown(entry)
	for n, file := range entry.Attachments {
		isOthers := some && !slices.ContainsFunc(shown, func(p record.Part) bool { return p.File == n })
		if record.IsTable(file.Name) && !isOthers {
			files = append(files, record.TableFile{Seq: entry.Seq, N: n})
		}
	}
	return files
}

// addTables tells of the turn's tables. It runs before the excerpts and the history take their room,
// and again afterwards, since a message of the history may have brought more.
func (c *composer) addTables() error {
	l := &c.Layout.Tables
	tables := record.Tables{Below: l.Below}
	for entry := range c.all() {
		tables.Attached = append(tables.Attached, c.attachedTables(entry)...)
	}
	slices.SortFunc(tables.Attached, func(a, b record.TableFile) int { return cmp.Or(cmp.Compare(b.Seq, a.Seq), a.N-b.N) })
	if asked := c.Instructions.forQuery; asked.Any() {
		tables, l.First, l.NoRows = asked.Tables, asked.First, true // a small model would filter by their values
	}
	if !tables.Any() || c.Speaker.Name == record.Quill && l.Only == nil || l.Tokens > 0 && slices.Equal(tables.Attached, l.Attached) {
		return nil
	}
	if l.First == nil {
		l.First = c.fittingTables()
	}
	frame := Tokens(tablesNote) + stubTokens
	if l.Tokens > 0 {
		c.spend(-frame - Tokens(c.tables.Text))
	}
	l.Tables, l.Tokens = tables, max(min(c.tableTokens(), (c.spare()-frame)*2/3)>>c.Turn.Work.Overflows, 0)
	c.tables = record.TablesTold{}
	err := c.readTables(c.log)
	if l.Tokens > 0 {
		c.spend(frame + Tokens(c.tables.Text))
	}
	return err
}

// fittingTables gives the documents that the request names, and then those in which a search found rows.
func (c *composer) fittingTables() (versions []int64) {
	for _, doc := range c.Material.Named {
		if record.IsTable(doc.Path) {
			versions = append(versions, doc.Version)
		}
	}
	if last := c.Turn.Work.Layout; last != nil {
		return last.Tables.First
	}
	for _, name := range c.Material.Relevant {
		if !slices.Contains(versions, name.Version) {
			versions = append(versions, name.Version)
		}
	}
	return versions
}

func (s *Sheet) readTables(log Log) (err error) {
	if s.Layout.Tables.Tokens > 0 && s.tables.Text == "" {
		s.tables, err = log.Tables(s.Layout.Tables)
	}
	return err
}

func (s *Sheet) showTables(c *chat) {
	if s.tables.Text != "" {
		c.tell(tablesNote + "\n" + s.tagged("attachment", ` name="tables"`, s.tables.Text))
	}
}

// isToldOf reports whether a message's file is among the tables in place of being shown.
func (s *Sheet) isToldOf(seq int64, name string) bool {
	return record.IsTable(name) && (s.tables.Text != "" && slices.Contains(s.Layout.NoFiles, seq) || slices.Contains(s.Layout.Tables.Only, seq))
}

// Querying asks a crow for nothing but a query on the tables that it has just been told of. A workflow's step has a task.
func (Speaker) Querying(tables record.TableLayout, task string) Instructions {
	closing := queryClosing
	if task != "" {
		closing = words.Paragraphs(closing, queryTaskClosing+task)
	}
	return Instructions{Preface: Preface{System: words.Paragraphs(querySystem, labelRule)}, closing: closing, forQuery: tables}
}

// AsksForQuery reports whether a call's preface is Querying's.
func AsksForQuery(p Preface) bool { return strings.HasPrefix(p.System, querySystem) }

// WantsQuery reports whether a reply that ran no query should have: its request names a column, it writes one
// out, or it states a figure that the sheet does not have. A step that is handed results needs none for its request.
func (s *Sheet) WantsQuery(body string, requests ...string) bool {
	if s.tables.Text == "" {
		return false
	}
	known := []string{s.System, s.Layout.Item, s.Layout.Closing}
	for _, p := range s.Given() {
		if known = append(known, p.Text, p.At); p.Query != "" && s.Layout.Step != "" {
			requests = nil
		}
	}
	asked := strings.Join(requests, " ")
	if mentions(asked, s.tables.Columns) {
		return true
	}
	// Where the talk is plainly of a table, a small count or a number from the sample is a guess too.
	isOfTable := requests != nil && (mentions(asked, s.tables.Values) || mentions(asked+" "+body, s.tables.Files))
	if requests != nil && writtenQuery.MatchString(body) || isOfTable && cite.HasNewNumber(body, requests, s.tables.Rows) {
		return true
	}
	for entry := range s.all() {
		known = append(known, entry.Body)
		for _, file := range s.files[entry.Seq] {
			known = append(known, file.Text)
		}
	}
	for use := range record.Uses(s.steps) {
		known = append(known, use.Result)
	}
	return cite.HasNewFigure(body, known, s.tables.Rows)
}

// mentions reports whether a text has one of some names as whole words, in any case, joined in any way, or as a plural.
func mentions(text string, names []string) bool {
	text = spaced(text)
	return slices.ContainsFunc(names, func(name string) bool {
		if name = spaced(name); strings.ContainsFunc(name, words.Unspaced) {
			name = strings.TrimSpace(name)
		}
		plural := strings.TrimSuffix(name, " ") + "s "
		return len(strings.TrimSpace(name)) > 1 && (strings.Contains(text, name) || strings.Contains(text, plural) || strings.Contains(text, strings.Replace(plural, "ys ", "ies ", 1)))
	})
}

// writtenQuery finds a query that a crow wrote into its reply, and did not run.
var writtenQuery = regexp.MustCompile(`(?s)\bSELECT\s.*\sFROM\s`)

var notInWords, camelHump = regexp.MustCompile(`[^\pL\pN\pM]+`), regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// spaced gives a text's words, with one space around each.
func spaced(text string) string {
	return " " + words.OneLine(notInWords.ReplaceAllString(words.Key(camelHump.ReplaceAllString(text, "$1 $2")), " ")) + " "
}

// WithoutSamples gives the sheet's layout without the rows that a search found. Beside a result, they
// only mislead a small model.
func (s *Sheet) WithoutSamples() record.Layout {
	l, whole := s.Layout, s.Layout.Named.Passages
	l.Passages = slices.Concat(l.Passages[:whole], slices.DeleteFunc(slices.Clone(l.Passages[whole:]), s.isSample))
	return l
}

// BestSample gives the rows that a search found first, from which a query can spell the request's values.
func (s *Sheet) BestSample() (m Material) {
	if i := slices.IndexFunc(s.Layout.Passages, s.isSample); i >= 0 {
		m.Relevant = []record.PassageName{s.Layout.Passages[i].Passage}
	}
	return m
}

func (s *Sheet) isSample(source record.Source) bool {
	p := s.passages[source.Passage]
	return record.IsTable(p.Path) && !p.Name().IsOutside() && !slices.Contains(s.Layout.Passages[:s.Layout.Named.Passages], source)
}
