package tables

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/files/tabular/query"
	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
)

// Table is what a table is like.
type Table struct {
	Name    string   `json:"name"` // in SQL
	Path    string   `json:"path"`
	Sheet   string   `json:"sheet,omitempty"`
	Rows    int      `json:"rows"`
	Columns []Column `json:"columns"`
	Notes   []string `json:"notes,omitempty"` // what was left out, or is in doubt

	first []string // its first rows
}

// Column is a column of a table.
type Column struct {
	Name string       `json:"name"`
	Type tabular.Type `json:"type" enum:"text,date,integer,real"`

	unit   string
	code   string   // its first text, if that is so short that it cannot be guessed from a name
	values []string // all that it has, if they are few texts
}

func (t Table) names() []string {
	return words.Each(t.Columns, func(c Column) string { return c.Name })
}

// aboutOf keeps none of the table's own memory.
func aboutOf(t *tabular.Table) Table {
	const firstRows, longestCell, longestCode = 3, 40, 3
	a := Table{Sheet: t.Sheet, Rows: t.Rows, Notes: t.Notes}
	for _, c := range t.Columns {
		column := Column{Name: c.Name, Type: c.Type, unit: c.Unit, values: fewValues(c, t.Rows)}
		if c.Type == tabular.Text && t.Rows > 0 && column.values == nil && len(c.Text(0)) <= longestCode {
			column.code = strings.Clone(c.Text(0))
		}
		a.Columns = append(a.Columns, column)
	}
	for row := range min(t.Rows, firstRows) {
		cells := words.Each(t.Columns, func(c *tabular.Column) string {
			return words.Clip(words.OneLine(tabular.Show(c.Value(row))), longestCell)
		})
		a.first = append(a.first, strings.Clone(strings.Join(cells, " | ")))
	}
	return a
}

// fewValues gives the texts of a column of categories, since a query has to spell them exactly.
func fewValues(c *tabular.Column, rows int) (values []string) {
	const most, longest = 8, 32
	for row := 0; row < rows && c.Type == tabular.Text; row++ {
		if text := c.Text(row); text != "" && !slices.Contains(values, text) {
			if values = append(values, strings.Clone(text)); len(values) > most || len(text) > longest {
				return nil
			}
		}
	}
	return values
}

// View is the tables among the documents that one person may read.
type View struct {
	*access.Viewer

	Keeper *Keeper
}

func (v View) open(ctx context.Context, nest string) (Set, error) {
	room, err := v.RoomNamed(ctx, nest)
	if err != nil {
		return Set{}, err
	}
	return v.Keeper.Open(ctx, room, record.Tables{Below: math.MaxInt64})
}

// Query runs one SELECT on the tables among a nest's documents.
func (v View) Query(ctx context.Context, nest, sql string) (Result, error) {
	s, err := v.open(ctx, nest)
	if err != nil {
		return Result{}, err
	}
	a, err := s.Run(ctx, sql, query.Keep{Rows: MaxRows, Bytes: 2 << 20})
	return a.Result, err
}

// Tables gives the tables of one of a nest's documents.
func (v View) Tables(ctx context.Context, nest, path string) ([]Table, error) {
	s, err := v.open(ctx, nest)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(s.files, func(f file) bool { return f.path == norm.NFC.String(path) })
	if i < 0 {
		return nil, refusal.New(refusal.NotFound, "the nest has no CSV, TSV or XLSX document %q; use a path from its list of documents", words.Brief(path))
	}
	r, err := v.Keeper.read(ctx, s.files[i], false)
	if err == nil && r.err != nil {
		err = unreadable(s.files[i], r.err)
	}
	return append([]Table{}, s.named(s.files[i], r.about)...), err
}

// Tell describes the tables within a layout's tokens: the attached ones, then those of the documents that it puts
// first, and then the rest. A file for which no room is left is only named, and so need not be read.
func (s Set) Tell(ctx context.Context, layout record.TableLayout) (told record.TablesTold, err error) {
	const leastTokens, mostBytes = 40, 64 << 20
	first, tokens := layout.First, layout.Tokens
	place := func(f file) int {
		if i := slices.Index(first, f.Version); i >= 0 || f.Seq != 0 {
			return i
		}
		return len(first)
	}
	files := slices.SortedStableFunc(slices.Values(s.files), func(a, b file) int { return cmp.Compare(place(a), place(b)) })
	var texts, others []string
	left, size := tokens-min(tokens/5, 8*(len(files)-1)), 0 // the rest is for the others' names
	for i, f := range files {
		if size += f.size; left < leastTokens || size > mostBytes && i > 0 {
			others = append(others, f.name)
			continue
		}
		r, err := s.keeper.read(ctx, f, false)
		if err != nil {
			return told, err
		}
		if r.err != nil {
			texts = append(texts, prompt.FirstTokens(unreadable(f, r.err).Error(), leastTokens))
			left -= leastTokens
		}
		for _, t := range s.named(f, r.about) {
			if layout.NoRows {
				t.first = nil
			}
			text := t.describe(left, len(texts) == 0)
			if text == "" {
				others, left = append(others, t.Name), 0
				continue
			}
			texts, left = append(texts, text), left-prompt.Tokens(text)-2
			told.Columns, told.Rows = append(told.Columns, t.names()...), append(told.Rows, t.Rows)
			told.Files = words.AppendNew(told.Files, path.Base(f.path))
			for _, c := range t.Columns {
				told.Values = append(told.Values, c.values...)
			}
		}
	}
	told.Text = words.Paragraphs(texts...)
	for n := len(others); n > 0; n = n * 3 / 4 {
		if text := words.Paragraphs(told.Text, "More tables (SELECT * FROM one LIMIT 3 shows it): "+listOf(others, n)); prompt.Tokens(text) <= tokens {
			told.Text = text
			break
		}
	}
	return told, nil
}

func (c Column) describe() string {
	text := query.Quote(c.Name) + " " + strings.ToUpper(string(c.Type))
	switch {
	case c.code != "":
		return text + " (codes such as '" + words.OneLine(c.code) + "')"
	case c.unit == "%":
		return text + " (0.12 is 12%)"
	case c.unit != "":
		return text + " (in " + c.unit + ")"
	}
	return text
}

// describe gives as much of a table as fits. If not even its columns do, it gives "" or, with must, the first of them.
func (t Table) describe(tokens int, must bool) (text string) {
	for detail := 2; detail >= 0; detail-- {
		columns := make([]string, len(t.Columns))
		for i, c := range t.Columns {
			columns[i] = c.describe()
			if detail > 0 && c.values != nil && t.Rows > len(t.first) {
				columns[i] += " ('" + words.OneLine(strings.Join(c.values, "', '")) + "')"
			}
		}
		lines := []string{fmt.Sprintf("Table %s (%s) has %d rows.", query.Quote(t.Name), t.Path, t.Rows), "Columns: " + strings.Join(columns, ", ")}
		lines = append(lines, t.Notes...)
		if rows := t.first[:min(len(t.first), detail*detail)]; len(rows) > 0 {
			lines = append(append(lines, "First rows:"), rows...)
		}
		if text = strings.Join(lines, "\n"); prompt.Tokens(text) <= tokens {
			return text
		}
	}
	if !must {
		return ""
	}
	return prompt.FirstTokens(text, tokens-2) + "…"
}
