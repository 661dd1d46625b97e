package sqlstore

import "crows.example/crows/internal/store"

// Schedules implements store.Unattended.
func (tx Tx) Schedules(room int64) ([]store.Schedule, error) {
	return All(tx, ReadDoc[store.Schedule], `SELECT doc FROM schedules WHERE room = $1 ORDER BY name`, room)
}

// Schedule implements store.Unattended.
func (tx Tx) Schedule(room int64, name string) (*store.Schedule, error) {
	return only(All(tx, ReadDoc[store.Schedule], `SELECT doc FROM schedules WHERE room = $1 AND name = $2`, room, nameKey(name)))
}

// PutSchedule implements store.Unattended.
func (tx Tx) PutSchedule(s store.Schedule) error {
	return tx.put(s, `INSERT INTO schedules (room, name, doc) VALUES ($1, $2, $3) ON CONFLICT (room, name) DO UPDATE SET doc = excluded.doc`, s.Room, nameKey(s.Name))
}

// DeleteSchedule implements store.Unattended.
func (tx Tx) DeleteSchedule(room int64, name string) error {
	return tx.Exec(`DELETE FROM schedules WHERE room = $1 AND name = $2`, room, nameKey(name))
}

// Seen implements store.Unattended.
func (tx Tx) Seen(room int64, name string) (map[string]string, error) {
	seen, err := only(All(tx, ReadDoc[map[string]string], `SELECT seen FROM schedules WHERE room = $1 AND name = $2`, room, nameKey(name)))
	if err != nil {
		return nil, err
	}
	return *seen, nil
}

// PutSeen implements store.Unattended.
func (tx Tx) PutSeen(room int64, name string, digests map[string]string) error {
	return tx.put(digests, `UPDATE schedules SET seen = $3 WHERE room = $1 AND name = $2`, room, nameKey(name))
}

// Hooks implements store.Unattended.
func (tx Tx) Hooks(room int64) ([]store.Hook, error) {
	return All(tx, ReadDoc[store.Hook], `SELECT doc FROM hooks WHERE room = $1 ORDER BY name`, room)
}

// Hook implements store.Unattended.
func (tx Tx) Hook(id string) (*store.Hook, error) {
	return only(All(tx, ReadDoc[store.Hook], `SELECT doc FROM hooks WHERE id = $1`, id))
}

// PutHook implements store.Unattended.
func (tx Tx) PutHook(h store.Hook) error {
	return tx.put(h, `INSERT INTO hooks (room, name, id, doc) VALUES ($1, $2, $3, $4)
		ON CONFLICT (room, name) DO UPDATE SET id = excluded.id, doc = excluded.doc`, h.Room, nameKey(h.Name), h.ID)
}

// DeleteHook implements store.Unattended.
func (tx Tx) DeleteHook(id string) error { return tx.Exec(`DELETE FROM hooks WHERE id = $1`, id) }
