package sqlstore

import (
	"context"
	"time"

	"crows.example/crows/internal/store/search"
)

// addGarbage notes that a range's rows are to be swept from a time on.
func (tx Tx) addGarbage(room int64, r search.Range, due int64) error {
	return tx.Exec(`INSERT INTO garbage (id, high, due) VALUES ($1, $2, $3)`, KeyOf(room, r.Low), KeyOf(room, r.High), due)
}

// numberedTables are those whose rows are keyed by a room's numbers.
var numberedTables = []roomTable{
	{"passages", "id", "octet_length(text)"},
	{"chunks", "id", "octet_length(data)"},
	{"blocks", "id", "octet_length(data)"},
	{"passage_vectors", "id", "octet_length(data)"},
}

// nextGarbage gives the keys of a room's first garbage that is due, or 0.
func (tx Tx) nextGarbage(room int64) (first, end Key, err error) {
	low, high := Bounds(room, 0)
	err = tx.Query(func(row Row) error { return row.Scan(&first, &end) },
		`SELECT id, high FROM garbage WHERE id > $1 AND id < $2 AND due < $3 ORDER BY id LIMIT 1`, low, high, time.Now().UnixMicro())
	return first, end, err
}

// sweep removes a room's garbage, in steps, and then has it leave the database's files.
func (l *Library) sweep(ctx context.Context, room int64) error {
	var first Key
	err := l.read(ctx, func(tx Tx) (err error) {
		first, _, err = tx.nextGarbage(room)
		return err
	})
	if err != nil || first == 0 {
		return err
	}
	return InSteps(ctx, func() (done bool, err error) {
		err = l.write(ctx, room, func(tx Tx) (err error) {
			if done, err = tx.sweepSome(room); done {
				tx.Erased()
			}
			return err
		})
		return done, err
	})
}

// sweepSome removes about a step's weight of garbage.
func (tx Tx) sweepSome(room int64) (done bool, err error) {
	for left := stepWeight; ; left -= rowWeight {
		first, end, err := tx.nextGarbage(room)
		if first == 0 || err != nil {
			return true, err
		}
		for _, table := range numberedTables {
			weight, err := table.removeSome(tx, first-1, end, left)
			if err != nil {
				return false, err
			}
			if left -= weight; left <= 0 {
				return false, tx.Exec(`UPDATE garbage SET due = 0 WHERE id = $1`, first) // so that its bulk write cannot go on
			}
		}
		if err := tx.Exec(`DELETE FROM garbage WHERE id = $1`, first); err != nil {
			return false, err
		}
	}
}
