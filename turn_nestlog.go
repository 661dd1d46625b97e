package crows

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/store"
)

// nestLog is one nest of the store, as a crow's prompt reads it.
type nestLog struct {
	ctx     context.Context
	store   store.Store
	flock   *core  // for searches
	person  string // who pays for those
	room    *record.Room
	crow    string
	sight   record.Sight
	outside []Passage // that tools have brought into the turn's thread
}

// logFor gives the nest as a turn sees it.
func (c *core) logFor(ctx context.Context, t record.Thread, turn record.Turn, crow string) (nestLog, error) {
	base, err := transact(ctx, c.store.Read, func(tx store.Tx) (record.Sight, error) { return baseOf(tx, t) })
	return nestLog{
		ctx: ctx, store: c.store, flock: c, person: t.Root().Author, room: t.Room, crow: crow,
		sight: turns.Sight(t, turn.Request, base), outside: t.OutsidePassages(),
	}, err
}

func (l nestLog) Sight() record.Sight     { return l.sight }
func (l nestLog) Renames() record.Renames { return l.room.Renames }

func (l nestLog) Entries(seqs ...int64) ([]record.Entry, error) {
	return transact(l.ctx, l.store.Read, func(tx store.Tx) ([]record.Entry, error) { return tx.Entries(l.room, seqs...) })
}

// History reads each stretch of the sight in turn, going back, until it has enough.
func (l nestLog) History(after, before int64, limit int) ([]record.Entry, error) {
	found, err := transact(l.ctx, l.store.Read, func(tx store.Tx) (found []record.Entry, err error) {
		for _, stretch := range l.sight.Stretches {
			span := store.Span{Topic: stretch.Topic, After: after, Before: min(before, stretch.Before), Limit: limit - len(found), Newest: true, History: true}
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

func (l nestLog) Thread(root int64) (record.Thread, error) {
	return transact(l.ctx, l.store.Read, func(tx store.Tx) (record.Thread, error) { return tx.Thread(l.room.ID, root) })
}

// Files fits the pictures that were stored as they came. One that cannot be fitted has no Picture.
func (l nestLog) Files(seq int64) ([]record.File, error) {
	files, err := transact(l.ctx, l.store.Read, func(tx store.Tx) ([]record.File, error) { return tx.Readings(l.room, seq) })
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
