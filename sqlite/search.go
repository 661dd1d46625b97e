package sqlite

import (
	"context"
	"math"
	"strings"
	"sync"
	"sync/atomic"

	"crows.example/crows/internal/sqlstore"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

// Messages are indexed in batches, after their commit: indexing each in its own would nearly double
// the cost of a relay. A batch is measured in bytes of text, with a fixed weight for each message.
const (
	batchWeight   = 128 << 10
	messageWeight = 256
	// deleteCost is about how many messages can be indexed in the time that it takes to wipe one.
	deleteCost = 20
)

func (s *db) Search(ctx context.Context, q store.Query) ([]store.Hit, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, room := range q.Rooms {
		if err := s.indexer.catchUp(ctx, room, q.Before); err != nil {
			return nil, err
		}
	}
	phrases := make([]string, len(q.Terms))
	for i, term := range q.Terms {
		phrases[i] = `"` + strings.ReplaceAll(term, `"`, `""`) + `"`
	}
	return sqlstore.Search(s.readers, q, `SELECT id, at FROM search CROSS JOIN messages ON id = search.rowid
		WHERE search MATCH $1 AND search.rowid > $2 AND search.rowid < $3
		ORDER BY search.rowid DESC LIMIT CAST($4 AS BIGINT)`, strings.Join(phrases, " "))
}

// indexer keeps the search index within a batch of the log. It has a goroutine only while it works.
type indexer struct {
	readers *pool
	writer  *writer
	pending atomic.Int64 // the weight appended since it last set out

	mu      sync.Mutex
	busy    bool
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup
}

func newIndexer(readers *pool, writer *writer) *indexer {
	x := &indexer{readers: readers, writer: writer}
	x.ctx, x.cancel = context.WithCancel(context.Background())
	return x
}

// note counts newly committed messages, and starts on them once they make a batch.
func (x *indexer) note(weight int) {
	if weight == 0 || x.pending.Add(int64(weight)) < batchWeight {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.busy && x.ctx.Err() == nil {
		x.busy = true
		x.working.Go(x.work)
	}
}

// work drops errors: the next search meets them again, and has someone to tell.
func (x *indexer) work() {
	for again := true; again; {
		x.pending.Store(0)
		rooms, _ := sqlstore.All(x.readers, func(row sqlstore.Row, id *int64) error { return row.Scan(id) },
			`SELECT id FROM rooms WHERE `+behind, int64(math.MaxUint32))
		for _, room := range rooms {
			_ = x.catchUp(x.ctx, room, 0)
		}
		x.mu.Lock()
		again = x.pending.Load() >= batchWeight && x.ctx.Err() == nil
		x.busy = again
		x.mu.Unlock()
	}
}

// behind holds for a room that has a message below seq $1 which the index has yet to read.
const behind = `NOT hidden AND EXISTS (SELECT 1 FROM messages m
	WHERE m.id > (rooms.id << 32) + coalesce((SELECT seq FROM indexed WHERE room = rooms.id), 0)
	AND m.id < (rooms.id << 32) + $1)`

// catchUp indexes a room as it is now, unless the index covers its seqs below before. Each batch is
// a Write of its own, so that others get their turn.
func (x *indexer) catchUp(ctx context.Context, room, before int64) error {
	_, high := sqlstore.Bounds(room, before)
	_, before = sqlstore.Split(high)
	more, err := sqlstore.Value[bool](x.readers, `SELECT `+behind+` FROM rooms WHERE id = $2`, before, room)
	for more && err == nil {
		err = x.writer.write(ctx, func(t *tx) (err error) {
			more, err = t.indexBatch(room)
			return err
		})
	}
	return err
}

func (x *indexer) close() {
	x.mu.Lock()
	x.cancel()
	x.mu.Unlock()
	x.working.Wait()
}

// indexed gives the key of the last message of a room that the index has read.
func (t *tx) indexed(room int64) (sqlstore.Key, error) {
	seq, err := sqlstore.Value[int64](t, `SELECT seq FROM indexed WHERE room = $1`, room)
	return sqlstore.KeyOf(room, seq), err
}

// indexBatch indexes a room's next messages, and reports whether they made a whole batch.
func (t *tx) indexBatch(room int64) (whole bool, err error) {
	last, err := t.indexed(room)
	if err != nil {
		return false, err
	}
	weight := 0
	_, high := sqlstore.Bounds(room, 0)
	for text, err := range sqlstore.Texts(t, last, high) {
		if err != nil {
			return false, err
		}
		if err := t.addTerms(text.Key, text.Body); err != nil {
			return false, err
		}
		last = text.Key
		if weight += messageWeight + len(text.Body); weight >= batchWeight {
			break
		}
	}
	if weight == 0 {
		return false, nil
	}
	_, seq := sqlstore.Split(last)
	return weight >= batchWeight, t.Exec(`INSERT OR REPLACE INTO indexed (room, seq) VALUES ($1, $2)`, room, seq)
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
