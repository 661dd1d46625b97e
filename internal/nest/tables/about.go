package tables

import (
	"context"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/files/tabular/query"
	"crows.example/crows/internal/nest/access"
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

	values []string // all that it has, if they are few texts
}

func (a Table) names() []string {
	return words.Each(a.Columns, func(c Column) string { return c.Name })
}

// aboutOf keeps none of the table's own memory.
func aboutOf(t *tabular.Table) Table {
	const firstRows, longestCell = 3, 40
	a := Table{Sheet: t.Sheet, Rows: t.Rows, Notes: t.Notes}
	for _, c := range t.Columns {
		a.Columns = append(a.Columns, Column{Name: c.Name, Type: c.Type, values: fewValues(c, t.Rows)})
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
