package crows

import (
	"context"

	"crows.example/crows/internal/extract"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// nestLog is one nest of the store, as a crow's prompt reads it.
type nestLog struct {
	ctx   context.Context
	store store.Store
	room  *record.Room
	crow  string
}

func (l nestLog) Entries(seqs ...int64) ([]record.Entry, error) {
	return transact(l.ctx, l.store.Read, func(tx store.Tx) ([]record.Entry, error) { return tx.Entries(l.room, seqs...) })
}

func (l nestLog) History(after, before int64, limit int) ([]record.Entry, error) {
	span := store.Span{After: after, Before: before, Limit: limit, Newest: true, History: true}
	return transact(l.ctx, l.store.Read, func(tx store.Tx) ([]record.Entry, error) { return tx.Scan(l.room, span) })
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
