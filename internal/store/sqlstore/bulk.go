package sqlstore

import (
	"context"
	"errors"
	"iter"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
	"crows.example/crows/internal/turn/wait"
)

const (
	// stepWeight is about how many bytes one Write adds or removes, and so what others may have to wait for.
	stepWeight = 128 << 10
	// leaseLength is how long after its last step a bulk write is taken for the remains of a crash.
	leaseLength = 10 * time.Minute
)

var errAbandoned = errors.New("the writing was taken for the remains of a crash and given up, so try again")

// bulkWrite adds many rows in small Writes, under numbers that nothing refers to until its commit.
// Until then the rows are listed as garbage, with a lease that each step renews, so they are swept if
// it never commits.
type bulkWrite struct {
	*Library

	ctx      context.Context
	room     int64
	upload   []byte // the path of the document that it stores, if any
	reserved []search.Range
	rows     []statement // not written yet
	weight   int
	segments []statement
}

type statement struct {
	query string
	args  []any
}

func (l *Library) newBulkWrite(ctx context.Context, room int64) *bulkWrite {
	return &bulkWrite{Library: l, ctx: ctx, room: room}
}

func lease() int64 { return time.Now().Add(leaseLength).UnixMicro() }

// reserve gives numbers that the room has never used, for passages, chunks or blocks.
func (w *bulkWrite) reserve(count int64) (numbers search.Range, err error) {
	err = w.write(w.ctx, w.room, func(tx Tx) error {
		last, err := Value[int64](tx, `SELECT last FROM numbers WHERE room = $1`, w.room)
		if err != nil {
			return err
		}
		numbers = search.Range{Low: last + 1, High: last + 1 + count}
		if numbers.High >= maxSeq {
			return errors.New("the nest has used up its numbers for passages")
		}
		err = tx.Exec(`INSERT INTO numbers (room, last) VALUES ($1, $2) ON CONFLICT (room) DO UPDATE SET last = excluded.last`, w.room, last+count)
		if err != nil {
			return err
		}
		return tx.addGarbage(w.room, garbage{Range: numbers, due: lease(), private: true, upload: w.upload})
	})
	if err == nil {
		w.reserved = append(w.reserved, numbers)
	}
	return numbers, err
}

// add queues a row, and writes the queue once it weighs a step. It then rests for as long as that took.
func (w *bulkWrite) add(size int, query string, args ...any) error {
	w.rows, w.weight = append(w.rows, statement{query, args}), w.weight+size+rowWeight/4
	if w.weight < stepWeight {
		return nil
	}
	began := time.Now()
	if err := w.write(w.ctx, w.room, w.flush); err != nil {
		return err
	}
	w.rows, w.weight = nil, 0
	return wait.For(w.ctx, time.Since(began))
}

func (w *bulkWrite) flush(tx Tx) error {
	for _, r := range w.reserved {
		if err := tx.Demand(errAbandoned, `UPDATE garbage SET due = $2 WHERE id = $1 AND due > 0`, KeyOf(w.room, r.Low), lease()); err != nil {
			return err
		}
	}
	return tx.run(w.rows)
}

func (tx Tx) run(statements []statement) error {
	for _, s := range statements {
		if err := tx.Exec(s.query, s.args...); err != nil {
			return err
		}
	}
	return nil
}

// addSegments indexes a range of texts.
func (w *bulkWrite) addSegments(corpus store.Corpus, whole search.Range, texts iter.Seq2[search.Text, error]) error {
	for built, err := range search.Build(whole, texts) {
		if err != nil {
			return err
		}
		if built.Blocks, err = w.reserve(max(built.Blocks.High, 1)); err != nil {
			return err
		}
		first := KeyOf(w.room, built.Blocks.Low)
		for i, block := range built.Data {
			if err := w.add(len(block), `INSERT INTO blocks (id, data) VALUES ($1, $2)`, first+int64(i), block); err != nil {
				return err
			}
		}
		doc, err := encode(built.Segment)
		if err != nil {
			return err
		}
		w.segments = append(w.segments, statement{`INSERT INTO segments (id, corpus, doc) VALUES ($1, $2, $3)`, []any{first, int(corpus), doc}})
	}
	return nil
}

// commit runs fn, and in the same Write puts all that was added in place.
func (w *bulkWrite) commit(fn func(Tx) error) error {
	err := w.write(w.ctx, w.room, func(tx Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		if err := w.flush(tx); err != nil {
			return err
		}
		for _, r := range w.reserved {
			if err := tx.Exec(`DELETE FROM garbage WHERE id = $1`, KeyOf(w.room, r.Low)); err != nil {
				return err
			}
		}
		return tx.run(w.segments)
	})
	if err == nil {
		w.reserved = nil
	}
	return err
}

// discard sweeps away the rows that were never committed. If that fails, they go when their lease ends.
func (w *bulkWrite) discard() {
	if len(w.reserved) == 0 {
		return
	}
	w.background.Await(w.ctx, true, func(ctx context.Context) {
		_ = w.write(ctx, w.room, func(tx Tx) error {
			for _, r := range w.reserved {
				if err := tx.Exec(`UPDATE garbage SET due = 0 WHERE id = $1`, KeyOf(w.room, r.Low)); err != nil {
					return err
				}
			}
			return nil
		})
		_ = w.sweep(ctx, w.room)
	})
}
