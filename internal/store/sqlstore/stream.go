package sqlstore

import (
	"context"
	"io"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// pieceReader reads stored bytes with one Read of the store for each piece, so a slow consumer holds
// neither a connection nor more than a piece.
type pieceReader struct {
	fetch        func(offset int) ([]byte, error)
	offset, size int
	unread       []byte
}

func (l *Library) newPieceReader(ctx context.Context, size int, piece func(tx Tx, offset int) ([]byte, error)) io.Reader {
	return &pieceReader{size: size, fetch: func(offset int) (data []byte, err error) {
		err = l.read(ctx, func(tx Tx) (err error) {
			data, err = piece(tx, offset)
			return err
		})
		return data, err
	}}
}

func (r *pieceReader) Read(into []byte) (n int, err error) {
	if r.offset >= r.size {
		return 0, io.EOF
	}
	if len(r.unread) == 0 {
		if r.unread, err = r.fetch(r.offset); err != nil {
			return 0, err
		}
		if len(r.unread) == 0 {
			return 0, store.ErrNotFound
		}
	}
	n = copy(into, r.unread)
	r.offset, r.unread = r.offset+n, r.unread[n:]
	return n, nil
}

// OpenDocument implements store.Library.
func (l *Library) OpenDocument(ctx context.Context, room int64, doc record.Document) io.Reader {
	first := KeyOf(room, doc.Version)
	return l.newPieceReader(ctx, doc.Size, func(tx Tx, offset int) ([]byte, error) {
		return Value[[]byte](tx, `SELECT data FROM chunks WHERE id = $1`, first+int64(offset/chunkSize))
	})
}

// OpenAttachment implements store.Library. An attachment is one value, which the database loads whole
// to cut a piece from it, so the pieces of a large one are few.
func (l *Library) OpenAttachment(ctx context.Context, room, seq int64, n, size int) io.Reader {
	const mostPieces = 16
	return l.newPieceReader(ctx, size, func(tx Tx, offset int) ([]byte, error) {
		return Value[[]byte](tx, `SELECT substr(data, $3, $4) FROM files WHERE message = $1 AND n = $2`,
			KeyOf(room, seq), n, offset+1, max(chunkSize, size/mostPieces+1))
	})
}
