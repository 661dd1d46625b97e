// Package sqlite keeps a flock's state in one file. One process at a time runs its turns.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"

	"crows.example/crows"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/slots"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

//go:embed migrations/*.sql
var migrations embed.FS

// db implements store.Store.
type db struct {
	slots.Queue

	path    string
	cache   sqlstore.Cache
	host    sqlstore.Host
	readers *pool
	writer  *writer
	indexer *indexer

	mu      sync.Mutex
	running *flock.Flock // held between Start and Stop
	closing sync.Once
}

// Open opens the store at path, and makes it, with its folder, if there is none. Any number of
// processes may have it open.
func Open(ctx context.Context, path string) (*crows.Store, error) {
	s, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", path, explain(err))
	}
	return store.Wrap(s), nil
}

func open(ctx context.Context, path string) (*db, error) {
	// As durable as fsync and quicker; where the system has none, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := setUp(ctx, path); err != nil {
		return nil, err
	}
	c, err := connect(path, writerPragmas)
	if err != nil {
		return nil, err
	}
	s := &db{path: path, readers: newPool(path)}
	s.writer = newWriter(c, &s.host)
	s.indexer = newIndexer(s.readers, s.writer)
	return s, nil
}

// setUp makes or migrates the file, one process at a time.
func setUp(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".setup")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if err := create(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	schema, err := sql.Open("sqlite", address(path, writerPragmas))
	if err != nil {
		return err
	}
	defer schema.Close()
	if err := sqlstore.Migrate(ctx, goose.DialectSQLite3, schema, migrations); err != nil {
		return err
	}
	// SQLite opens a file that it may not write, and says so only at the first write.
	_, err = schema.ExecContext(ctx, `DELETE FROM catalog WHERE FALSE`)
	return err
}

// create makes an empty file that only its owner can read; SQLite gives its other files the same
// mode. It never opens an existing one, since closing that would drop this process's locks on it.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func (s *db) Read(ctx context.Context, fn func(store.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return fn(sqlstore.Tx{Conn: &tx{Querier: s.readers}, Cache: &s.cache})
}

func (s *db) Write(ctx context.Context, fn func(store.Tx) error) error {
	var done *tx
	err := s.writer.write(ctx, func(t *tx) error {
		done = t
		return fn(sqlstore.Tx{Conn: t, Cache: &s.cache})
	})
	if err != nil {
		return err
	}
	if done.erased {
		_ = s.scrub(context.WithoutCancel(ctx)) // the Write stands, and the next scrub does all of it again
	}
	s.indexer.note(done.unindexed)
	return nil
}

func (s *db) Start(ctx context.Context, host store.Host) error {
	if err := s.lock(); err != nil {
		return err
	}
	if err := s.start(ctx, host); err != nil {
		s.Stop()
		return err
	}
	return nil
}

func (s *db) lock() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	lock := flock.New(s.path + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("cannot lock the store %s: %w", s.path, explain(err))
	}
	if !locked {
		return store.ErrBusy
	}
	s.running = lock
	return nil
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
		turns, err := sqlstore.Tx{Conn: &tx{Querier: c}}.Unclosed(0)
		if err != nil {
			return err
		}
		s.host.Set(host)
		for _, turn := range turns {
			if turn.State == record.Open {
				s.host.Take(turn)
			}
		}
		return nil
	})
}

func (s *db) Stop() {
	s.host.Set(store.Host{})
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		s.running.Close()
		s.running = nil
	}
}

func (s *db) Broadcast(news store.News) { s.host.Hear(news) }

func (s *db) Close() (err error) {
	s.closing.Do(func() {
		s.indexer.close()
		err = errors.Join(s.readers.close(), s.writer.close())
		s.Stop()
	})
	return err
}
