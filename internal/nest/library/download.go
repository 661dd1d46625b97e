package library

import (
	"context"
	"io"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// OpenDocument gives a document with a reader of its bytes, which holds one piece of them at a time.
// The reader fails if the document is replaced or deleted before its end.
func (v View) OpenDocument(ctx context.Context, nest, path string) (doc record.Document, data io.Reader, err error) {
	doc, err = atDocument(ctx, v, nest, path, func(_ store.Tx, room *record.Room, doc record.Document) (record.Document, error) {
		data = v.Store.OpenDocument(ctx, room.ID, doc)
		return doc, nil
	})
	return doc, data, err
}
