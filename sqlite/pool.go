package sqlite

import (
	"errors"
	"sync"

	"zombiezen.com/go/sqlite"

	"crows.example/crows/internal/store/sqlstore"
)

const maxReaders = 4

var errReadOnly = errors.New("a Read cannot write")

// pool lends a reading connection for one statement at a time, or a few that go together, so each sees
// every earlier commit and none holds up a checkpoint for long.
type pool struct {
	path  string
	seats chan struct{} // one is taken for each connection that is lent

	mu     sync.Mutex
	idle   []*conn // the last one is the warmest
	closed bool
}

func newPool(path string) *pool {
	return &pool{path: path, seats: make(chan struct{}, maxReaders)}
}

func (p *pool) Exec(string, ...any) error          { return errReadOnly }
func (p *pool) Demand(error, string, ...any) error { return errReadOnly }

func (p *pool) Query(each func(sqlstore.Row) error, query string, args ...any) error {
	return p.lend(func(c *conn) error { return c.Query(each, query, args...) })
}

func (p *pool) lend(fn func(*conn) error) error {
	p.seats <- struct{}{}
	defer func() { <-p.seats }()
	c, err := p.take()
	if err != nil {
		return err
	}
	defer p.put(c)
	return fn(c)
}

func (p *pool) take() (*conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, sqlstore.ErrClosed
	}
	if len(p.idle) == 0 {
		return connect(p.path, sqlite.OpenReadWrite, readerPragmas)
	}
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return c, nil
}

func (p *pool) put(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// close waits for the statements in progress.
func (p *pool) close() (err error) {
	for range maxReaders {
		p.seats <- struct{}{}
		defer func() { <-p.seats }()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		err = errors.Join(err, c.close())
	}
	p.idle, p.closed = nil, true
	return err
}
