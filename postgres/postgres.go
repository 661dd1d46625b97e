// Package postgres keeps a flock's state in PostgreSQL. Any number of processes share one
// database, and run its turns together.
package postgres

import (
	"context"
	"embed"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"crows.example/crows"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/slots"
)

//go:embed migrations/*.sql
var migrations embed.FS

// timing is how quickly servers see each other's failures.
type timing struct {
	beat     time.Duration // between two signs of life
	lease    time.Duration // without a sign of life, until a server is given up
	patience time.Duration // until PostgreSQL ends a transaction that sends nothing
}

// db implements store.Store.
type db struct {
	*sqlstore.Library

	id     int64 // of this process, as a server
	timing timing
	schema string

	// Each job has its own pool, so that a rush of requests cannot starve the others.
	main   *pgxpool.Pool // Reads and Writes
	chores *pgxpool.Pool // a session's four loops
	jobs   *pgxpool.Pool // River

	cache      sqlstore.Cache
	host       sqlstore.Host
	river      *river.Client[pgx.Tx]
	inserts    *riverpgxv5.Driver // for clients that only insert, in a Write
	background *sqlstore.Background
	// committing holds, for each task that a Write is committing, a channel that is closed once this
	// server has heard that Write's news.
	committing sync.Map

	mu      sync.Mutex // held by Start and Stop
	session atomic.Pointer[session]
	idle    slots.Queue // serves Reserve while there is no session
}

// Open opens the database at a postgres:// URL, and makes or migrates its tables. As in other
// PostgreSQL clients, the PG* variables and .pgpass fill in what the URL leaves out.
func Open(ctx context.Context, url string) (*crows.Store, error) {
	s, err := open(ctx, url, timing{beat: 2 * time.Second, lease: 6 * time.Second, patience: 3 * time.Second})
	if err != nil {
		return nil, err
	}
	return store.Wrap(s), nil
}

func open(ctx context.Context, url string, timing timing) (*db, error) {
	s := &db{id: rand.Int64(), timing: timing, inserts: riverpgxv5.New(nil), background: sqlstore.NewBackground()}
	s.Library = sqlstore.NewLibrary(s, s.background)
	config, err := parse(url, s.id)
	if err != nil {
		return nil, err
	}
	if err = s.setUp(ctx, config); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot open the PostgreSQL database %s on %s:%d: %w",
			config.ConnConfig.Database, config.ConnConfig.Host, config.ConnConfig.Port, explain(err))
	}
	return s, nil
}

func (s *db) setUp(ctx context.Context, config *pgxpool.Config) error {
	pooled, err := behindPooler(ctx, config)
	if err != nil {
		return err
	}
	if err := s.migrate(ctx, config); err != nil {
		return err
	}
	if pooled { // a session that was given back might not be had again
		config.MinConns = config.MaxConns
	}
	if s.main, err = durablePool(ctx, config, s.timing.patience); err != nil {
		return err
	}
	// All servers wait for a round of the queue for slots, and one that is ended is simply held again.
	if s.chores, err = hastyPool(ctx, config, s.timing.patience/3, choresPoolSize); err != nil {
		return err
	}
	if s.jobs, err = hastyPool(ctx, config, s.timing.patience, jobsPoolSize); err != nil {
		return err
	}
	if pooled {
		if err := takeSessions(ctx, s.main, s.chores, s.jobs); err != nil {
			return err
		}
	}
	s.river, err = newRiver(s)
	return err
}

// migrationLock is an advisory lock: the tables of other locks may not exist yet. It spells "crows".
const migrationLock = 0x63726f7773

// migrate runs our migrations and River's, one server at a time.
func (s *db) migrate(ctx context.Context, config *pgxpool.Config) error {
	lock, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer lock.Close(ctx)
	var encoding string
	err = lock.QueryRow(ctx, `SELECT coalesce(current_schema(), ''), getdatabaseencoding() FROM pg_advisory_lock($1)`, migrationLock).
		Scan(&s.schema, &encoding)
	if err != nil {
		return err
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("its encoding is %s, which cannot hold every script, so make it anew with createdb -E UTF8 -T template0", encoding)
	}
	pool, err := durablePool(ctx, config, 0) // a migration may take its time
	if err != nil {
		return err
	}
	defer pool.Close()
	schema := stdlib.OpenDBFromPool(pool)
	defer schema.Close()
	if err := sqlstore.Migrate(ctx, goose.DialectPostgres, schema, migrations); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: silent})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func (s *db) Reserve(ctx context.Context, ticket slots.Ticket) (func(), error) {
	if session := s.session.Load(); session != nil {
		return session.broker.reserve(ctx, ticket)
	}
	return s.idle.Reserve(ctx, ticket)
}

func (s *db) Close() error {
	s.background.Close()
	s.Stop()
	for _, pool := range []*pgxpool.Pool{s.main, s.chores, s.jobs} {
		if pool != nil {
			pool.Close()
		}
	}
	return nil
}
