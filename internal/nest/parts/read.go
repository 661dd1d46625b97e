package parts

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Reader reads the parts of a room's messages, within one transaction.
type Reader struct {
	ctx  context.Context
	tx   store.Tx
	room *record.Room
	rows map[record.TableFile][]row // as far as each has been read
}

// NewReader gives a reader that has read nothing yet.
func NewReader(ctx context.Context, tx store.Tx, room *record.Room) Reader {
	return Reader{ctx, tx, room, map[record.TableFile][]row{}}
}

// Passages gives those of some parts that still exist, each as one passage. A part is looked for in the
// thread at hand, which may be empty, and then in the log.
func (r Reader) Passages(t record.Thread, names []record.PassageName) (found []record.Passage, _ error) {
	for _, name := range names {
		seq := -name.Version
		if len(t.Entries) == 0 || t.Root().Seq != seq {
			entries, err := r.tx.Entries(r.room, seq)
			if err != nil || len(entries) == 0 {
				return found, err
			}
			t = record.Thread{Entries: entries}
		}
		part, exists := t.Part(name.N)
		if !exists && t.Rest != nil { // it was read without the other items' parts
			more, err := r.Passages(record.Thread{}, []record.PassageName{name})
			if found = append(found, more...); err != nil {
				return nil, err
			}
		}
		if !exists {
			continue
		}
		switch text, err := r.text(seq, name.N, part); {
		case err == nil:
			found = append(found, record.Passage{Path: part.Name, At: part.At, Text: text, Version: name.Version, N: name.N})
		case !errors.Is(err, store.ErrNotFound):
			return nil, err
		}
	}
	return found, nil
}

func (r Reader) text(seq int64, place int, part record.Part) (string, error) {
	if part.Row == 0 {
		return r.tx.PartText(r.room, seq, place)
	}
	found, err := r.row(seq, part)
	return found.text(), err
}

// row gives a part's row, or store.ErrNotFound. A turn needs one row, so a file is first read only that far. A join needs
// them all, so it is read whole the second time.
func (r Reader) row(seq int64, part record.Part) (row, error) {
	key := record.TableFile{Version: part.Version, Seq: seq, N: part.File}
	rows, again := r.rows[key]
	if len(rows) < part.Row {
		most := part.Row
		if again {
			most = maxParts
		}
		data, err := r.data(seq, part)
		if err == nil {
			rows, err = readRows(r.ctx, part.Name, data, most)
		}
		if r.rows[key] = rows; err != nil {
			return row{}, err
		}
	}
	if len(rows) < part.Row {
		return row{}, store.ErrNotFound
	}
	return rows[part.Row-1], nil
}

func (r Reader) data(seq int64, part record.Part) ([]byte, error) {
	if part.Version == 0 {
		file, err := r.tx.File(r.room, seq, part.File)
		return file.Data, err
	}
	doc, err := r.tx.Document(r.room.Library(), part.Name)
	if err != nil {
		return nil, err
	}
	if doc.Version != part.Version {
		return nil, store.ErrNotFound
	}
	return r.tx.DocumentData(r.room.Library(), doc)
}
