package crows

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

const maxPathBytes = 1024

// PutDocument adds a file to a nest's documents, or replaces the one that has its name, which is a
// path such as hr/leave.md. Once it returns, the next question finds it. folder names the synced
// folder that it comes from, or is "".
func (f *Flock) PutDocument(ctx context.Context, nest string, file Upload, folder string) (Document, error) {
	room, err := f.roomNamed(ctx, nest)
	if err != nil {
		return Document{}, err
	}
	in, err := f.readDocument(ctx, file, folder)
	if err != nil {
		return Document{}, err
	}
	// The same bytes stay the same version, so that what cites them still can.
	old, err := read(ctx, f, func(tx store.Tx) (Document, error) { return tx.Document(room.ID, in.Path) })
	if err == nil && old.SHA256 == in.SHA256 && old.Folder == in.Folder {
		return old, nil
	}
	in.Room, in.Allow = room.ID, func(tx store.Tx) error {
		if err := f.stillAllowed(room)(tx); err != nil {
			return err
		}
		return f.queueEmbedding(tx, room.ID)
	}
	doc, err := f.store.PutDocument(ctx, in)
	if errors.Is(err, store.ErrNotFound) {
		return Document{}, errNestGone
	}
	return doc, explain(err)
}

func (f *Flock) readDocument(ctx context.Context, file Upload, folder string) (in store.NewDocument, err error) {
	path := documentPath(file.Name)
	switch limit := f.Guardrails().MaxDocumentBytes; {
	case !fs.ValidPath(path) || path == "." || words.Blank(path) || strings.ContainsFunc(path, unicode.IsControl):
		return in, refuse(CodeInvalid, "%q is no path for a document; use one such as hr/leave.md, with no empty part, no . or .. and no control character", words.Brief(path))
	case len(path) > maxPathBytes || len(folder) > maxPathBytes:
		return in, refuse(CodeInvalid, "a document's path and its folder may each have %d bytes; shorten them", maxPathBytes)
	case len(file.Data) > limit:
		return in, refuse(CodeTooLarge, "%s has %d bytes, and MaxDocumentBytes is %d; split it, or raise that guardrail", path, len(file.Data), limit)
	}
	mediaType, passages, err := extract.Passages(ctx, path, file.Data, f.plugs.PDF)
	if ctx.Err() != nil {
		return in, ctx.Err()
	}
	if err != nil {
		return in, refuse(CodeBadAttachment, "cannot read %s: %v", path, err)
	}
	sum := sha256.Sum256(file.Data)
	in.Document = Document{Path: path, Type: mediaType, SHA256: hex.EncodeToString(sum[:]), Folder: words.Storable(folder), AddedBy: f.who, AddedAt: time.Now().UTC().Truncate(time.Microsecond)}
	in.Data, in.Cut = file.Data, make([]Passage, len(passages))
	for i, p := range passages {
		in.Cut[i] = Passage{At: words.Storable(p.At), Text: words.Storable(p.Text)}
	}
	return in, nil
}

// documentPath makes one path of the two ways in which file systems write accents.
func documentPath(path string) string { return norm.NFC.String(path) }

// Documents lists a nest's documents by path.
func (f *Flock) Documents(ctx context.Context, nest string) ([]Document, error) {
	return inRoom(ctx, f, read, nest, func(tx store.Tx, room *record.Room) ([]Document, error) {
		docs, err := tx.Documents(room.ID)
		return append([]Document{}, docs...), err
	})
}

// Document gives a document with its bytes.
func (f *Flock) Document(ctx context.Context, nest, path string) (doc Document, data []byte, err error) {
	doc, err = atDocument(ctx, f, nest, path, func(tx store.Tx, room *record.Room, doc Document) (_ Document, err error) {
		data, err = tx.DocumentData(room.ID, doc)
		return doc, err
	})
	return doc, data, err
}

// DeleteDocument removes a document. Its text leaves search, traces, later prompts and the store's files.
func (f *Flock) DeleteDocument(ctx context.Context, nest, path string) error {
	room, err := f.roomNamed(ctx, nest)
	if err != nil {
		return err
	}
	err = f.store.DeleteDocument(ctx, room.ID, documentPath(path), f.stillAllowed(room))
	if errors.Is(err, store.ErrNotFound) {
		return noDocument(room, path)
	}
	return explain(err)
}

func (f *Flock) roomNamed(ctx context.Context, nest string) (*record.Room, error) {
	return read(ctx, f, func(tx store.Tx) (*record.Room, error) { return f.room(tx, nest) })
}

func (f *Flock) stillAllowed(room *record.Room) func(store.Tx) error {
	return func(tx store.Tx) error {
		_, err := f.roomStill(tx, room.ID)
		return err
	}
}

func noDocument(room *record.Room, path string) error {
	return refuse(CodeNotFound, "the nest %s has no document %q; use a path from its list of documents", room.Name, words.Brief(path))
}

// atDocument runs fn on a document of a nest that the caller may see. If fn finds that version gone,
// it is run on the one that replaced it.
func atDocument[T any](ctx context.Context, f *Flock, nest, path string, fn func(store.Tx, *record.Room, Document) (T, error)) (T, error) {
	return inRoom(ctx, f, read, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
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
