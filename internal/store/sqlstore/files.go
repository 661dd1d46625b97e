package sqlstore

import (
	"context"
	"encoding/json"
	"io"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// A file's column "text" is what a model gets: its Text, or an image's Picture.

// fileDoc points at what the column "doc" has of a file.
type fileDoc struct {
	*record.Attachment

	Origin *record.Origin `json:"origin,omitempty"`
}

func (tx Tx) addFiles(message Key, files []record.File) error {
	for n, file := range files {
		doc, err := encode(fileDoc{&file.Attachment, &file.Origin})
		if err != nil {
			return err
		}
		reading := append([]byte(file.Text), file.Picture...)
		err = tx.Exec(`INSERT INTO files (message, n, doc, text, data) VALUES ($1, $2, $3, $4, $5)`, message, n, doc, reading, file.Data)
		if err != nil {
			return err
		}
	}
	return nil
}

func readFile(row Row, file *record.File) error {
	var doc, reading []byte
	if err := row.Scan(&doc, &reading, &file.Data); err != nil {
		return err
	}
	err := json.Unmarshal(doc, &fileDoc{&file.Attachment, &file.Origin})
	if file.IsImage() && len(reading) > 0 {
		file.Picture = reading
	} else {
		file.Text = string(reading)
	}
	return err
}

// File implements store.Log.
func (tx Tx) File(room *record.Room, seq int64, n int) (record.File, error) {
	file, err := only(All(tx, readFile, `SELECT doc, text, data FROM files WHERE message = $1 AND n = $2`, KeyOf(room.ID, seq), n))
	if err != nil {
		return record.File{}, err
	}
	return *file, nil
}

// PutPartTexts implements store.Log.
func (tx Tx) PutPartTexts(room *record.Room, seq int64, parts []record.Part) error {
	message := KeyOf(room.ID, seq)
	for i, part := range parts {
		if part.Text == "" {
			continue
		}
		var document Key
		if part.Version != 0 {
			document = KeyOf(room.Library(), part.Version)
		}
		err := tx.Exec(`INSERT INTO part_texts (message, place, document, text) SELECT $1, $2, CAST($3 AS BIGINT), $4
			WHERE $3 = 0 OR EXISTS (SELECT 1 FROM documents WHERE id = $3)
			ON CONFLICT (message, place) DO UPDATE SET document = excluded.document, text = excluded.text`, message, i+1, document, []byte(part.Text))
		if err != nil {
			return err
		}
	}
	return nil
}

// PartText implements store.Log.
func (tx Tx) PartText(room *record.Room, seq int64, place int) (string, error) {
	text, err := Value[[]byte](tx, `SELECT text FROM part_texts WHERE message = $1 AND place = $2`, KeyOf(room.ID, seq), place)
	if err == nil && text == nil {
		err = store.ErrNotFound
	}
	return string(text), err
}

// Readings implements store.Log.
func (tx Tx) Readings(room *record.Room, seq int64) ([]record.File, error) {
	return All(tx, readFile, `SELECT doc, text, CASE WHEN length(text) = 0 THEN data END FROM files WHERE message = $1 ORDER BY n`, KeyOf(room.ID, seq))
}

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
