// Package library keeps a nest's documents, and finds what bears on a request among them and in its
// history: by words and, where there is an embedding model, by meaning.
package library

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/plug"
)

// Library is what all who read a store's documents share.
type Library struct {
	Store  store.Store
	Tables *tables.Keeper
	PDF    plug.PDF
	Log    *slog.Logger
	// Open ends when the flock starts to close.
	Open context.Context
	// Model names the embedding model, or gives "".
	Model func() string
	// Vectors gives a vector for each text, by one call through the flock's door.
	Vectors func(context.Context, EmbedOrder) ([][]float32, error)

	embedding embeddingState
	roomy     atomic.Pointer[roomy]
}

// View is the documents that one person may read and change.
type View struct {
	*access.Viewer

	Library *Library
}

const maxPathBytes = 1024

// MaxDocuments is how many documents a nest may have.
const MaxDocuments = 50_000

// PutDocument adds a file to a nest's documents, or replaces the one that has its name, which is a
// path such as hr/leave.md. Once it returns, the next question finds it. folder names the synced
// folder that it comes from, or is "".
func (v View) PutDocument(ctx context.Context, nest string, file record.Upload, folder string) (record.Document, error) {
	return v.Upload(ctx, nest, file, folder, true)
}

// Upload is PutDocument. Without replace, it refuses a path at which the nest has other bytes.
func (v View) Upload(ctx context.Context, nest string, file record.Upload, folder string, replace bool) (record.Document, error) {
	room, err := access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) (*record.Room, error) {
		return room, v.Library.checkCount(tx, room, file.Name)
	})
	if err != nil {
		return record.Document{}, err
	}
	in, err := v.readDocument(ctx, file, folder)
	if err != nil {
		return record.Document{}, err
	}
	// The same bytes stay the same version, so that what cites them still can.
	old, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) (record.Document, error) { return tx.Document(room.ID, in.Path) })
	if err == nil && old.SHA256 == in.SHA256 {
		return v.setFolder(ctx, nest, old, in.Folder)
	}
	in.Room, in.Allow = room.ID, func(tx store.Tx) error {
		if err := v.stillAllowed(room)(tx); err != nil {
			return err
		}
		if err := v.Library.checkCount(tx, room, in.Path); err != nil { // others may have added some meanwhile
			return err
		}
		if held, err := tx.Document(room.ID, in.Path); err == nil && !replace {
			return refusal.New(refusal.Conflict, "%s has added a document %s already; replace it, or give yours another name", held.AddedBy, held.Path)
		}
		return v.Library.queueEmbedding(tx, room.ID)
	}
	doc, err := v.Store.PutDocument(ctx, in)
	if errors.Is(err, store.ErrNotFound) {
		return record.Document{}, access.ErrNestGone
	}
	return doc, store.Explain(err)
}

// roomy is the nest that was last counted and far from full, and when that was.
type roomy struct {
	room int64
	at   time.Time
}

// checkCount refuses a new path in a nest that is full. Counting reads all of a nest's index, so an import
// would cost its square; a count with more places to spare than can be taken in a moment holds for that moment.
func (b *Library) checkCount(tx store.Tx, room *record.Room, path string) error {
	const moment, spare = 250 * time.Millisecond, 2000
	if last := b.roomy.Load(); last != nil && last.room == room.ID && time.Since(last.at) < moment {
		return nil
	}
	at := time.Now()
	count, err := tx.CountDocuments(room.ID)
	if err == nil && count < MaxDocuments-spare {
		b.roomy.Store(&roomy{room.ID, at})
	}
	if err != nil || count < MaxDocuments {
		return err
	}
	if _, err := tx.Document(room.ID, documentPath(path)); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return refusal.New(refusal.TooLarge, "the nest %s has %d documents, the most that a nest may have; delete some, or add this one to another nest", room.Name, count)
}

// setFolder notes which synced folder a document now comes from.
func (v View) setFolder(ctx context.Context, nest string, doc record.Document, folder string) (record.Document, error) {
	if doc.Folder == folder {
		return doc, nil
	}
	return access.InRoom(ctx, v.Viewer, v.Store.Write, nest, func(tx store.Tx, room *record.Room) (record.Document, error) {
		stored, err := stillStored(tx, room.ID, doc)
		if errors.Is(err, store.ErrNotFound) {
			return doc, nil // it has been replaced or deleted since, and that stands
		} else if err != nil {
			return doc, err
		}
		stored.Folder = folder
		return stored, tx.SaveDocument(room.ID, stored)
	})
}

