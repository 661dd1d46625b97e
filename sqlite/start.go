package sqlite

import (
	"context"
	"fmt"

	"github.com/gofrs/flock"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// session is a store's time as the one that runs the turns, from Start to Stop.
type session struct {
	lock *flock.Flock
	work *sqlstore.Background
}

func (s *db) Start(ctx context.Context, host store.Host) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	lock, err := lockTurns(s.path)
	if err != nil {
		return err
	}
	s.session = &session{lock: lock, work: sqlstore.NewBackground()}
	if err := s.start(ctx, host); err != nil {
		s.stop()
		return err
	}
	s.session.work.Go(s.fetchMail)
	s.session.work.Go(s.vacuumWhenIdle)
	s.session.work.Go(s.Resume)
	s.background.Go(s.resumeScrub)
	return nil
}

// lockTurns takes the lock that the process which runs a store's turns holds.
func lockTurns(path string) (*flock.Flock, error) {
	lock := flock.New(path + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the store %s: %w", path, explain(err))
	}
	if !locked {
		return nil, store.ErrBusy
	}
	return lock, nil
}

func (s *db) start(ctx context.Context, host store.Host) error {
	s.host.Set(store.Host{Hear: host.Hear})
	if host.Alone != nil {
		if err := host.Alone(); err != nil {
			return err
		}
	}
	// Between two commits, each turn is either found here or dispatched later, and never both.
	return s.writer.between(ctx, func(c *conn) error {
		s.writer.hosted.Store(true)
		all := &job{fn: (*tx).takeOver}
		if err := s.writer.commitAlone(c, all); err != nil {
			return err
		}
		s.host.Set(host)
		s.host.Take(all.tx.turns...)
		s.host.TakeJobs(all.tx.jobs...)
		return all.err
	})
}

func (s *db) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

func (s *db) stop() {
	if s.session == nil {
		return
	}
	s.session.work.Close()
	s.writer.hosted.Store(false)
	s.host.Set(store.Host{})
	s.session.lock.Close()
	s.session = nil
}
