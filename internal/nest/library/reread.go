package library

import (
	"context"
	"errors"
	"slices"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/plug"
)

// RereadJob reads again the documents that an earlier edition of the readers has read. A store has
// one such job, so one server does it, a document at a time. Each document says how far it has come.
const RereadJob = "reread"

// RereadAll queues the job in a store that has documents. A job that is there stays with its server.
func (b *Library) RereadAll() error {
	key := store.JobKey{Kind: RereadJob, Name: "all"}
	return b.Store.Write(b.Open, func(tx store.Tx) error {
		if _, err := tx.Job(key); !errors.Is(err, store.ErrNotFound) {
			return err
		}
		rooms, err := tx.Rooms()
		for _, room := range rooms {
			if count, err := tx.CountDocuments(room.ID); err != nil {
				return err
			} else if count > 0 {
				return tx.QueueJob(store.Job{JobKey: key})
			}
		}
		return err
	})
}

// Reread is the job.
func (b *Library) Reread(ctx context.Context, _ store.Job) error {
	rooms, err := store.Transact(ctx, b.Store.Read, store.Tx.Rooms)
	for _, room := range rooms {
		docs, err := store.Transact(ctx, b.Store.Read, func(tx store.Tx) ([]record.Document, error) { return tx.Documents(room.ID) })
		if err != nil {
			return err
		}
		for _, doc := range docs {
			if doc.Reader >= extract.Edition {
				continue
			}
			if err := store.UnlessGone(b.reread(ctx, room.ID, doc)); err != nil {
				return err
			}
		}
	}
	return err
}

// reread replaces a document's passages if they now come out differently. Otherwise it keeps its
// version, so that what cites it still opens. It gives ErrNotFound if that version has gone meanwhile.
func (b *Library) reread(ctx context.Context, room int64, doc record.Document) error {
	data, err := store.Transact(ctx, b.Store.Read, func(tx store.Tx) ([]byte, error) { return tx.DocumentData(room, doc) })
	if err != nil {
		return err
	}
	in := store.NewDocument{Document: doc, Room: room, Data: data}
	err = b.cut(plug.WithPerson(ctx, backgroundAccount), &in)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		b.Log.Warn("a document cannot be read again, and keeps its text", "nest", room, "path", doc.Path, "error", err)
		return b.keep(ctx, room, doc)
	}
	old, err := store.Transact(ctx, b.Store.Read, func(tx store.Tx) ([]record.Passage, error) {
		return tx.DocumentPassages(room, doc, 1, len(in.Cut)+1)
	})
	if err != nil {
		return err
	}
	if slices.EqualFunc(old, in.Cut, func(a, b record.Passage) bool { return a.At == b.At && a.Text == b.Text }) {
		return b.keep(ctx, room, in.Document)
	}
	in.Allow = func(tx store.Tx) error {
		if _, err := stillStored(tx, room, doc); err != nil {
			return err
		}
		return b.queueEmbedding(tx, room)
	}
	_, err = b.Store.PutDocument(ctx, in)
	return err
}

// keep notes that this edition has read a document, and as what type. Its passages stay.
func (b *Library) keep(ctx context.Context, room int64, doc record.Document) error {
	return b.Store.Write(ctx, func(tx store.Tx) error {
		stored, err := stillStored(tx, room, doc)
		if err != nil {
			return err
		}
		stored.Reader, stored.Type = extract.Edition, doc.Type
		return tx.SaveDocument(room, stored)
	})
}

// stillStored locks a room and gives a document as it is now, or ErrNotFound if it was replaced or deleted.
func stillStored(tx store.Tx, room int64, doc record.Document) (record.Document, error) {
	if _, err := tx.RoomByID(room); err != nil {
		return record.Document{}, err
	}
	stored, err := tx.Document(room, doc.Path)
	if err == nil && stored.Version != doc.Version {
		err = store.ErrNotFound
	}
	return stored, err
}
