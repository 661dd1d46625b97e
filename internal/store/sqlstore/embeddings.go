package sqlstore

import (
	"hash/fnv"
	"slices"

	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// How far embedding has come, and with which model, is kept in each document's row. For messages it
// is kept in the room's row of the table numbers.

var vectorTables = [...]string{store.Messages: "message_vectors", store.Passages: "passage_vectors"}

func modelID(model string) int64 {
	h := fnv.New64a()
	h.Write([]byte(model))
	return int64(h.Sum64()>>1) | 1 // 0 is no model
}

// Unembedded implements store.Embeddings.
func (tx Tx) Unembedded(room int64, corpus store.Corpus, model string, limit int) (store.Batch, error) {
	b := store.Batch{Room: room, Corpus: corpus, Model: model, Reached: map[int64]int64{}}
	fill := tx.unembeddedMessages
	if corpus == store.Passages {
		fill = tx.unembeddedPassages
	}
	err := fill(&b, limit)
	return b, err
}

func (tx Tx) unembeddedMessages(b *store.Batch, limit int) error {
	reached, err := Value[int64](tx, `SELECT embedded FROM numbers WHERE room = $1 AND model = $2`, b.Room, modelID(b.Model))
	if err != nil {
		return err
	}
	texts, err := All(tx, readMessageText, selectMessages+`id > $1 AND id < $2 AND CAST(history AS INTEGER) = 1 ORDER BY id LIMIT CAST($3 AS BIGINT)`,
		KeyOf(b.Room, reached), KeyOf(b.Room, maxSeq), limit)
	if len(texts) > 0 {
		b.Reached[0] = texts[len(texts)-1].N
	}
	b.Texts = slices.DeleteFunc(texts, func(text search.Text) bool { return words.Blank(text.Body) })
	return err
}

func (tx Tx) unembeddedPassages(b *store.Batch, limit int) error {
	low, high := Bounds(b.Room, 0)
	left, err := All(tx, func(row Row, r *[3]int64) error { return row.Scan(&r[0], &r[1], &r[2]) },
		`SELECT id - $1, CASE WHEN model = $3 THEN embedded ELSE id - $1 END, last FROM documents
		WHERE id > $1 AND id < $2 AND (model <> $3 OR embedded < last) ORDER BY id LIMIT CAST($4 AS BIGINT)`, low, high, modelID(b.Model), limit)
	if err != nil {
		return err
	}
	for _, doc := range left {
		version, reached, last := doc[0], doc[1], doc[2]
		b.Reached[version] = min(last, reached+int64(limit-len(b.Texts)))
		passages, err := tx.passagesIn(b.Room, search.Range{Low: reached + 1, High: b.Reached[version] + 1}, limit)
		if err != nil {
			return err
		}
		for _, p := range passages {
			b.Texts = append(b.Texts, passageText(p))
		}
		if len(b.Texts) == limit {
			break
		}
	}
	return nil
}

// SaveEmbeddings implements store.Embeddings.
func (tx Tx) SaveEmbeddings(b store.Batch, vectors [][]byte) error {
	numbers, model := make([]int64, len(b.Texts)), modelID(b.Model)
	for i, text := range b.Texts {
		numbers[i] = text.N
	}
	present, err := (&roomIndex{tx: tx, room: b.Room, corpus: b.Corpus}).Texts(numbers)
	if err != nil {
		return err
	}
	var rows []statement
	for i, text := range b.Texts {
		if slices.Contains(present, text) {
			rows = append(rows, statement{`INSERT INTO ` + vectorTables[b.Corpus] + ` (id, model, scope, data) VALUES ($1, $2, $3, $4)
				ON CONFLICT (id) DO UPDATE SET model = excluded.model, data = excluded.data`, []any{KeyOf(b.Room, text.N), model, text.Scope, vectors[i]}})
		}
	}
	for version, reached := range b.Reached {
		if b.Corpus == store.Passages {
			rows = append(rows, statement{`UPDATE documents SET model = $2, embedded = $3 WHERE id = $1`, []any{KeyOf(b.Room, version), model, reached}})
		} else {
			rows = append(rows, statement{`INSERT INTO numbers (room, last, model, embedded) VALUES ($1, 0, $2, $3)
				ON CONFLICT (room) DO UPDATE SET model = excluded.model, embedded = excluded.embedded`, []any{b.Room, model, reached}})
		}
	}
	return tx.run(rows)
}

// Embedded implements store.Embeddings.
func (tx Tx) Embedded(room int64, corpus store.Corpus, model string) (bool, error) {
	if corpus == store.Messages {
		return Value[bool](tx, `SELECT TRUE FROM numbers WHERE room = $1 AND model = $2`, room, modelID(model))
	}
	low, high := Bounds(room, 0)
	return Value[bool](tx, `SELECT TRUE FROM documents WHERE id > $1 AND id < $2 AND model = $3 LIMIT 1`, low, high, modelID(model))
}

// Nearest implements store.Embeddings.
func (tx Tx) Nearest(room int64, corpus store.Corpus, model string, vector []byte, q search.Query) ([]search.Match, error) {
	nearest := search.NewNearest(vector, q.Limit)
	var (
		key, scope int64
		data       []byte
	)
	err := tx.Query(func(row Row) error {
		err := row.Scan(&key, &scope, &data)
		if n := key & maxSeq; err == nil && q.Takes(n, scope) {
			nearest.Add(n, data)
		}
		return err
	}, `SELECT id, scope, data FROM `+vectorTables[corpus]+` WHERE id > $1 AND id < $2 AND model = $3`, KeyOf(room, 0), KeyOf(room, q.End()), modelID(model))
	return nearest.Matches(), err
}
