package crows

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

const (
	passagesFound    = 10
	maxPassagesFound = 100
)

// Passages gives the passages of a nest's documents that match a query best, best first. A limit of 0
// means 10.
func (f *Flock) Passages(ctx context.Context, nest, query string, limit int) ([]Passage, error) {
	room, err := f.roomNamed(ctx, nest)
	switch {
	case err != nil:
		return nil, err
	case words.Blank(query):
		return nil, refuse(CodeInvalid, "the query is blank; give some words to look for")
	case limit < 0 || limit > maxPassagesFound:
		return nil, refuse(CodeInvalid, "limit is %d; ask for 1 to %d passages", limit, maxPassagesFound)
	}
	found, err := nestLog{ctx: ctx, store: f.store, flock: f.core, person: f.who, room: room}.SearchPassages(query, cmp.Or(limit, passagesFound))
	return append([]Passage{}, found...), err
}

// DocumentPassages gives a document's passages in order: at most limit, from its n-th on. A limit of
// 0 means 100.
func (f *Flock) DocumentPassages(ctx context.Context, nest, path string, n, limit int) ([]Passage, error) {
	if limit < 0 || limit > maxPageSize {
		return nil, refuse(CodeInvalid, "limit is %d; ask for 1 to %d passages", limit, maxPageSize)
	}
	return atDocument(ctx, f, nest, path, func(tx store.Tx, room *record.Room, doc Document) ([]Passage, error) {
		found, err := tx.DocumentPassages(room.ID, doc, n, cmp.Or(limit, pageSize))
		return append([]Passage{}, found...), err
	})
}

// SearchPassages gives the best passages for a query, however slightly they match it.
func (l nestLog) SearchPassages(query string, limit int) ([]Passage, error) {
	return l.rankPassages(query, limit, func(search.Match) bool { return false })
}

// BearingPassages gives the passages that bear on a request, best first. Often none does.
func (l nestLog) BearingPassages(request string, limit int) ([]Passage, error) {
	return l.rankPassages(l.unaddressed(request), limit, func(m search.Match) bool { return m.Fit != search.Bearing })
}

func (l nestLog) rankPassages(query string, limit int, unwanted func(search.Match) bool) ([]Passage, error) {
	matches, err := l.rank(store.Passages, search.Query{Text: query, Limit: limit})
	if err != nil {
		return nil, explain(err)
	}
	numbers := search.Numbers(slices.DeleteFunc(matches, unwanted))
	return transact(l.ctx, l.store.Read, func(tx store.Tx) ([]Passage, error) { return tx.Passages(l.room.ID, numbers...) })
}

// Named gives those of some passages that still exist, in order.
func (l nestLog) Named(names ...record.PassageName) (found []Passage, err error) {
	var numbers []int64
	for _, name := range names {
		if !name.IsOutside() {
			numbers = append(numbers, name.Number())
		}
	}
	var known []Passage
	if len(numbers) > 0 {
		known, err = transact(l.ctx, l.store.Read, func(tx store.Tx) ([]Passage, error) { return tx.Passages(l.library().room.ID, numbers...) })
	}
	known = append(known, l.outside...)
	for _, name := range names {
		if i := slices.IndexFunc(known, func(p Passage) bool { return p.Name() == name }); i >= 0 {
			found = append(found, known[i])
		}
	}
	return found, err
}
