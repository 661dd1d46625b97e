package messages

import (
	"context"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

const maxSearchTerms = 64

// Search gives the newest messages that hold every word of a query, in their text or their
// files' names, oldest first. Case and accents do not count, and the last word may be unfinished. It
// covers one nest, or with "" all that the caller may see. A limit of 0 means 100.
func (v View) Search(ctx context.Context, query, nest string, limit int) ([]record.Message, error) {
	limit, err := checkLimit(limit)
	if err != nil {
		return nil, err
	}
	q := store.Query{Needles: search.NeedlesOf(query), Limit: limit}
	switch {
	case words.Blank(query):
		return nil, refusal.New(refusal.Invalid, "the query is blank; give some words to look for")
	case len(q.Needles) > maxSearchTerms:
		return nil, refusal.New(refusal.Invalid, "the query has %d words; use at most %d", len(q.Needles), maxSearchTerms)
	}
	rooms, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]record.Room, error) {
		if nest == "" {
			return v.Rooms(tx)
		}
		room, err := v.Room(tx, nest)
		if err != nil {
			return nil, err
		}
		return []record.Room{*room}, nil
	})
	if err != nil || len(rooms) == 0 || len(q.Needles) == 0 {
		return []record.Message{}, err
	}
	for _, room := range rooms {
		q.Rooms = append(q.Rooms, room.ID)
	}
	hits, err := v.Store.Search(ctx, q)
	if err != nil {
		return nil, store.Explain(err)
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]record.Message, error) { return readHits(tx, rooms, hits) })
}

// readHits gives the newest of the hits that fit on a page, oldest first.
func readHits(tx store.Tx, rooms []record.Room, hits []store.Hit) ([]record.Message, error) {
	messages, size := []record.Message{}, 0
	for _, hit := range hits {
		room := &rooms[slices.IndexFunc(rooms, func(r record.Room) bool { return r.ID == hit.Room })]
		found, err := tx.Entries(room, hit.Seq)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 && !found[0].Erased {
			messages, size = append(messages, found[0].Message), size+found[0].Size()
		}
		if size > store.MaxPageBytes {
			break
		}
	}
	slices.Reverse(messages)
	return messages, nil
}
