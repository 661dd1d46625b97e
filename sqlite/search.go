package sqlite

import (
	"context"
	"strings"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/words"
)

const (
	// wipeCost is about how many messages can be marked as deleted in the index, and merged away, in
	// the time that it takes to wipe one.
	wipeCost = 20
	// unindexBatch is the weight of the messages that one step marks, and mergeBatch the pages that
	// one step merges.
	unindexBatch = 32 << 10
	mergeBatch   = 16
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

// unindexSome takes the last messages that the index has read of a deleted room out of it. Those of
// a room that is a good part of the index are only marked, which leaves their terms to mergeSome.
func (t *tx) unindexSome(room int64) (done bool, err error) {
	last, err := t.indexed(room)
	if err != nil {
		return false, err
	}
	low, _ := sqlstore.Bounds(room, 0)
	if last == low {
		return true, t.Exec(`DELETE FROM indexed WHERE room = $1`, room)
	}
	mark, err := sqlstore.Value[bool](t, `SELECT next_merge <> 0 OR $1 > (SELECT sum(seq) FROM indexed) FROM scrub`, (last-low)*wipeCost)
	if err != nil {
		return false, err
	}
	remove, batch := t.wipeTerms, unindexBatch/wipeCost
	if mark {
		remove, batch = t.markTerms, unindexBatch
	}
	kept := last
	for ; kept > low && batch > 0; kept-- {
		size, err := sqlstore.Value[int](t, `SELECT octet_length(body) FROM messages WHERE id = $1`, kept)
		if err != nil {
			return false, err
		}
		batch -= messageWeight + size
	}
	if err := remove(kept, last+1); err != nil {
		return false, err
	}
	return false, t.Exec(`UPDATE indexed SET seq = $2 WHERE room = $1`, room, kept-low)
}

// markTerms is wipeTerms, but only marks the messages as deleted.
func (t *tx) markTerms(low, high sqlstore.Key) error {
	const secureDelete = `INSERT INTO search (search, rank) VALUES ('secure-delete', $1)`
	if err := t.Exec(secureDelete, 0); err != nil {
		return err
	}
	if err := t.wipeTerms(low, high); err != nil {
		return err
	}
	if err := t.Exec(secureDelete, 1); err != nil {
		return err
	}
	return t.Exec(`UPDATE scrub SET next_merge = $1`, -mergeBatch)
}

// mergeSome takes a step in rewriting the index without what is marked as deleted. A negative merge
// starts on the whole index, and positive ones go on with it until one changes less than two rows:
// https://sqlite.org/fts5.html#the_merge_command.
func (t *tx) mergeSome() (done bool, err error) {
	var pages, before int64
	err = t.Query(func(row sqlstore.Row) error { return row.Scan(&pages, &before) }, `SELECT next_merge, total_changes() FROM scrub`)
	if err != nil || pages == 0 {
		return true, err
	}
	if err := t.Exec(`INSERT INTO search (search, rank) VALUES ('merge', $1)`, pages); err != nil {
		return false, err
	}
	return false, t.Exec(`UPDATE scrub SET next_merge = iif(total_changes() - $1 < 2, 0, $2)`, before, mergeBatch)
}
