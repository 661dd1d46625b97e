package sqlstore

import (
	"encoding/json"
	"math/rand/v2"

	"crows.example/crows/internal/store"
)

// QueueJob implements store.Jobs.
func (tx Tx) QueueJob(job store.Job) error {

	job.Version = rand.Int64N(1 << 62) // a count would start again after a job has ended
	err := tx.put(job, `INSERT INTO jobs (kind, name, version, room, doc) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (kind, name) DO UPDATE SET version = excluded.version, room = excluded.room, doc = excluded.doc`,
		job.Kind, job.Name, job.Version, job.Room)
	if err != nil {
		return err
	}
	return tx.Queued(job)
}

// RequeueJob implements store.Jobs.
func (tx Tx) RequeueJob(job store.Job) error {
	if err := tx.Lock(`jobs WHERE kind = $1 AND name = $2`, job.Kind, job.Name); err != nil {
		return err
	}
	same, err := Value[bool](tx, `SELECT version = $3 FROM jobs WHERE kind = $1 AND name = $2`, job.Kind, job.Name, job.Version)
	if err != nil || !same {
		return err
	}
	return tx.QueueJob(job)
}

// EndJob implements store.Jobs.
func (tx Tx) EndJob(job store.Job) error {
	return tx.Exec(`DELETE FROM jobs WHERE kind = $1 AND name = $2 AND version = $3`, job.Kind, job.Name, job.Version)
}

// DropJob implements store.Jobs.
func (tx Tx) DropJob(key store.JobKey) error {
	return tx.Exec(`DELETE FROM jobs WHERE kind = $1 AND name = $2`, key.Kind, key.Name)
}

// Job implements store.Jobs.
func (tx Tx) Job(key store.JobKey) (*store.Job, error) {
	return only(All(tx, ReadJob, `SELECT version, doc FROM jobs WHERE kind = $1 AND name = $2`, key.Kind, key.Name))
}

// Jobs implements store.Jobs.
func (tx Tx) Jobs(kind string) ([]store.Job, error) {
	return All(tx, ReadJob, `SELECT version, doc FROM jobs WHERE kind = $1 ORDER BY name`, kind)
}

// ReadJob reads the columns version and doc.
func ReadJob(row Row, job *store.Job) error {
	var doc []byte
	if err := row.Scan(&job.Version, &doc); err != nil {
		return err
	}
	return json.Unmarshal(doc, job)
}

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
