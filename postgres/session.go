package postgres

import (
	"context"
	"errors"
	"sync"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/wait"
)

// stopTimeout bounds each step of Stop, for when PostgreSQL is away.
const stopTimeout = 2 * time.Second

// session is a store's time as one of the servers, from Start to Stop.
type session struct {
	broker  *broker
	outbox  *outbox
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (s *db) Start(ctx context.Context, host store.Host) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session.Load() != nil {
		return store.ErrBusy
	}
	listener, err := s.listener(ctx)
	if err != nil {
		return explain(err)
	}
	s.host.Set(host)

	// ctx is for starting only. It ends the session too, but not once Start has returned.
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, cancel)
	session := &session{broker: newBroker(s, life.Done()), outbox: newOutbox(s), cancel: cancel}
	s.session.Store(session)
	session.running.Go(func() { s.listen(life, listener, session.broker) })
	session.running.Go(func() { session.outbox.run(life) })
	if err = s.join(life, host); err == nil {
		steady := wait.NewSignal()
		session.running.Go(func() { session.broker.run(life) })
		session.running.Go(func() { s.heartbeat(life, steady, session.broker) })
		session.running.Go(func() { s.watch(life, steady) })
		session.running.Go(func() { s.Resume(life) })
		err = s.river.Start(life)
	}
	if !detach() {
		err = ctx.Err()
	}
	if err != nil {
		s.stop()
		return explain(err)
	}
	s.background.Go(s.resumePurge)
	return nil
}

// join adds this server to the others, and has the host tidy up first if there are none.
func (s *db) join(ctx context.Context, host store.Host) error {
	return transact(ctx, s.chores, func(t *tx) error {
		t.later(`SET LOCAL idle_in_transaction_session_timeout = '1min'`)
		t.later(`SELECT FROM locks WHERE name = 'start' FOR UPDATE`)
		if err := t.Flush(); err != nil {
			return err
		}
		// A server with no connection left was killed, so its turns need not wait out its lease.
		// Just after PostgreSQL has started, though, the living have none either.
		err := s.dismiss(ctx, `id = $2 OR pg_postmaster_start_time() < now() - $3::interval
			AND $1 || id NOT IN (SELECT application_name FROM pg_stat_activity WHERE application_name IS NOT NULL)`,
			sessionPrefix, s.id, s.timing.lease)
		if err != nil {
			return err
		}
		others, err := sqlstore.Value[int](t, `SELECT count(*) FROM servers`)
		if err == nil && others == 0 {
			err = s.write(ctx, func(t *tx) error { return sqlstore.EndLeases(t) })
		}
		if err == nil && others == 0 && host.Alone != nil {
			err = host.Alone()
		}
		if err != nil {
			return err
		}
		unclaimed := s.timing.lease
		if others == 0 {
			unclaimed = 0
		}
		if err := s.sweep(ctx, unclaimed); err != nil {
			return err
		}
		t.later(`INSERT INTO servers (id, beat_at) VALUES ($1, clock_timestamp())`, s.id)
		return t.commit()
	})
}

// dismiss removes the servers that meet a condition, which frees their slots and turns.
func (s *db) dismiss(ctx context.Context, condition string, args ...any) error {
	return transact(ctx, s.chores, func(t *tx) error {
		if gone, err := sqlstore.Value[bool](t, `DELETE FROM servers WHERE `+condition+` RETURNING TRUE`, args...); err != nil || !gone {
			return err
		}
		s.notify(t, envelope{CallAll: true})
		return t.commit()
	})
}

// heartbeat keeps this server's row fresh. Once its beats have been on time for a whole lease, it
// raises steady after each. Before that, others may only seem silent because PostgreSQL or this
// server was away.
func (s *db) heartbeat(ctx context.Context, steady wait.Signal, broker *broker) {
	since, last := time.Now(), time.Now()
	for pause(ctx, s.timing.beat) {
		alive, err := s.beat(ctx)
		if err != nil || !alive || time.Since(last) > 2*s.timing.beat {
			since = time.Now()
		}
		if last = time.Now(); time.Since(since) >= s.timing.lease {
			steady.Raise()
		}
		if err == nil && !alive {
			broker.wake.Raise()
			s.host.Hear(store.News{Subject: store.Missed})
		}
	}
}

// beat reports false if the others had given this server up; it is then one of them again.
func (s *db) beat(ctx context.Context) (alive bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timing.lease)
	defer cancel()
	// One statement and no transaction, so that a server which freezes here holds no lock on its row.
	err = try(ctx, s.chores, func(t *tx) error {
		alive, err = sqlstore.Value[bool](t, `WITH beat AS (INSERT INTO servers (id, beat_at) VALUES ($1, now())
			ON CONFLICT (id) DO UPDATE SET beat_at = now())
			SELECT EXISTS (SELECT FROM servers WHERE id = $1)`, s.id)
		return err
	})
	return alive, err
}

// watch takes over from silent servers. It drops errors, since it tries again at the next beat.
func (s *db) watch(ctx context.Context, steady wait.Signal) {
	for steady.Wait(ctx, 0) {
		ctx, cancel := context.WithTimeout(ctx, 2*s.timing.lease)
		_ = s.giveUpSilent(ctx)
		_ = s.sweep(ctx, s.timing.lease)
		cancel()
	}
}

// giveUpSilent dismisses the servers whose last beat is a lease older than this server's own.
func (s *db) giveUpSilent(ctx context.Context) error {
	var lapsed []int64
	err := s.chores.QueryRow(ctx, `SELECT array_agg(id) FROM servers
		WHERE beat_at < (SELECT beat_at FROM servers WHERE id = $1) - $2::interval`, s.id, s.timing.lease).Scan(&lapsed)
	if err != nil || len(lapsed) == 0 {
		return err
	}
	// A server that froze half way through a statement is not idle, so no timeout frees its locks.
	// Its listener would also keep PostgreSQL's queue of notifications from being emptied.
	_, err = s.chores.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE application_name IN (SELECT $1 || id FROM unnest($2::bigint[]) id) AND usename = current_user`, sessionPrefix, lapsed)
	return errors.Join(err, s.dismiss(ctx, `id = ANY($1)`, lapsed))
}

func (s *db) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

// stop hands this server's turns and slots to the others. If it cannot, the lease runs out instead.
func (s *db) stop() {
	session := s.session.Swap(nil)
	if session == nil {
		return
	}
	s.host.Set(store.Host{})
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	_ = s.river.Stop(ctx)
	session.cancel()
	session.running.Wait()

	ctx, cancel = context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if s.dismiss(ctx, `id = $1`, s.id) == nil {
		_ = s.sweep(ctx, 0)
	}
}

// pause waits for a time, and reports whether ctx lives.
func pause(ctx context.Context, d time.Duration) bool { return wait.For(ctx, d) == nil }
