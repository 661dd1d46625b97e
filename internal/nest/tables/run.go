package tables

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/files/tabular/query"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
)

// MaxRows is how many rows of a result a crow or a person is shown.
const MaxRows = 200

// Result is a query's rows.
type Result struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
	Total   int      `json:"total"`           // how many rows it has, of which Rows are the first
	Notes   []string `json:"notes,omitempty"` // what was left out of its tables, or is in doubt there
}

// Answer is a result with what it was worked out from.
type Answer struct {
	Result

	query record.Query
	files []file
	about []Table
}

// Run runs a query. Only the files that it names are read.
func (s Set) Run(ctx context.Context, sql string, keep query.Keep) (Answer, error) {
	return s.run(ctx, sql, keep, map[string]*tabular.Table{})
}

// run tries the query again for each table that it lacks, and adds that table to given, which starts empty. An Answer
// does not hold the tables, since it may be kept for longer.
func (s Set) run(ctx context.Context, sql string, keep query.Keep, given map[string]*tabular.Table) (Answer, error) {
	a, size := Answer{query: record.Query{SQL: sql, Tables: s.tables}}, 0
	for {
		r, err := query.Run(ctx, sql, given, keep)
		missing, isMissing := errors.AsType[query.NoTable](err)
		if !isMissing {
			a.Columns, a.Rows, a.Total = r.Columns, r.Rows, r.Total
			return a, explain(err, a.about)
		}
		f, about, table, err := s.find(ctx, strings.ToLower(string(missing)))
		if err != nil {
			return Answer{}, err
		}
		if table == nil || given[string(missing)] != nil {
			return Answer{}, s.noTable(ctx, string(missing))
		}
		if size += table.Bytes(); size > maxHeldBytes && len(given) > 0 {
			return Answer{}, refusal.New(refusal.Invalid, "the query's tables take more than %d MiB together; ask about fewer at once", maxHeldBytes>>20)
		}
		given[string(missing)], a.files, a.about = table, append(a.files, f), append(a.about, about)
		if f.Seq == 0 {
			a.query.Read = append(a.query.Read, f.Version)
		}
		for _, note := range about.Notes {
			a.Notes = append(a.Notes, about.Name+": "+note)
		}
	}
}

// find gives the table that has a name, or nil.
func (s Set) find(ctx context.Context, name string) (file, Table, *tabular.Table, error) {
	for _, f := range s.files {
		if name != f.name && !strings.HasPrefix(name, strings.TrimSuffix(f.name, "_")+"_") {
			continue
		}
		if name != f.name && slices.ContainsFunc(s.files, func(other file) bool { return other.name == name }) {
			continue
		}
		r, err := s.keeper.read(ctx, f, true)
		if err == nil && r.err != nil && name == f.name {
			err = unreadable(f, r.err)
		}
		if err != nil {
			return f, Table{}, nil, err
		}
		for i, about := range s.named(f, r.about) {
			if about.Name == name {
				return f, about, r.tables[i], nil
			}
		}
	}
	return file{}, Table{}, nil, nil
}

// noTable names the tables that there are, the likeliest first.
func (s Set) noTable(ctx context.Context, missing string) error {
	const most = 30
	if len(s.files) == 0 {
		return refusal.New(refusal.Invalid, "no such table: %s. There are no tables here; add a CSV, TSV or XLSX file", words.Brief(missing))
	}
	names := words.Each(s.files, func(f file) string { return f.name })
	nearest := slices.Index(names, words.Nearest(names, missing))
	r, err := s.keeper.read(ctx, s.files[nearest], false)
	if err != nil {
		return err
	}
	first := words.Each(s.named(s.files[nearest], r.about), func(about Table) string { return about.Name })
	if names = slices.Concat(first, names[:nearest], names[nearest+1:]); len(names) == 0 {
		return unreadable(s.files[0], errors.New("it has no rows"))
	}
	return refusal.New(refusal.Invalid, "no such table: %s. The tables are: %s", words.Brief(missing), listOf(names, most))
}

func listOf(names []string, most int) string {
	list := words.Each(names[:min(len(names), most)], query.Quote)
	if len(names) > most {
		list = append(list, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(list, ", ")
}

// explain makes a refusal of a query's error, with the right names where a name may be at fault.
func explain(err error, used []Table) error {
	const mostColumns = 100
	fault, isFault := errors.AsType[query.Error](err)
	switch {
	case errors.Is(err, query.ErrBusy):
		return refusal.New(refusal.TooFast, "%v", err)
	case !isFault:
		return err
	}
	message := string(fault)
	if strings.Contains(message, "column") {
		for _, about := range used {
			message += ". The columns of " + about.Name + " are: " + listOf(about.names(), mostColumns)
		}
	}
	return refusal.New(refusal.Invalid, "%s", message)
}
