// Package sqlite keeps a flock's state in one file. One process at a time runs its turns.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	"zombiezen.com/go/sqlite"

	"crows.example/crows"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/slots"
)

//go:embed migrations/*.sql
var migrations embed.FS

// db implements store.Store.
type db struct {
	slots.Queue
	*sqlstore.Library

	path       string
	cache      sqlstore.Cache
	host       sqlstore.Host
	readers    *pool
	writer     *writer
	background *sqlstore.Background

	mu      sync.Mutex
	session *session // guarded by mu
	closing sync.Once
}

// Open opens the store at path, and makes it, with its folder, if there is none. Any number of
// processes may have it open.
func Open(ctx context.Context, path string) (*crows.Store, error) {
	s, err := open(ctx, path)
	if errors.Is(explain(err), store.ErrFull) { // SQLite needs room for the files beside it
		withoutSpare(path, func() { s, err = open(ctx, path) })
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", path, explain(err))
	}
	return store.Wrap(s), nil
}

func open(ctx context.Context, path string) (*db, error) {
	// As durable as fsync and quicker; where the system has none, fsync stays.
	_, _ = driver.Fdatasync(true)
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	lock, err := lockSetUp(path)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err = create(path); err == nil {
		err = withConn(path, []string{shrinkable}, func(*conn) error { return nil })
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if err := migrate(ctx, path); err != nil {
		return nil, err
	}
	c, err := connect(path, sqlite.OpenReadWrite, writerPragmas)
	if err != nil {
		return nil, err
	}
	pageSize, err := sqlstore.Value[int64](c, `PRAGMA page_size`)
	if err != nil {
		c.close()
		return nil, err
	}
	s := &db{path: path, readers: newPool(path), background: sqlstore.NewBackground()}
	s.writer = newWriter(c, spare{store: path, pageSize: pageSize}, &s.host)
	s.Library = sqlstore.NewLibrary(s, s.background)
	return s, nil
}

// lockSetUp makes a store's folder, and waits until no other process opens or restores the store.
func lockSetUp(path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".setup")
	return lock, lock.Lock()
}

// migrate brings a file up to this version's format.
func migrate(ctx context.Context, path string) error {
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

// address gives the URI by which database/sql, which the migrations need, opens an absolute path.
func address(path string, pragmas []string) string {
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"mode": {"rw"}, "_pragma": pragmas}.Encode(),
	}
	return uri.String()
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

func (s *db) Write(ctx context.Context, fn func(store.Tx) error) error {
	var done *tx
	err := s.writer.write(ctx, func(t *tx) error {
		done = t
		return fn(sqlstore.Tx{Conn: t, Cache: &s.cache})
	})
	if err != nil {
		return err
	}
	s.KeepUp(done.changed...)
	if done.erased {
		s.background.Await(ctx, s.writer.hosted.Load(), func(ctx context.Context) { _ = s.scrub(ctx, done.deleted) }) // the Write stands
	}
	return nil
}

func (s *db) Broadcast(news store.News) { s.host.Hear(news) }

func (s *db) Close() (err error) {
	s.closing.Do(func() {
		s.background.Close()
		err = errors.Join(s.readers.close(), s.writer.close())
		s.Stop()
	})
	return err
}

var (
	errDamaged = errors.New("the file is damaged or is not a Crows store, so put a backup in its place with `crows restore`, or move it away")
	errLocked  = errors.New("another program keeps the store's file locked, so close that program and try again")
)

// explain adds the fix to a failure of the disk or the file.
func explain(err error) error {
	var path *fs.PathError
	code := sqlite.ErrCode(err)
	if inMigration, ok := errors.AsType[*driver.Error](err); ok {
		code = sqlite.ResultCode(inMigration.Code())
	}
	switch kind := code.ToPrimary(); {
	case errors.Is(err, store.ErrFull):
		return err
	// A quota or a limit on a file's size shows as a failed write.
	case kind == sqlite.ResultFull, code == sqlite.ResultIOErrWrite, code == sqlite.ResultIOErrSHMSize, errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%w, so free some space on it and try again", store.ErrFull)
	case kind == sqlite.ResultNotADB, kind == sqlite.ResultCorrupt:
		return errDamaged
	case kind == sqlite.ResultReadOnly, kind == sqlite.ResultCantOpen, kind == sqlite.ResultPerm:
		return errors.New("it is not a file that this user may write, so mend its permissions or choose another place")
	case kind == sqlite.ResultBusy:
		return errLocked
	case errors.As(err, &path):
		return fmt.Errorf("its folder cannot be written (%w), so mend its permissions or choose another place", path.Err)
	}
	return err
}
