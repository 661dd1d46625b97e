package library

import (
	"slices"

	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/rules/record"
)

// Tables tells of those of some tables that still exist.
func (l Reader) Tables(layout record.TableLayout) (record.TablesTold, error) {
	set, err := l.library.Tables.Open(l.ctx, l.room, layout.Tables)
	if err != nil {
		return record.TablesTold{}, err
	}
	return set.Tell(l.ctx, layout.First, layout.Tokens)
}

// Result gives the result that has a name, if a query of the thread gave it and still does.
func (l Reader) Result(name record.PassageName) (a tables.Answer, found bool, err error) {
	i := slices.IndexFunc(l.queries, func(q record.Query) bool { return q.Result == name })
	if i < 0 {
		return a, false, nil
	}
	return l.library.Tables.Recall(l.ctx, l.room, l.queries[i])
}
