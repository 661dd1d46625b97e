package sqlite

import (
	"context"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

func (s *db) Read(ctx context.Context, fn func(store.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return fn(sqlstore.Tx{Conn: &reading{tx: tx{Querier: s.readers}, db: s}, Cache: &s.cache})
}

// reading is a Read.
type reading struct {
	tx

	db *db
}

// Together uses one transaction, or each statement would lock and unlock the file.
func (r *reading) Together(statements func() error) error {
	return r.db.lendWarmest(func(c *conn) error {
		if err := c.Exec(`BEGIN`); err != nil {
			return err
		}
		defer c.rollBack()
		r.Querier = c
		defer func() { r.Querier = r.db.readers }()
		return statements()
	})
}

// lendWarmest lends the writer's connection if it is free, and otherwise a reader. The writer still has the
// pages of the last commit, which a reader must fetch.
func (s *db) lendWarmest(fn func(*conn) error) error {
	select {
	case c, open := <-s.writer.conn:
		if !open {
			return sqlstore.ErrClosed
		}
		defer func() { s.writer.conn <- c }()
		return fn(c)
	default:
		return s.readers.lend(fn)
	}
}
