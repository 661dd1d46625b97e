package sqlite

import "crows.example/crows/internal/store/sqlstore"

// reader is a Read. Statements that are put off run in one transaction, which takes the log's locks
// once for all of them.
type reader struct {
	tx

	pool    *pool
	pending []func(*conn) error
}

func (p *pool) reader() *reader { return &reader{tx: tx{Querier: p}, pool: p} }

func (r *reader) Later(each func(sqlstore.Row) error, query string, args ...any) error {
	r.pending = append(r.pending, func(c *conn) error { return c.Query(each, query, args...) })
	return nil
}

func (r *reader) Query(each func(sqlstore.Row) error, query string, args ...any) error {
	if len(r.pending) == 0 {
		return r.pool.Query(each, query, args...)
	}
	if err := r.Later(each, query, args...); err != nil {
		return err
	}
	return r.Flush()
}

func (r *reader) Flush() error {
	pending := r.pending
	r.pending = nil
	return r.pool.lend(func(c *conn) error {
		if err := c.Exec(`BEGIN`); err != nil {
			return err
		}
		defer func() { _ = c.Exec(`COMMIT`) }() // fails only where SQLite has ended it by itself
		for _, statement := range pending {
			if err := statement(c); err != nil {
				return err
			}
		}
		return nil
	})
}
