package postgres

import (
	"context"
	"math/rand/v2"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// Background work travels as turns do: River carries it to a server, which claims its row and keeps
// it until it is due. River's own schedule would be up to five seconds late, and its rescue minutes.

// backgroundJob is the argument of River's job.
type backgroundJob struct {
	Key store.JobKey `json:"key"`
}

func (backgroundJob) Kind() string { return "background" }

func (t *tx) Queued(job store.Job) error {
	t.jobs = append(t.jobs, job.JobKey)
	return t.Exec(`UPDATE jobs SET server = NULL, offered_at = now() WHERE kind = $1 AND name = $2`, job.Kind, job.Name)
}

// claimJob is claim for background work. What the host does not run is left for sweep to offer again.
func (s *db) claimJob(ctx context.Context, key store.JobKey) {
	for claim := rand.Int64(); ctx.Err() == nil && s.host.Runs(key.Kind); pause(ctx, s.timing.beat/10) {
		jobs, err := sqlstore.All(s.reader(ctx), sqlstore.ReadJob, `UPDATE jobs SET server = $3, claim = $4
			WHERE kind = $1 AND name = $2 AND (server IS NULL OR claim = $4 AND server = $3)
			RETURNING version, doc`, key.Kind, key.Name, s.id, claim)
		if err == nil {
			s.host.TakeJobs(jobs...)
			return
		}
	}
}

// sweepJobs is sweep for background work. The new version keeps a server that was only frozen from
// going on with it.
func (t *tx) sweepJobs(patience time.Duration) error {
	return t.Later(func(row sqlstore.Row) error {
		var key store.JobKey
		err := row.Scan(&key.Kind, &key.Name)
		t.jobs = append(t.jobs, key)
		return err
	}, `WITH lost AS (
			SELECT kind, name FROM jobs WHERE CASE
				WHEN server IS NULL THEN offered_at IS NULL OR offered_at < now() - $1::interval
				ELSE server NOT IN (SELECT id FROM servers) END
			FOR UPDATE SKIP LOCKED)
		UPDATE jobs SET version = version + 1, server = NULL, offered_at = now()
		FROM lost WHERE (jobs.kind, jobs.name) = (lost.kind, lost.name)
		RETURNING jobs.kind, jobs.name`, patience)
}
