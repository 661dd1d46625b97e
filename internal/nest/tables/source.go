package tables

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/files/tabular/query"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
)

// cited is how much of a result a crow is given.
var cited = query.Keep{Rows: MaxRows, Bytes: 24 << 10}

// Passage gives the result as a source. How many rows it has stands first, so that no cut takes that off.
func (a Answer) Passage() record.Passage {
	p := record.Passage{Path: "no table", At: "query", Query: a.query.SQL}
	if len(a.files) > 0 {
		p.Path = a.files[0].path
	}
	const fewRows = 10 // a small model takes "1 row" for the answer to "how many"
	var lines []string
	if len(a.Rows) < a.Total {
		lines = append(lines, fmt.Sprintf("The result has %d rows. Only the first %d are shown.", a.Total, len(a.Rows)))
	} else if a.Total == 0 || a.Total > fewRows {
		lines = append(lines, fmt.Sprintf("The result has %d rows.", a.Total))
	}
	if a.Total == 1 && len(a.Rows) == 1 && !slices.ContainsFunc(a.Rows[0], func(value any) bool { return value != nil }) {
		lines = append(lines, "No row matched the query, or none has a value. So it gives no figure.")
	}
	lines = append(append(lines, a.Notes...), words.OneLine(strings.Join(a.Columns, " | ")))
	for _, row := range a.Rows {
		cells := make([]string, len(row))
		for i, value := range row {
			if cells[i] = words.OneLine(tabular.Show(value)); value == nil {
				cells[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	p.Text = strings.Join(lines, "\n")
	return record.Outside(p)
}

// Source runs a query for a crow, and gives its result as a tool's output.
func (s Set) Source(ctx context.Context, sql string) (record.ToolOutput, error) {
	a, err := s.RunForCrow(ctx, sql, cited)
	if err != nil {
		return record.ToolOutput{}, err
	}
	return s.Cite(a), nil
}

// Cite gives a result as a tool's output, with the rows that Recall will find again.
func (s Set) Cite(a Answer) record.ToolOutput {
	a.Rows = cited.Of(a.Rows)
	p := a.Passage()
	a.query.Result = p.Name()
	s.keeper.remember(a)
	return record.ToolOutput{Passages: []record.Passage{p}, Query: &a.query}
}

// remember keeps a result, since each later call of its turn shows it again.
func (k *Keeper) remember(a Answer) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.ContainsFunc(a.files, func(f file) bool { return k.readings[f.fileKey] == nil }) { // or news has dropped one meanwhile
		k.results = append(slices.Delete(k.results, 0, max(len(k.results)+1-maxResults, 0)), a)
	}
}

// Recall gives the result that a crow had. It is not found once a table of it has gone, or if the query
// gives another now, as one on today's date may.
func (k *Keeper) Recall(ctx context.Context, room *record.Room, q record.Query) (a Answer, found bool, err error) {
	s, err := k.Open(ctx, room, q.Tables)
	if err != nil {
		return a, false, err
	}
	isGone := func(f file) bool {
		return !slices.ContainsFunc(s.files, func(has file) bool { return has.fileKey == f.fileKey })
	}
	k.mu.Lock()
	i := slices.IndexFunc(k.results, func(a Answer) bool {
		return a.query.Result == q.Result && a.query.SQL == q.SQL && !slices.ContainsFunc(a.files, isGone)
	})
	if i >= 0 {
		a = k.results[i]
	}
	k.mu.Unlock()
	if i >= 0 {
		return a, true, nil
	}
	a, err = s.Run(ctx, q.SQL, cited)
	if refusal.CodeOf(err) == refusal.Invalid || err == nil && a.Passage().Name() != q.Result {
		return Answer{}, false, nil
	}
	if a.query = q; err == nil {
		k.remember(a)
	}
	return a, err == nil, err
}
