package sqlite

import (
	"context"
	"strings"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/words"
)

// deleteCost is about how many messages can be indexed in the time that it takes to wipe one.
const deleteCost = 20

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
		WHERE search MATCH $1 AND search.rowid > $2 AND search.rowid < $3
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
	last, err := t.indexed(room)
	if err != nil {
		return 0, err
	}
	_, high := sqlstore.Bounds(room, 0)
	for text, err := range sqlstore.Texts(t, last, high) {
		if err != nil {
			return 0, err
		}
		if err := t.addTerms(text.Key, text.Body); err != nil {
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
	return weight, t.Exec(`INSERT OR REPLACE INTO indexed (room, seq) VALUES ($1, $2)`, room, seq)
}

func terms(body string) string { return strings.Join(words.Index(body), " ") }

func (t *tx) addTerms(key sqlstore.Key, body string) error {
	return t.Exec(`INSERT INTO search (rowid, terms) VALUES ($1, $2)`, key, terms(body))
}

// wipeTerms takes the messages between two keys out of the index, which must have read them.
func (t *tx) wipeTerms(low, high sqlstore.Key) error {
	for text, err := range sqlstore.Texts(t, low, high) {
		if err != nil {
			return err
		}
		if err := t.Exec(`INSERT INTO search (search, rowid, terms) VALUES ('delete', $1, $2)`, text.Key, terms(text.Body)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) Index(_ sqlstore.Key, body string) error {
	t.unindexed += messageWeight + len(body)
	return nil
}

func (t *tx) Reindex(key sqlstore.Key, body string) error {
	t.erased = true
	room, _ := sqlstore.Split(key)
	if last, err := t.indexed(room); err != nil || key > last {
		return err
	}
	if err := t.wipeTerms(key-1, key+1); err != nil {
		return err
	}
	return t.addTerms(key, body)
}

func (t *tx) Unindex(room int64) error {
	if seen, err := sqlstore.Value[bool](t, `SELECT NOT hidden FROM rooms WHERE id = $1`, room); err != nil || !seen {
		return err
	}
	t.erased = true
	last, err := t.indexed(room)
	if err != nil {
		return err
	}
	others, err := sqlstore.Value[int64](t, `SELECT coalesce(sum(seq), 0) FROM indexed WHERE room <> $1`, room)
	if err != nil {
		return err
	}
	if _, own := sqlstore.Split(last); own*deleteCost > others {
		// Starting over is quicker, and the indexer does it without holding up this Write.
		t.unindexed += batchWeight
		if err := t.Exec(`INSERT INTO search (search) VALUES ('delete-all')`); err != nil {
			return err
		}
		return t.Exec(`DELETE FROM indexed`)
	}
	if err := t.wipeTerms(sqlstore.KeyOf(room, 0), last+1); err != nil {
		return err
	}
	return t.Exec(`DELETE FROM indexed WHERE room = $1`, room)
}
