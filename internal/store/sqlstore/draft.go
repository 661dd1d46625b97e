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
	// draftLease is how long after its last step a draft is taken for the remains of a crash.
	draftLease = 10 * time.Minute
)

var errAbandoned = errors.New("the writing stood still for so long that it was given up")

// draft writes many rows in small Writes, under numbers that nothing refers to until its commit. So
// long they count as litter, which is swept once their lease has run out.
type draft struct {
	*Library

	ctx      context.Context
	room     int64
	reserved []search.Range
	rows     []statement // not written yet
	weight   int
	segments []statement
}

type statement struct {
	query string
	args  []any
}

func (l *Library) newDraft(ctx context.Context, room int64) *draft {
	return &draft{Library: l, ctx: ctx, room: room}
}

func lease() int64 { return time.Now().Add(draftLease).UnixMicro() }

// reserve gives numbers that the room has never used, for passages, chunks or blocks.
func (d *draft) reserve(count int64) (numbers search.Range, err error) {
	err = d.write(d.ctx, d.room, func(tx Tx) error {
		last, err := Value[int64](tx, `SELECT last FROM numbers WHERE room = $1`, d.room)
		if err != nil {
			return err
		}
		numbers = search.Range{Low: last + 1, High: last + 1 + count}
		if numbers.High >= maxSeq {
			return errors.New("the nest has used up its numbers for passages")
		}
		err = tx.Exec(`INSERT INTO numbers (room, last) VALUES ($1, $2) ON CONFLICT (room) DO UPDATE SET last = excluded.last`, d.room, last+count)
		if err != nil {
			return err
		}
		return tx.litter(d.room, numbers, lease())
	})
	if err == nil {
		d.reserved = append(d.reserved, numbers)
	}
	return numbers, err
}

// add writes a row, sooner or later. After each step it rests for as long as that took.
func (d *draft) add(size int, query string, args ...any) error {
	d.rows, d.weight = append(d.rows, statement{query, args}), d.weight+size+rowWeight/4
	if d.weight < stepWeight {
		return nil
	}
	began := time.Now()
	if err := d.write(d.ctx, d.room, d.flush); err != nil {
		return err
	}
	d.rows, d.weight = nil, 0
	return wait.For(d.ctx, time.Since(began))
}

func (d *draft) flush(tx Tx) error {
	for _, r := range d.reserved {
		if err := tx.Demand(errAbandoned, `UPDATE litter SET due = $2 WHERE id = $1 AND due > 0`, KeyOf(d.room, r.Low), lease()); err != nil {
			return err
		}
	}
	return tx.run(d.rows)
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
func (d *draft) addSegments(shelf store.Shelf, whole search.Range, texts iter.Seq2[search.Text, error]) error {
	for built, err := range search.Build(whole, texts) {
		if err != nil {
			return err
		}
		if built.Blocks, err = d.reserve(max(built.Blocks.High, 1)); err != nil {
			return err
		}
		first := KeyOf(d.room, built.Blocks.Low)
		for i, block := range built.Data {
			if err := d.add(len(block), `INSERT INTO blocks (id, data) VALUES ($1, $2)`, first+int64(i), block); err != nil {
				return err
			}
		}
		doc, err := encode(built.Segment)
		if err != nil {
			return err
		}
		d.segments = append(d.segments, statement{`INSERT INTO segments (id, shelf, doc) VALUES ($1, $2, $3)`, []any{first, int(shelf), doc}})
	}
	return nil
}

// commit runs fn, and in the same Write puts all that was added in place.
func (d *draft) commit(fn func(Tx) error) error {
	err := d.write(d.ctx, d.room, func(tx Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		if err := d.flush(tx); err != nil {
			return err
		}
		for _, r := range d.reserved {
			if err := tx.Exec(`DELETE FROM litter WHERE id = $1`, KeyOf(d.room, r.Low)); err != nil {
				return err
			}
		}
		return tx.run(d.segments)
	})
	if err == nil {
		d.reserved = nil
	}
	return err
}

// discard has what was not committed swept now. If it fails, the lease sees to that.
func (d *draft) discard() {
	if len(d.reserved) == 0 {
		return
	}
	d.background.Go(func(ctx context.Context) {
		_ = d.write(ctx, d.room, func(tx Tx) error {
			tx.Changed(d.room)
			for _, r := range d.reserved {
				if err := tx.Exec(`UPDATE litter SET due = 0 WHERE id = $1`, KeyOf(d.room, r.Low)); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
