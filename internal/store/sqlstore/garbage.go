package sqlstore

import (
	"context"
	"time"

	"crows.example/crows/internal/store/search"
	"crows.example/crows/internal/turn/wait"
)

// garbage is a range of a room's numbers whose rows nothing refers to.
type garbage struct {
	search.Range

	due     int64  // when it may be swept: 0, or the end of a bulk write's lease
	private bool   // it may hold text that was erased or deleted, which must leave the database's files
	upload  []byte // the path of the document that a bulk write is storing there
}

func (tx Tx) addGarbage(room int64, g garbage) error {
	return tx.Exec(`INSERT INTO garbage (id, high, due, private, upload) VALUES ($1, $2, $3, $4, $5)`,
		KeyOf(room, g.Low), KeyOf(room, g.High), g.due, g.private, g.upload)
}

// EndLeases gives up every bulk write. Call it when no other process can be running the store's turns,
// since an unfinished one was then left by a crash. If one is in fact still running, it starts again.
func EndLeases(db Querier) error { return db.Exec(`UPDATE garbage SET due = 0 WHERE due > 0`) }

// numberedTables hold documents and the index. A bulk write reserves the numbers that key their rows.
var numberedTables = []roomTable{
	{"passages", "id", "octet_length(text)"},
	{"chunks", "id", "octet_length(data)"},
	{"blocks", "id", "octet_length(data)"},
	{"passage_vectors", "id", "octet_length(data)"},
}

// nextGarbage gives the keys of a room's first garbage that is due, or 0.
func (tx Tx) nextGarbage(room int64) (first, end Key, private bool, err error) {
	low, high := Bounds(room, 0)
	err = tx.Query(func(row Row) error { return row.Scan(&first, &end, &private) },
		`SELECT id, high, private FROM garbage WHERE id > $1 AND id < $2 AND due < $3 ORDER BY id LIMIT 1`, low, high, time.Now().UnixMicro())
	return first, end, private, err
}

// sweepRegularly removes the garbage that no change in its room has led to: that of a process which
// was killed, or of a sweep that failed.
func (l *Library) sweepRegularly(ctx context.Context) {
	for more := true; more; more = wait.For(ctx, time.Minute) == nil {
		for _, room := range l.rooms(ctx, `SELECT DISTINCT id >> 32 FROM garbage WHERE due < $1`, time.Now().UnixMicro()) {
			_ = l.sweep(ctx, room) // the next round tries again
		}
	}
}

// sweep removes a room's garbage, in steps.
func (l *Library) sweep(ctx context.Context, room int64) error {
	var first Key
	err := l.read(ctx, func(tx Tx) (err error) {
		first, _, _, err = tx.nextGarbage(room)
		return err
	})
	if err != nil || first == 0 {
		return err
	}
	return wait.InSteps(ctx, func() (done bool, err error) {
		err = l.write(ctx, room, func(tx Tx) (err error) {
			done, err = tx.sweepSome(room)
			return err
		})
		return done, err
	})
}

// sweepSome removes about a step's weight of garbage.
func (tx Tx) sweepSome(room int64) (done bool, err error) {
	for left := stepWeight; ; left -= rowWeight {
		first, end, private, err := tx.nextGarbage(room)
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
		if private {
			tx.Erased()
		}
		if err := tx.Exec(`DELETE FROM garbage WHERE id = $1`, first); err != nil {
			return false, err
		}
	}
}
