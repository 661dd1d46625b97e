package postgres

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// River only carries a turn to a server: its job ends once the server has claimed the turn's row.
// River neither stops a stale worker nor rescues a job promptly, so both hang on the row instead.
// A job that comes twice finds the turn claimed, and one that is lost is made again by sweep.

// silent keeps River from logging each failed fetch while PostgreSQL is away.
var silent = slog.New(slog.DiscardHandler)

// turnJob is the argument of a job.
type turnJob struct{ record.TurnKey }

func (turnJob) Kind() string { return "turn" }

func newRiver(s *db) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[turnJob]) error {
		s.claim(ctx, job.Args.TurnKey)
		return nil
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[backgroundJob]) error {
		s.claimJob(ctx, job.Args.Key)
		return nil
	}))
	return river.NewClient(riverpgxv5.New(s.jobs), &river.Config{
		Workers:                     workers,
		Queues:                      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 32}},
		FetchCooldown:               river.FetchCooldownMin,
		FetchPollInterval:           s.timing.beat,
		JobTimeout:                  -1,
		CompletedJobRetentionPeriod: time.Minute,
		Logger:                      silent,
	})
}

func (t *tx) Dispatch(turn record.Turn) error {
	t.turns = append(t.turns, turn.TurnKey)
	return t.Exec(`UPDATE turns SET server = NULL, offered_at = now() WHERE thread = $1 AND n = $2`,
		sqlstore.KeyOf(turn.Room, turn.Root), turn.N)
}

// offer inserts the jobs of a Write's turns and background work, and has every server fetch them once it commits.
func (s *db) offer(t *tx) error {
	var jobs []river.InsertManyParams
	for _, key := range t.turns {
		jobs = append(jobs, river.InsertManyParams{Args: turnJob{key}, InsertOpts: &river.InsertOpts{MaxAttempts: 1}})
	}
	for _, key := range t.jobs {
		jobs = append(jobs, river.InsertManyParams{Args: backgroundJob{key}, InsertOpts: &river.InsertOpts{MaxAttempts: 1}})
	}
	if len(jobs) == 0 {
		return nil
	}
	// A client wakes nobody if it has just done so, even for a transaction that commits later, and
	// that job would wait for the next poll. So each Write has its own, which only inserts.
	client, err := river.NewClient(s.inserts, &river.Config{Logger: silent})
	if err != nil {
		return err
	}
	if err := t.Flush(); err != nil {
		return err
	}
	_, err = client.InsertManyTx(t.ctx, t.begun, jobs)
	return t.fail(err)
}

// holdBack keeps turns from being taken here until release is called.
func (s *db) holdBack(turns []record.TurnKey) (release func()) {
	heard := make(chan struct{})
	for _, key := range turns {
		s.committing.Store(key, heard)
	}
	return func() {
		for _, key := range turns {
			s.committing.CompareAndDelete(key, heard)
		}
		close(heard)
	}
}

// claim gives the host a turn unless someone has it. It tries until it knows, since a claim that
// was stored but not acted on would be kept alive by this server's heartbeat.
func (s *db) claim(ctx context.Context, key record.TurnKey) {
	for claim := rand.Int64(); ctx.Err() == nil; pause(ctx, s.timing.beat/10) {
		turns, err := sqlstore.All(s.reader(ctx), sqlstore.ReadTurn, `UPDATE turns SET server = $3, claim = $4
			WHERE thread = $1 AND n = $2 AND state = 1 AND (server IS NULL OR claim = $4 AND server = $3)
			RETURNING `+sqlstore.TurnColumns, sqlstore.KeyOf(key.Room, key.Root), key.N, s.id, claim)
		if err != nil {
			continue
		}
		if heard, ok := s.committing.Load(key); ok {
			<-heard.(chan struct{})
		}
		s.host.Take(turns...)
		return
	}
}

// sweep offers again the open turns whose server is gone, under the next epoch, and those that
// nobody has claimed for the length of a lease, or with all set for any time.
func (s *db) sweep(ctx context.Context, all bool) error {
	patience := s.timing.lease
	if all {
		patience = 0
	}
	return s.write(ctx, func(t *tx) error {
		if err := t.sweepJobs(patience); err != nil {
			return err
		}
		return t.Query(func(row sqlstore.Row) error {
			var (
				thread sqlstore.Key
				key    record.TurnKey
				taken  bool
			)
			err := row.Scan(&thread, &key.N, &taken)
			key.Room, key.Root = sqlstore.Split(thread)
			if t.turns = append(t.turns, key); taken {
				t.Announce(store.News{Subject: store.Poked, Room: key.Room, Root: key.Root})
			}
			return err
		}, `WITH lost AS (
				SELECT thread, n, server IS NOT NULL AS taken FROM turns WHERE state = 1 AND CASE
					WHEN server IS NULL THEN offered_at IS NULL OR offered_at < now() - $1::interval
					ELSE server NOT IN (SELECT id FROM servers) END
				FOR UPDATE SKIP LOCKED)
			UPDATE turns SET epoch = epoch + taken::int, server = NULL, offered_at = now()
			FROM lost WHERE (turns.thread, turns.n) = (lost.thread, lost.n)
			RETURNING turns.thread, turns.n, taken`, patience)
	})
}
