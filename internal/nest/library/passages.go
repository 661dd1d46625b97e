package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"crows.example/crows/internal/nest/messages"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
	"crows.example/crows/internal/tools/grant"
)

const (
	passagesFound    = 10
	maxPassagesFound = 100
)

// Passages gives the passages of a nest's documents that match a query best, best first. A limit of 0
// means 10.
func (v View) Passages(ctx context.Context, nest, query string, limit int) ([]record.Passage, error) {
	room, err := v.RoomNamed(ctx, nest)
	switch {
	case err != nil:
		return nil, err
	case words.Blank(query):
		return nil, refusal.New(refusal.Invalid, "the query is blank; give some words to look for")
	case limit < 0 || limit > maxPassagesFound:
		return nil, refusal.New(refusal.Invalid, "limit is %d; ask for 1 to %d passages", limit, maxPassagesFound)
	}
	found, err := v.Library.Reader(ctx, room, v.Who).SearchPassages(query, cmp.Or(limit, passagesFound))
	return append([]record.Passage{}, found...), err
}

// DocumentPassages gives a document's passages in order: at most limit, from its n-th on. A limit of
// 0 means 100.
func (v View) DocumentPassages(ctx context.Context, nest, path string, n, limit int) ([]record.Passage, error) {
	if limit < 0 || limit > messages.MaxPageSize {
		return nil, refusal.New(refusal.Invalid, "limit is %d; ask for 1 to %d passages", limit, messages.MaxPageSize)
	}
	return atDocument(ctx, v, nest, path, func(tx store.Tx, room *record.Room, doc record.Document) ([]record.Passage, error) {
		found, err := tx.DocumentPassages(room.ID, doc, n, cmp.Or(limit, messages.PageSize))
		return append([]record.Passage{}, found...), err
	})
}

// SearchPassages gives the best passages for a query, however slightly they match it.
func (l Reader) SearchPassages(query string, limit int) ([]record.Passage, error) {
	return l.rankPassages(query, limit, func(search.Match) bool { return false })
}

// relevantPassages gives the passages that bear on a request, best first. Often none does.
func (l Reader) relevantPassages(request string, limit int) ([]record.Passage, error) {
	return l.rankPassages(l.unaddressed(request), limit, func(m search.Match) bool { return m.Fit != search.Relevant })
}

func (l Reader) rankPassages(query string, limit int, unwanted func(search.Match) bool) ([]record.Passage, error) {
	matches, err := l.rank(store.Passages, search.Query{Text: query, Limit: limit})
	if err != nil {
		return nil, store.Explain(err)
	}
	numbers := search.Numbers(slices.DeleteFunc(matches, unwanted))
	return store.Transact(l.ctx, l.library.Store.Read, func(tx store.Tx) ([]record.Passage, error) { return tx.Passages(l.room.ID, numbers...) })
}

// Named gives those of some passages that still exist, in order.
func (l Reader) Named(names ...record.PassageName) (found []record.Passage, err error) {
	var numbers []int64
	for _, name := range names {
		if !name.IsOutside() {
			numbers = append(numbers, name.Number())
		}
	}
	var known []record.Passage
	if len(numbers) > 0 {
		known, err = store.Transact(l.ctx, l.library.Store.Read, func(tx store.Tx) ([]record.Passage, error) { return tx.Passages(l.Lender().room.ID, numbers...) })
	}
	known = append(known, l.outside...)
	for _, name := range names {
		if i := slices.IndexFunc(known, func(p record.Passage) bool { return p.Name() == name }); i >= 0 {
			found = append(found, known[i])
		}
	}
	return found, err
}

// maxRelevant is how many passages a prompt gets, however large its context.
const maxRelevant = 16

// BestOf takes the passages that bear on some queries from each in turn.
func (l Reader) BestOf(queries []string) (names []record.PassageName, err error) {
	results := make([][]record.Passage, len(queries))
	for i, query := range queries {
		if results[i], err = l.relevantPassages(query, maxRelevant); err != nil {
			return nil, err
		}
	}
	for rank := range maxRelevant {
		for _, found := range results {
			if rank < len(found) && !slices.Contains(names, found[rank].Name()) {
				names = append(names, found[rank].Name())
			}
		}
	}
	return names[:min(len(names), maxRelevant)], nil
}

// Lender gives the nest whose documents a room's crows answer from: for an aside, its lender.
func (l Reader) Lender() Reader {
	if aside := l.room.Hidden; aside != nil && aside.Lender != 0 {
		l.room = &record.Room{Nest: record.Nest{ID: aside.Lender, Name: aside.Account}}
	}
	return l
}

// SearchDocuments is the tool search_documents.
func (l Reader) SearchDocuments(query string) (record.ToolOutput, error) {
	if words.Blank(query) {
		return record.ToolOutput{}, errors.New("the query is blank; give some words to look for")
	}
	found, err := l.SearchPassages(query, passagesFound)
	return record.ToolOutput{Text: fmt.Sprintf("Passages found: %d.", len(found)), Passages: found}, err
}

// ReadDocument is the tool read_document. It loads only the passages that it gives.
func (l Reader) ReadDocument(path, at string) (record.ToolOutput, error) {
	var (
		out     record.ToolOutput
		problem error // for the model, and no failure of the store
	)
	err := l.library.Store.Read(l.ctx, func(tx store.Tx) error {
		doc, err := tx.Document(l.room.ID, documentPath(words.Storable(path)))
		if errors.Is(err, store.ErrNotFound) {
			return refusal.New(refusal.NotFound, "there is no document %q; use a path that search_documents gives", words.Brief(path))
		} else if err != nil {
			return err
		}
		out, problem = grant.Text{
			Count: doc.Passages,
			From:  func(n, limit int) ([]record.Passage, error) { return tx.DocumentPassages(l.room.ID, doc, n, limit) },
			Where: func(fits func(string) bool, limit int) ([]record.Passage, error) {
				return tx.PassagesAt(l.room.ID, doc, fits, limit)
			},
		}.Read(at)
		return nil
	})
	return out, cmp.Or(store.Explain(err), problem)
}
