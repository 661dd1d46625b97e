package sqlstore

import "crows.example/crows/internal/store"

// AddSession implements store.Readers.
func (tx Tx) AddSession(session store.Session, keep int) error {

	person := nameKey(session.Person)
	err := tx.put(session, `INSERT INTO sessions (hash, person, expires_at, doc) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		session.Hash, person, session.ExpiresAt.UnixMicro())
	if err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM sessions WHERE person = $1 AND hash NOT IN (
		SELECT hash FROM sessions WHERE person = $1 ORDER BY expires_at DESC LIMIT $2)`, person, keep)
}

// Session implements store.Readers.
func (tx Tx) Session(hash string) (*store.Session, error) {
	return only(All(tx, ReadDoc[store.Session], `SELECT doc FROM sessions WHERE hash = $1`, hash))
}

// DeleteSession implements store.Readers.
func (tx Tx) DeleteSession(hash string) error {
	return tx.Exec(`DELETE FROM sessions WHERE hash = $1`, hash)
}

// Marks implements store.Readers.
func (tx Tx) Marks(person string) (map[int64]int64, error) {
	marks := map[int64]int64{}
	err := tx.Query(func(row Row) error {
		var room, seq int64
		err := row.Scan(&room, &seq)
		marks[room] = seq
		return err
	}, `SELECT room, seq FROM marks WHERE person = $1`, nameKey(person))
	return marks, err
}

// AdvanceMark implements store.Readers.
func (tx Tx) AdvanceMark(person string, log, seq int64) error {
	return tx.Exec(`INSERT INTO marks (person, room, seq) VALUES ($1, $2, $3)
		ON CONFLICT (person, room) DO UPDATE SET seq = excluded.seq WHERE marks.seq < excluded.seq`, nameKey(person), log, seq)
}

// Newer implements store.Readers.
func (tx Tx) Newer(log, after int64, most int) (count int, last int64, err error) {
	_, high := Bounds(log, 0)
	err = tx.Query(func(row Row) error { return row.Scan(&count, &last) }, `SELECT count(*), coalesce(max(id), 0) FROM (
		SELECT id FROM messages WHERE `+place+` > $1 AND `+place+` < $2 ORDER BY `+place+` DESC LIMIT CAST($3 AS BIGINT)) newer`, KeyOf(log, after), high, most)
	_, last = Split(last)
	return count, last, err
}
