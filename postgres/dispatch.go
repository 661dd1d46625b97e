package postgres

import (
	"context"
	"errors"
	"fmt"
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

// River only carries a task to a server: its job ends once the server has claimed the task's row.
// River neither stops a stale worker nor rescues a job promptly, and its schedule is seconds late, so
// all of that hangs on the row instead. A job that comes twice finds the row claimed, and one that is
// lost is made again by sweep.

// silent keeps River from logging each failed fetch while PostgreSQL is away.
var silent = slog.New(slog.DiscardHandler)

// task names a turn or a background job. It is the argument of River's job.
type task struct {
	Turn record.TurnKey `json:"turn,omitzero"`
	Job  store.JobKey   `json:"job,omitzero"`
}

func (task) Kind() string { return "task" }

// taskTable is a table whose rows servers claim, through its columns server, claim and offered_at.
type taskTable struct {
	name, key string
	open      string // the condition of a row that is still to do
	fence     string // the column that grows at a takeover, so that the former server's writes fail
	columns   string // what the host is given
	readKey   func(row sqlstore.Row, k *task, taken *bool) error
}

var (
	turnsTable = taskTable{"turns", "thread, n", "state = 1", "epoch", sqlstore.TurnColumns, func(row sqlstore.Row, k *task, taken *bool) error {
		var thread sqlstore.Key
		err := row.Scan(&thread, &k.Turn.N, taken)
		k.Turn.Room, k.Turn.Root = sqlstore.Split(thread)
		return err
	}}
	jobsTable = taskTable{"jobs", "kind, name", "TRUE", "version", "version, doc", func(row sqlstore.Row, k *task, taken *bool) error {
		return row.Scan(&k.Job.Kind, &k.Job.Name, taken)
	}}
)

func (k task) isTurn() bool { return k.Job == store.JobKey{} }

// row gives the task's table, and the two values of its key.
func (k task) row() (table taskTable, first, second any) {
	if k.isTurn() {
		return turnsTable, sqlstore.KeyOf(k.Turn.Room, k.Turn.Root), k.Turn.N
	}
	return jobsTable, k.Job.Kind, k.Job.Name
}

func newRiver(s *db) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[task]) error {
		if k := job.Args; k.isTurn() {
			claim(ctx, s, k, sqlstore.ReadTurn, s.host.Take)
		} else if s.host.Runs(k.Job.Kind) { // or else sweep offers it again
			claim(ctx, s, k, sqlstore.ReadJob, s.host.TakeJobs)
		}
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

func (t *tx) Dispatch(turn record.Turn) error { return t.release(task{Turn: turn.TurnKey}) }
func (t *tx) Queued(job store.Job) error      { return t.release(task{Job: job.JobKey}) }

// release leaves a task for any server to claim.
func (t *tx) release(k task) error {
	t.tasks = append(t.tasks, k)
	table, first, second := k.row()
	return t.Exec(`UPDATE `+table.name+` SET server = NULL, offered_at = now() WHERE (`+table.key+`) = ($1, $2)`, first, second)
}

// offer inserts River's jobs for a Write's tasks, and has every server fetch them once it commits.
func (s *db) offer(t *tx) error {
	if len(t.tasks) == 0 {
		return nil
	}
	var jobs []river.InsertManyParams
	for _, k := range t.tasks {
		jobs = append(jobs, river.InsertManyParams{Args: k, InsertOpts: &river.InsertOpts{MaxAttempts: 1}})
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

// holdBack keeps tasks from being taken here until release is called.
func (s *db) holdBack(tasks []task) (release func()) {
	heard := make(chan struct{})
	for _, key := range tasks {
		s.committing.Store(key, heard)
	}
	return func() {
		for _, key := range tasks {
			s.committing.CompareAndDelete(key, heard)
		}
		close(heard)
	}
}

// claim gives the host a task unless someone has it. It tries until it knows, since a claim that
// was stored but not acted on would be kept alive by this server's heartbeat.
func claim[T any](ctx context.Context, s *db, k task, read func(sqlstore.Row, *T) error, take func(...T)) {
	table, first, second := k.row()
	for token := rand.Int64(); ctx.Err() == nil; pause(ctx, s.timing.beat/10) {
		claimed, err := sqlstore.All(s.reader(ctx), read, `UPDATE `+table.name+` SET server = $3, claim = $4
			WHERE (`+table.key+`) = ($1, $2) AND `+table.open+` AND (server IS NULL OR claim = $4 AND server = $3)
			RETURNING `+table.columns, first, second, s.id, token)
		if err != nil {
			continue
		}
		if heard, ok := s.committing.Load(k); ok {
			<-heard.(chan struct{})
		}
		take(claimed...)
		return
	}
}

// sweep offers again the tasks whose server is gone, and those that nobody has claimed for a time.
func (s *db) sweep(ctx context.Context, unclaimed time.Duration) error {
	return s.write(ctx, func(t *tx) error {
		return errors.Join(t.sweep(turnsTable, unclaimed), t.sweep(jobsTable, unclaimed))
	})
}

func (t *tx) sweep(table taskTable, unclaimed time.Duration) error {
	return t.Query(func(row sqlstore.Row) error {
		var (
			k     task
			taken bool
		)
		err := table.readKey(row, &k, &taken)
		if t.tasks = append(t.tasks, k); taken && k.isTurn() {
			t.Announce(store.News{Subject: store.Poked, Room: k.Turn.Room, Root: k.Turn.Root})
		}
		return err
	}, fmt.Sprintf(`WITH lost (first, second, taken) AS (
			SELECT %[2]s, server IS NOT NULL FROM %[1]s WHERE %[3]s AND CASE
				WHEN server IS NULL THEN offered_at IS NULL OR offered_at < now() - $1::interval
				ELSE server NOT IN (SELECT id FROM servers) END
			FOR UPDATE SKIP LOCKED)
		UPDATE %[1]s SET %[4]s = %[4]s + taken::int, server = NULL, offered_at = now()
		FROM lost WHERE (%[2]s) = (first, second) RETURNING lost.*`, table.name, table.key, table.open, table.fence), unclaimed)
}
