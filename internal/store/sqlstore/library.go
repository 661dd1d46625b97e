package sqlstore

import (
	"context"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// Transactions is the part of a store that a Library works through.
type Transactions interface {
	Read(ctx context.Context, fn func(store.Tx) error) error
	Write(ctx context.Context, fn func(store.Tx) error) error
}

// Library implements store.Library.
type Library struct {
	db         Transactions
	background *Background
	upkeep     upkeep
}

// NewLibrary gives the library of a store.
func NewLibrary(db Transactions, background *Background) *Library {
	return &Library{db: db, background: background, upkeep: upkeep{waiting: map[int64]*round{}, turn: make(chan struct{}, 1)}}
}

func (l *Library) read(ctx context.Context, fn func(Tx) error) error {
	return l.db.Read(ctx, func(tx store.Tx) error { return fn(tx.(Tx)) })
}

// write runs fn with a room locked, or gives ErrNotFound.
func (l *Library) write(ctx context.Context, room int64, fn func(Tx) error) error {
	return l.db.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.RoomByID(room); err != nil {
			return err
		}
		return fn(tx.(Tx))
	})
}

// PutDocument implements store.Library.
func (l *Library) PutDocument(ctx context.Context, in store.NewDocument) (record.Document, error) {
	doc, err := l.putDocument(ctx, in)
	if errors.Is(err, errAbandoned) { // a server started meanwhile, or the path was deleted
		return l.putDocument(ctx, in)
	}
	return doc, err
}

func (l *Library) putDocument(ctx context.Context, in store.NewDocument) (record.Document, error) {
	w := l.newBulkWrite(ctx, in.Room)
	w.upload = []byte(in.Path)
	defer w.discard()
	doc := in.Document
	doc.Version, doc.Passages, doc.Size = 0, len(in.Cut), len(in.Data)
	numbers, err := w.reserve(numbersOf(doc).High)
	if err != nil {
		return record.Document{}, err
	}
	doc.Version = numbers.Low
	if err := w.addDocument(doc, in); err != nil {
		return record.Document{}, err
	}
	if err := w.addSegments(store.Passages, numbers, textsOf(doc, in.Cut)); err != nil {
		return record.Document{}, err
	}
	var replaced bool
	err = w.commit(func(tx Tx) error {
		if err := in.Allow(tx); err != nil {
			return err
		}
		err := tx.deleteDocument(in.Room, doc.Path)
		if replaced = err == nil; !replaced && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		tx.Changed(in.Room)
		return tx.put(doc, `INSERT INTO documents (id, path, last, doc) VALUES ($1, $2, $3, $4)`,
			KeyOf(in.Room, doc.Version), []byte(doc.Path), doc.Version+int64(doc.Passages))
	})
	if err != nil {
		return record.Document{}, err
	}
	if replaced {
		l.awaitSweep(ctx, in.Room)
	}
	return doc, nil
}

// DeleteDocument implements store.Library.
func (l *Library) DeleteDocument(ctx context.Context, room int64, path string, allow func(store.Tx) error) error {
	err := l.write(ctx, room, func(tx Tx) error {
		if err := allow(tx); err != nil {
			return err
		}
		tx.Erased()
		if err := tx.deleteDocument(room, path); err != nil {
			return err
		}
		// An upload of it that was killed may have left the same text.
		return tx.Exec(`UPDATE garbage SET due = 0 WHERE id >> 32 = $1 AND upload = $2`, room, []byte(path))
	})
	if err == nil {
		l.awaitSweep(ctx, room)
	}
	return err
}

func (l *Library) awaitSweep(ctx context.Context, room int64) {
	l.background.Await(ctx, true, func(ctx context.Context) { _ = l.sweep(ctx, room) }) // sweepRegularly tries again
}

func (w *bulkWrite) addDocument(doc record.Document, in store.NewDocument) error {
	first := KeyOf(w.room, doc.Version)
	for i, chunk := range slices.Collect(slices.Chunk(in.Data, chunkSize)) {
		if err := w.add(len(chunk), `INSERT INTO chunks (id, data) VALUES ($1, $2)`, first+int64(i), chunk); err != nil {
			return err
		}
	}
	for i, p := range in.Cut {
		err := w.add(len(p.At)+len(p.Text), `INSERT INTO passages (id, document, at, text) VALUES ($1, $2, $3, $4)`,
			first+int64(i)+1, first, []byte(p.At), []byte(p.Text))
		if err != nil {
			return err
		}
	}
	return nil
}

func textsOf(doc record.Document, passages []record.Passage) iter.Seq2[search.Text, error] {
	return func(yield func(search.Text, error) bool) {
		for i, p := range passages {
			p.Path, p.Version, p.N = doc.Path, doc.Version, i+1
			if !yield(passageText(p), nil) {
				return
			}
		}
	}
}

// passageText has a passage found by its file's name and its headings too.
func passageText(p record.Passage) search.Text {
	headings, _ := record.SplitPlace(p.At)
	return search.Text{N: p.Name().Number(), Body: words.Paragraphs(strings.TrimSuffix(p.Path, path.Ext(p.Path)), headings, p.Text)}
}
