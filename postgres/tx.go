package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/wait"
)

const (
	maxTries      = 4
	commitTimeout = 30 * time.Second
)

var errReadOnly = errors.New("a Read cannot write")

// tx is one run of a Read or a Write. It puts off the statements that have no result, and sends
// them with the next one that has, which halves its round trips.
type tx struct {
	ctx      context.Context
	conn     *pgxpool.Conn
	begun    pgx.Tx // nil unless it is a transaction
	putOff   []*pgx.QueuedQuery
	failure  error // the database's first error, after which nothing more is sent
	answered bool  // a row was handed on
	final    bool  // a commit was sent, or a Read has handed on a row, so it must not be run again

	news    []store.News
	tasks   []task
	changed []int64 // rooms
	deleted []int64 // rooms
}

func (s *db) Read(ctx context.Context, fn func(store.Tx) error) error {
	return fn(sqlstore.Tx{Conn: s.reader(ctx), Cache: &s.cache})
}

// reader borrows a connection for one round trip at a time.
type reader struct {
	tx

	pool *pgxpool.Pool
}

func (s *db) reader(ctx context.Context) *reader { return &reader{tx{ctx: ctx}, s.main} }

func (r *reader) Query(each func(sqlstore.Row) error, query string, args ...any) error {
	if err := r.Later(each, query, args...); err != nil {
		return err
	}
	return r.Flush()
}

func (r *reader) Flush() error {
	defer func() { r.putOff = nil }()
	return try(r.ctx, r.pool, func(t *tx) error {
		for _, q := range r.putOff { // copied, since sending ties a statement to its connection
			t.later(q.SQL, q.Arguments...).Fn = q.Fn
		}
		r.answered = false
		err := t.Flush()
		t.final = r.answered
		return err
	})
}

func (s *db) Write(ctx context.Context, fn func(store.Tx) error) error {
	var last *tx
	err := s.write(ctx, func(t *tx) error {
		last = t
		return fn(sqlstore.Tx{Conn: t, Cache: &s.cache})
	})
	if err != nil {
		return err
	}
	s.KeepUp(last.changed...)
	if len(last.deleted) > 0 {
		s.background.Await(ctx, s.session.Load() != nil, func(ctx context.Context) { s.purge(ctx, last.deleted) })
	}
	return nil
}

func (s *db) write(ctx context.Context, fn func(*tx) error) error {
	return transact(ctx, s.main, func(t *tx) error {
		if err := fn(t); err != nil {
			return err
		}
		s.announce(t)
		if err := s.offer(t); err != nil {
			return err
		}
		defer s.holdBack(t.tasks)()
		if err := t.commit(); err != nil {
			if t.final {
				s.host.Hear(store.News{Subject: store.Missed})
			}
			return err
		}
		s.host.Hear(t.news...)
		return nil
	})
}

// transact runs fn in a transaction, which is rolled back unless fn commits it.
func transact(ctx context.Context, pool *pgxpool.Pool, fn func(*tx) error) error {
	return try(ctx, pool, func(t *tx) error {
		begun, err := t.conn.Begin(ctx)
		if err != nil {
			return t.fail(err)
		}
		t.begun = begun
		defer func() { _ = begun.Rollback(ctx) }() // if that fails, the connection is closed
		return fn(t)
	})
}

// try runs fn on a connection, and again after a deadlock or on finding the connection dead, as all
// of a pool's are once PostgreSQL has restarted.
func try(ctx context.Context, pool *pgxpool.Pool, fn func(*tx) error) (err error) {
	for tries, again := 0, true; again && tries < maxTries; tries++ {
		again, err = tryOnce(ctx, pool, fn)
	}
	return err
}

func tryOnce(ctx context.Context, pool *pgxpool.Pool, fn func(*tx) error) (again bool, err error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return false, explain(err)
	}
	defer conn.Release()
	t := &tx{ctx: ctx, conn: conn}
	if err = fn(t); err == nil || t.failure == nil || ctx.Err() != nil {
		return false, err
	}
	dead := conn.Conn().IsClosed()
	if dead {
		pool.Reset()
	}
	return !t.final && (dead || sqlState(t.failure) == deadlock), err
}

func (t *tx) fail(err error) error {
	if t.failure == nil {
		t.failure = err
	}
	return explain(t.failure)
}

// later puts off a statement.
func (t *tx) later(query string, args ...any) *pgx.QueuedQuery {
	queued := &pgx.QueuedQuery{SQL: query, Arguments: args}
	t.putOff = append(t.putOff, queued)
	return queued
}

func (t *tx) Flush() error {
	batch := &pgx.Batch{QueuedQueries: t.putOff}
	if t.putOff = nil; t.failure != nil || batch.Len() == 0 {
		return t.fail(nil)
	}
	return t.fail(t.conn.SendBatch(t.ctx, batch).Close())
}

// commit is not cut short by the caller's context, which would leave its outcome unknown.
func (t *tx) commit() error {
	if err := t.Flush(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), commitTimeout)
	defer cancel()
	t.final = true
	return t.fail(t.begun.Commit(ctx))
}

func (t *tx) Exec(query string, args ...any) error {
	if t.begun == nil {
		return errReadOnly
	}
	t.later(query, args...)
	return nil
}

func (t *tx) Demand(failure error, query string, args ...any) error {
	if t.begun == nil {
		return errReadOnly
	}
	t.later(query, args...).Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() == 0 {
			return failure
		}
		return nil
	})
	return nil
}

func (t *tx) Query(each func(sqlstore.Row) error, query string, args ...any) error {
	if err := t.Later(each, query, args...); err != nil {
		return err
	}
	return t.Flush()
}

func (t *tx) Later(each func(sqlstore.Row) error, query string, args ...any) error {
	t.later(query, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			t.answered = true
			if err := each(rows); errors.Is(err, sqlstore.ErrEnough) {
				return nil
			} else if err != nil {
				return err
			}
		}
		return rows.Err()
	})
	return nil
}

// Together has nothing to add, since Later saves the round trips.
func (t *tx) Together(statements func() error) error { return statements() }

// Lock is a statement of its own, since one that waits for a lock goes on to read other tables as
// they were before the wait.
func (t *tx) Lock(rows string, args ...any) error {
	if t.begun != nil {
		t.later(`SELECT FROM `+rows+` FOR UPDATE`, args...)
	}
	return nil
}

func (t *tx) Announce(news store.News) { t.news = append(t.news, news) }

// purgeBatch is about how many bytes one transaction removes. Nobody waits for their locks.
const purgeBatch = 4 << 20

// Erased leaves the rows to VACUUM.
func (t *tx) Erased() {}

func (t *tx) Changed(room int64) { t.changed = append(t.changed, room) }
func (t *tx) Deleted(room int64) { t.deleted = append(t.deleted, room) }

// purge removes what deleted rooms have left. It drops errors, since the next server to start goes
// on from where it stopped.
func (s *db) purge(ctx context.Context, rooms []int64) {
	for _, room := range rooms {
		_ = wait.InSteps(ctx, func() (done bool, err error) {
			err = s.write(ctx, func(t *tx) (err error) {
				done, err = sqlstore.Purge(t, room, purgeBatch)
				return err
			})
			return done, err
		})
	}
}

// resumePurge takes up the rooms that were left half purged.
func (s *db) resumePurge(ctx context.Context) {
	if rooms, err := sqlstore.DeletedRooms(s.reader(ctx)); err == nil {
		s.purge(ctx, rooms)
	}
}
