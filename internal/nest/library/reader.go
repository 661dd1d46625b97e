package library

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/nest/topics"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/store"
)

// Reader is one nest of the store, as a crow's prompt reads it.
type Reader struct {
	ctx     context.Context
	library *Library
	person  string // who pays for its searches
	room    *record.Room
	crow    string
	sight   record.Sight
	thread  record.Thread    // that it reads for, if any
	outside []record.Passage // that tools have brought into the turn's thread
	queries []record.Query   // that they have run there
}

// Reader gives a nest's documents, as a person searches them.
func (b *Library) Reader(ctx context.Context, room *record.Room, person string) Reader {
	return Reader{ctx: ctx, library: b, person: person, room: room}
}

// ThreadReader also has the passages that tools have brought into a thread.
func (b *Library) ThreadReader(ctx context.Context, t record.Thread) Reader {
	l := b.Reader(ctx, t.Room, t.Root().Author)
	l.thread = t
	l.outside, l.queries = t.OutsidePassages(), t.Queries()
	return l
}

// TurnReader gives the nest as a turn sees it, history included.
func (b *Library) TurnReader(ctx context.Context, t record.Thread, turn record.Turn, crow string) (Reader, error) {
	base, err := store.Transact(ctx, b.Store.Read, func(tx store.Tx) (record.Sight, error) { return topics.BaseOf(tx, t) })
	l := b.ThreadReader(ctx, t)
	l.crow, l.sight = crow, turns.Sight(t, turn.Request, base)
	return l, err
}

// read runs fn in a transaction of its own.
func read[T any](l Reader, fn func(store.Tx) (T, error)) (T, error) {
	return store.Transact(l.ctx, l.library.Store.Read, fn)
}

// Sight gives which messages the turn may see.
func (l Reader) Sight() record.Sight { return l.sight }

// Renames gives the renames of the nest's crows.
func (l Reader) Renames() record.Renames { return l.room.Renames }

// Entries gives those of the messages that exist.
func (l Reader) Entries(seqs ...int64) ([]record.Entry, error) {
	return read(l, func(tx store.Tx) ([]record.Entry, error) { return tx.Entries(l.room, seqs...) })
}

// History reads each prefix of the sight in turn, going back, until it has enough.
func (l Reader) History(after, before int64, limit int) ([]record.Entry, error) {
	found, err := read(l, func(tx store.Tx) (found []record.Entry, err error) {
		for _, prefix := range l.sight.Prefixes {
			span := store.Span{Topic: prefix.Topic, After: after, Before: min(before, prefix.Before), Limit: limit - len(found), Newest: true, History: true}
			if span.Limit == 0 || span.Before <= after {
				break
			}
			page, err := tx.Scan(l.room, span)
			if err != nil {
				return nil, err
			}
			found = append(page, found...)
		}
		also, err := tx.Entries(l.room, slices.DeleteFunc(slices.Clone(l.sight.Also), func(seq int64) bool { return seq <= after || seq >= before })...)
		return append(found, also...), err
	})
	slices.SortFunc(found, func(a, b record.Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	found = slices.CompactFunc(found, func(a, b record.Entry) bool { return a.Seq == b.Seq })
	return found[max(len(found)-limit, 0):], err
}

// Thread gives the thread that began at seq root.
func (l Reader) Thread(root int64) (record.Thread, error) {
	return read(l, func(tx store.Tx) (record.Thread, error) { return tx.Thread(l.room.ID, root) })
}

// Files fits the pictures that were stored as they came. One that cannot be fitted has no Picture.
func (l Reader) Files(seq int64) ([]record.File, error) {
	files, err := read(l, func(tx store.Tx) ([]record.File, error) { return tx.Readings(l.room, seq) })
	for i := range files {
		file := &files[i]
		if !file.IsImage() {
			continue
		}
		if file.Picture == nil {
			file.Picture = file.Data
		}
		if picture, mediaType, err := extract.Picture(file.Picture); err == nil {
			file.Picture, file.Type = picture, mediaType
		} else {
			file.Picture = nil
		}
	}
	return files, err
}
