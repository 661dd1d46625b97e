package sqlite

import (
	"context"
	"strings"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/words"
)

func (s *db) Search(ctx context.Context, q store.Query) ([]store.Hit, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := s.indexer.catchUp(ctx, q.Rooms, q.Before); err != nil {
		return nil, err
	}
	phrases := make([]string, len(q.Terms))
	for i, term := range q.Terms {
		phrases[i] = `"` + strings.ReplaceAll(term, `"`, `""`) + `"`
	}
	hits := `SELECT id, at FROM search CROSS JOIN messages ON id = search.rowid`
	if len(q.Rooms) == 1 { // times only order one room's hits among another's, and each is a page to read
		hits = `SELECT rowid, 0 FROM search`
	}
	return sqlstore.Search(s.readers, q, hits+`
		WHERE search MATCH $1 AND search.rowid > $2 AND search.rowid < $3 AND search.rowid NOT IN (SELECT message FROM stale_terms)
		ORDER BY search.rowid DESC LIMIT CAST($4 AS BIGINT)`, strings.Join(phrases, " "))
}

// indexed gives the key of the last message of a room that the index has read.
func (t *tx) indexed(room int64) (sqlstore.Key, error) {
	seq, err := sqlstore.Value[int64](t, `SELECT seq FROM indexed WHERE room = $1`, room)
	return sqlstore.KeyOf(room, seq), err
}

// indexBatch indexes the rooms' next messages, and gives how many of the rooms it read to the end.
func (t *tx) indexBatch(rooms []int64) (done int, err error) {
	for left := batchWeight; done < len(rooms); done++ {
		weight, err := t.indexRoom(rooms[done], left)
		if left -= weight; err != nil || left <= 0 {
			return done, err
		}
	}
	return done, nil
}

// indexRoom indexes a room's next messages until their weight reaches a limit, and gives that weight.
func (t *tx) indexRoom(room int64, limit int) (weight int, err error) {
	if there, err := sqlstore.Value[bool](t, `SELECT TRUE FROM rooms WHERE id = $1`, room); !there {
		return 0, err
	}
	last, err := t.indexed(room)
	if err != nil {
		return 0, err
	}
	_, high := sqlstore.Bounds(room, 0)
	for text, err := range sqlstore.Texts(t, last, high) {
		if err != nil {
			return 0, err
		}
		if err := t.addTerms(text.Key, words.Index(text.Body)); err != nil {
			return 0, err
		}
		last = text.Key
		if weight += messageWeight + len(text.Body); weight >= limit {
			break
		}
	}
	if weight == 0 {
		return 0, nil
	}
	_, seq := sqlstore.Split(last)
	return weight, t.setIndexed(room, seq)
}

func (t *tx) setIndexed(room, seq int64) error {
	return t.Exec(`INSERT OR REPLACE INTO indexed (room, seq) VALUES ($1, $2)`, room, seq)
}

func (t *tx) addTerms(key sqlstore.Key, terms []string) error {
	return t.Exec(`INSERT INTO search (rowid, terms) VALUES ($1, $2)`, key, strings.Join(terms, " "))
}

func (t *tx) Index(_ sqlstore.Key, body string) error {
	t.unindexed += messageWeight + len(body)
	return nil
}