func (v View) readDocument(ctx context.Context, file record.Upload, folder string) (in store.NewDocument, err error) {
	path := documentPath(file.Name)
	switch limit := v.Limits().MaxDocumentBytes; {
	case !fs.ValidPath(path) || path == "." || words.Blank(path) || strings.ContainsFunc(path, unicode.IsControl):
		return in, refusal.New(refusal.Invalid, "%q is no path for a document; use one such as hr/leave.md, with no empty part, no . or .. and no control character", words.Brief(path))
	case len(path) > maxPathBytes || len(folder) > maxPathBytes:
		return in, refusal.New(refusal.Invalid, "a document's path and its folder may each have %d bytes; shorten them", maxPathBytes)
	case len(file.Data) > limit:
		return in, refusal.New(refusal.TooLarge, "%s has %d bytes, and MaxDocumentBytes is %d; split it, or raise that guardrail", path, len(file.Data), limit)
	}
	in.Document = record.Document{Path: path, SHA256: record.Digest(file.Data), Folder: words.Storable(folder), AddedBy: v.Who, AddedAt: time.Now().UTC().Truncate(time.Microsecond)}
	in.Data = file.Data
	err = v.Library.cut(plug.WithPerson(ctx, v.Who), &in)
	if ctx.Err() != nil {
		return in, ctx.Err()
	}
	if err != nil {
		return in, refusal.New(refusal.BadAttachment, "cannot read %s: %v", path, err)
	}
	return in, nil
}

// cut reads a document's bytes into passages.
func (b *Library) cut(ctx context.Context, in *store.NewDocument) error {
	mediaType, passages, err := extract.Passages(ctx, in.Path, in.Data, b.PDF)
	in.Type, in.Reader, in.Cut = mediaType, extract.Edition, make([]record.Passage, len(passages))
	for i, p := range passages {
		in.Cut[i] = record.Passage{At: words.Storable(p.At), Text: words.Storable(p.Text)}
	}
	return err
}

// documentPath makes one path of the two ways in which file systems write accents.
func documentPath(path string) string { return norm.NFC.String(path) }

// Documents lists a nest's documents by path.
func (v View) Documents(ctx context.Context, nest string) ([]record.Document, error) {
	return access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]record.Document, error) {
		docs, err := tx.Documents(room.ID)
		return append([]record.Document{}, docs...), err
	})
}

// DeleteDocument removes a document. Its text leaves search, traces, later prompts and the store's files.
func (v View) DeleteDocument(ctx context.Context, nest, path string) error {
	room, err := v.RoomNamed(ctx, nest)
	if err != nil {
		return err
	}
	err = v.Store.DeleteDocument(ctx, room.ID, documentPath(path), v.stillAllowed(room))
	if errors.Is(err, store.ErrNotFound) {
		return noDocument(room, path)
	}
	return store.Explain(err)
}

func (v View) stillAllowed(room *record.Room) func(store.Tx) error {
	return func(tx store.Tx) error {
		_, err := v.RoomStill(tx, room.ID)
		return err
	}
}

func noDocument(room *record.Room, path string) error {
	return refusal.New(refusal.NotFound, "the nest %s has no document %q; use a path from its list of documents", room.Name, words.Brief(path))
}

// atDocument runs fn on a document of a nest that the caller may see. If fn finds that version gone,
// it is run on the one that replaced it.
func atDocument[T any](ctx context.Context, v View, nest, path string, fn func(store.Tx, *record.Room, record.Document) (T, error)) (T, error) {
	return access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
		for tried := int64(0); ; {
			doc, err := tx.Document(room.ID, documentPath(path))
			if errors.Is(err, store.ErrNotFound) || doc.Version == tried && err == nil {
				return none, noDocument(room, path)
			}
			if err != nil {
				return none, err
			}
			if result, err := fn(tx, room, doc); !errors.Is(err, store.ErrNotFound) {
				return result, err
			}
			tried = doc.Version
		}
	})
}

// OpenDocument gives a document with a reader of its bytes, which holds one piece of them at a time.
// The reader fails if the document is replaced or deleted before its end.
func (v View) OpenDocument(ctx context.Context, nest, path string) (doc record.Document, data io.Reader, err error) {
	doc, err = atDocument(ctx, v, nest, path, func(_ store.Tx, room *record.Room, doc record.Document) (record.Document, error) {
		data = v.Store.OpenDocument(ctx, room.ID, doc)
		return doc, nil
	})
	return doc, data, err
}
