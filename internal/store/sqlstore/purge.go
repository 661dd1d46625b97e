package sqlstore

import "slices"

// roomTable is a table whose rows go when their room does. Its primary key begins with a Key.
type roomTable struct {
	name, key string
	size      string // about how many bytes a row holds
}

// logTables are all that a hidden room has rows in.
var logTables = []roomTable{
	{"messages", "id", "octet_length(body)"},
	{"files", "message", "octet_length(text) + coalesce(octet_length(data), 0)"},
	{"part_texts", "message", "octet_length(text)"},
	{"turns", "thread", "octet_length(work)"},
	{"calls", "thread", "octet_length(output)"},
}

var roomTables = slices.Concat(logTables, numberedTables,
	[]roomTable{{"documents", "id", "0"}, {"segments", "id", "0"}, {"stale", "id", "0"}, {"garbage", "id", "0"}, {"message_vectors", "id", "octet_length(data)"}})

// rowWeight is what a row weighs in a batch, beside its bytes.
const rowWeight = 1024

// DeleteRoom implements store.Catalog. A nest may be most of the database, so this only puts it out
// of reach, and the store purges it after the commit. A hidden room is small, and goes at once.
func (tx Tx) DeleteRoom(id int64) error {
	if err := tx.Lock(`rooms WHERE id = $1`, id); err != nil {
		return err
	}
	nest, err := Value[bool](tx, `SELECT NOT hidden FROM rooms WHERE id = $1`, id)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM rooms WHERE id = $1`, id); err != nil {
		return err
	}
	low, high := Bounds(id, 0)
	if nest {
		tx.Deleted(id)
		if err := tx.forgetRemembered(low, high); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM marks WHERE 0 - room IN (SELECT id FROM topics WHERE room = $1)`, id); err != nil {
			return err
		}
		for _, table := range []string{"marks", "topics"} {
			if err := tx.Exec(`DELETE FROM `+table+` WHERE room = $1`, id); err != nil {
				return err
			}
		}
		if err := tx.Exec(`INSERT INTO deleted_rooms (id) VALUES ($1)`, id); err != nil {
			return err
		}
		return tx.Exec(`DELETE FROM turns WHERE (thread, n) IN (SELECT thread, n FROM turns WHERE state < 2 AND thread > $1 AND thread < $2)`, low, high)
	}
	for _, table := range logTables {
		if err := table.remove(tx, low, high); err != nil {
			return err
		}
	}
	return tx.Exec(`DELETE FROM prompts WHERE room = $1`, id)
}

// DeletedRooms gives the rooms that are yet to be purged.
func DeletedRooms(db Querier) ([]int64, error) {
	return All(db, func(row Row, id *int64) error { return row.Scan(id) }, `SELECT id FROM deleted_rooms ORDER BY id`)
}

// Purge removes rows of a deleted room that weigh about batch bytes, and reports whether it is done.
func Purge(db Querier, room int64, batch int) (done bool, err error) {
	low, high := Bounds(room, 0)
	for _, table := range roomTables {
		if weight, err := table.removeSome(db, low, high, batch); weight > 0 || err != nil {
			return false, err
		}
	}
	const somePrompts = `SELECT hash FROM prompts WHERE room = $1 LIMIT 16`
	hash, err := Value[[]byte](db, somePrompts, room)
	if err != nil {
		return false, err
	}
	if hash != nil {
		return false, db.Exec(`DELETE FROM prompts WHERE room = $1 AND hash IN (`+somePrompts+`)`, room)
	}
	if err := db.Exec(`DELETE FROM numbers WHERE room = $1`, room); err != nil {
		return false, err
	}
	return true, db.Exec(`DELETE FROM deleted_rooms WHERE id = $1`, room)
}

// removeSome removes the first rows between two keys until they weigh a batch, and gives their weight.
func (t roomTable) removeSome(db Querier, low, high Key, batch int) (weight int, err error) {
	last := low
	err = db.Query(func(row Row) error {
		if weight >= batch {
			return nil
		}
		var size int
		err := row.Scan(&last, &size)
		weight += rowWeight + size
		return err
	}, `SELECT `+t.key+`, `+t.size+` FROM `+t.name+t.between()+` ORDER BY `+t.key+` LIMIT CAST($3 AS BIGINT)`, low, high, max(batch, 0)/rowWeight+1)
	if err != nil || last == low {
		return 0, err
	}
	return weight, t.remove(db, low, last+1)
}

func (t roomTable) remove(db Querier, low, high Key) error {
	return db.Exec(`DELETE FROM `+t.name+t.between(), low, high)
}

func (t roomTable) between() string { return ` WHERE ` + t.key + ` > $1 AND ` + t.key + ` < $2` }
