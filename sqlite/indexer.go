package sqlite

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"crows.example/crows/internal/store/sqlstore"
)

// Messages are indexed in batches, after their commit: indexing each in its own would nearly double
// the cost of a relay. A batch is measured in bytes of text, with a fixed weight for each message.
const (
	batchWeight   = 128 << 10
	messageWeight = 256
)

// indexer keeps the search index within a batch of the log. It has a goroutine only while it works.
type indexer struct {
	readers    *pool
	writer     *writer
	background *sqlstore.Background
	pending    atomic.Int64 // the weight appended since it last set out

	mu   sync.Mutex
	busy bool
}

// note counts newly committed messages, and starts on them once they make a batch.
func (x *indexer) note(weight int) {
	if weight == 0 || x.pending.Add(int64(weight)) < batchWeight {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.busy {
		x.busy = true
		x.background.Go(x.work)
	}
}

// work drops errors: the next search meets them again, and has someone to tell.
func (x *indexer) work(ctx context.Context) {
	for again := true; again; {
		x.pending.Store(0)
		rooms, _ := sqlstore.All(x.readers, func(row sqlstore.Row, id *int64) error { return row.Scan(id) },
			`SELECT id FROM rooms WHERE `+behind+` ORDER BY id`, int64(math.MaxUint32))
		_ = x.index(ctx, rooms)
		x.mu.Lock()
		again = x.pending.Load() >= batchWeight && ctx.Err() == nil
		x.busy = again
		x.mu.Unlock()
	}
}

// behind holds for a room that has a message below seq $1 which the index has yet to read.
const behind = `NOT hidden AND EXISTS (SELECT 1 FROM messages m
	WHERE m.id > (rooms.id << 32) + coalesce((SELECT seq FROM indexed WHERE room = rooms.id), 0)
	AND m.id < (rooms.id << 32) + $1)`

// catchUp indexes those of the rooms whose seqs below before the index does not cover yet.
func (x *indexer) catchUp(ctx context.Context, rooms []int64, before int64) error {
	_, before = sqlstore.Bounds(0, before)
	var lagging []int64
	for _, room := range rooms {
		lags, err := sqlstore.Value[bool](x.readers, `SELECT `+behind+` FROM rooms WHERE id = $2`, before, room)
		if err != nil {
			return err
		}
		if lags {
			lagging = append(lagging, room)
		}
	}
	return x.index(ctx, lagging)
}

// index reads rooms to their ends. Each batch is a Write of its own, so that others get their turn.
func (x *indexer) index(ctx context.Context, rooms []int64) error {
	for len(rooms) > 0 {
		var done int
		err := x.writer.write(ctx, func(t *tx) (err error) {
			done, err = t.indexBatch(rooms)
			return err
		})
		if err != nil {
			return err
		}
		rooms = rooms[done:]
	}
	return nil
}
