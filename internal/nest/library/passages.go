package library

import (
	"context"
	"slices"

	"crows.example/crows/internal/nest/messages"
	"crows.example/crows/internal/nest/parts"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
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
func (v View) Passages(ctx context.Context, nest, query string, limit int) ([]record.Passage, error) {
	room, err := v.RoomNamed(ctx, nest)
	switch {
	case err != nil:
		return nil, err
	case words.Blank(query):
		return nil, refusal.New(refusal.Invalid, "the query is blank; give some words to look for")
	}
	if limit, err = valid.Limit(limit, passagesFound, maxPassagesFound, "passages"); err != nil {
		return nil, err
	}
	found, err := v.Library.Reader(ctx, room, v.Who).SearchPassages(query, limit)
	return append([]record.Passage{}, found...), err
}

// DocumentPassages gives a document's passages in order: at most limit, from its n-th on. A limit of
// 0 means 100.
func (v View) DocumentPassages(ctx context.Context, nest, path string, n, limit int) ([]record.Passage, error) {
	limit, err := valid.Limit(limit, messages.PageSize, messages.MaxPageSize, "passages")
	if err != nil {
		return nil, err
	}
	return atDocument(ctx, v, nest, path, func(tx store.Tx, room *record.Room, doc record.Document) ([]record.Passage, error) {
		found, err := tx.DocumentPassages(room.ID, doc, n, limit)
		return append([]record.Passage{}, found...), err
	})
}

// SearchPassages gives the best passages for a query, however slightly they match it.
func (l Reader) SearchPassages(query string, limit int) ([]record.Passage, error) {
	matches, err := l.rank(store.Passages, search.Query{Text: query, Limit: limit})
	if err != nil {
		return nil, store.Explain(err)
	}
	return l.passagesOf(matches, search.Slight)
}

// passagesOf reads the matches that fit at least so well.
func (l Reader) passagesOf(matches []search.Match, least search.Fit) ([]record.Passage, error) {
	numbers := search.Numbers(slices.DeleteFunc(matches, func(m search.Match) bool { return m.Fit < least }))
	return read(l, func(tx store.Tx) ([]record.Passage, error) { return tx.Passages(l.room.ID, numbers...) })
}

// Named gives the passages of these names in order, leaving out any that no longer exists.
func (l Reader) Named(names ...record.PassageName) (found []record.Passage, err error) {
	var numbers []int64
	var ofParts []record.PassageName
	for _, name := range names {
		if name.IsPart() {
			ofParts = append(ofParts, name)
		} else if !name.IsOutside() {
			numbers = append(numbers, name.Number())
		}
	}
	var known []record.Passage
	if len(numbers) > 0 {
		known, err = read(l, func(tx store.Tx) ([]record.Passage, error) { return tx.Passages(l.room.Library(), numbers...) })
	}
	if err == nil && len(ofParts) > 0 {
		var more []record.Passage
		more, err = read(l, func(tx store.Tx) ([]record.Passage, error) {
			return parts.NewReader(l.ctx, tx, l.room).Passages(l.thread, ofParts)
		})
		known = append(known, more...)
	}
	byName := map[record.PassageName]record.Passage{}
	for _, p := range append(known, l.outside...) {
		byName[p.Name()] = p
	}
	for _, name := range names {
		if p, exists := byName[name]; exists {
			found = append(found, p)
		} else if a, exists, err := l.Result(name); err != nil {
			return nil, err
		} else if exists {
			found = append(found, a.Passage())
		}
	}
	return found, err
}

// Lender gives the nest whose documents a room's crows answer from: for an aside, its lender.
func (l Reader) Lender() Reader {
	if aside := l.room.Hidden; aside != nil && aside.Lender != 0 {
		l.room = &record.Room{Nest: record.Nest{ID: aside.Lender, Name: aside.Account}}
	}
	return l
}
