package sqlite

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// tx is a Read or one run of a Write, with what is to happen after its commit.
type tx struct {
	sqlstore.Querier

	news    []store.News
	turns   []record.Turn
	jobs    []store.Job
	changed []int64 // rooms
	erased  bool    // it removed text that must leave the files
	deleted []int64 // rooms
}

func (t *tx) Later(each func(sqlstore.Row) error, query string, args ...any) error {
	return t.Query(each, query, args...)
}

func (t *tx) Flush() error { return nil }

func (t *tx) Together(statements func() error) error { return statements() }

// Lock has nothing to do, since Writes run one after another.
func (t *tx) Lock(string, ...any) error { return nil }

func (t *tx) Announce(news store.News) { t.news = append(t.news, news) }

func (t *tx) Dispatch(turn record.Turn) error {
	t.turns = append(t.turns, turn)
	return nil
}

func (t *tx) Queued(job store.Job) error {
	t.jobs = append(t.jobs, job)
	return nil
}

// writer commits Writes in groups, with no timer and no goroutine of its own: whichever caller gets
// the connection commits all that queued up during the commit before.
type writer struct {
	host *sqlstore.Host
	conn chan *conn // holds the connection while nobody has it; closed with the store

	hosted atomic.Bool // this process runs the turns, so its commits need no mail

	// These belong to whoever has conn.
	spare      spare
	logToEmpty bool // the last try to empty the log failed, so erased text may be in it

	mu        sync.Mutex
	queue     []*job
	lastWrite time.Time
	interrupt func() // ends the work that is done while nobody writes
}

type job struct {
	fn       func(*tx) error
	tx       tx
	err      error
	panicked bool
	done     chan struct{}
}

func newWriter(c *conn, spare spare, host *sqlstore.Host) *writer {
	w := &writer{host: host, spare: spare, conn: make(chan *conn, 1), lastWrite: time.Now(), interrupt: func() {}}
	w.conn <- c
	return w
}

func (w *writer) write(ctx context.Context, fn func(*tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	j := &job{fn: fn, done: make(chan struct{})}
	w.mu.Lock()
	w.queue, w.lastWrite = append(w.queue, j), time.Now()
	w.interrupt()
	w.mu.Unlock()

	select {
	case <-j.done:
	case <-ctx.Done():
		if w.withdraw(j) {
			return ctx.Err()
		}
	case c, open := <-w.conn:
		if open {
			w.lead(c)
		} else if w.withdraw(j) {
			return sqlstore.ErrClosed
		}
	}
	<-j.done
	if j.panicked {
		panic(j.err)
	}
	return j.err
}

// withdraw takes a job out of the queue, and reports false if it has been begun.
func (w *writer) withdraw(j *job) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.Index(w.queue, j)
	if i >= 0 {
		w.queue = slices.Delete(w.queue, i, i+1)
	}
	return i >= 0
}

// lead commits the queue. A group that fails is run again job by job, so that each gets the outcome
// that it would have had alone. That is rare, and savepoints would cost every job.
func (w *writer) lead(c *conn) {
	defer func() { w.conn <- c }()
	w.mu.Lock()
	group := w.queue
	w.queue = nil
	w.mu.Unlock()

	if len(group) > 1 && w.commit(c, group...) == nil {
		w.finish(c, group)
		return
	}
	for i, j := range group {
		if err := w.commitAlone(c, j); err != nil {
			j.err = err
		}
		w.finish(c, group[i:i+1])
	}
}

// commit runs jobs in one transaction. A job that fails before it has changed anything, as a
// refusal does, leaves the others be.
func (w *writer) commit(c *conn, jobs ...*job) (err error) {
	if err := c.Exec(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			c.rollBack()
		}
	}()
	adds := false // a job has written, other than to erase
	for _, j := range jobs {
		c.touched = false
		j.run(c)
		if j.err == nil && j.tx.erased {
			j.err = c.Exec(`UPDATE scrub SET erasures = erasures + 1`)
		}
		if j.err == nil && !w.hosted.Load() {
			j.err = j.tx.mail()
		}
		if j.err != nil && c.touched {
			return j.err
		}
		adds = adds || c.touched && !j.tx.erased
	}
	if adds {
		if err := w.spare.cover(c); err != nil {
			return err
		}
	}
	return c.Exec(`COMMIT`)
}

// run runs the job, and keeps a panic so that it is raised on the goroutine that asked for the Write.
func (j *job) run(c *conn) {
	defer func() {
		if cause := recover(); cause != nil {
			j.err, j.panicked = fmt.Errorf("%v\n%s", cause, debug.Stack()), true
		}
	}()
	j.tx, j.panicked = tx{Querier: c}, false
	j.err = j.fn(&j.tx)
}

// finish does what follows a commit. The connection is still held, so news keeps commit order.
func (w *writer) finish(c *conn, jobs []*job) {
	if w.logToEmpty {
		w.truncateLog(c, "busy_timeout(0)")
	}
	for _, j := range jobs {
		if j.err == nil {
			w.host.Hear(j.tx.news...)
			w.host.Take(j.tx.turns...)
			w.host.TakeJobs(j.tx.jobs...)
		}
		close(j.done)
	}
}

// between runs fn while no commit is in progress.
func (w *writer) between(ctx context.Context, fn func(*conn) error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case c, open := <-w.conn:
		if !open {
			return sqlstore.ErrClosed
		}
		defer func() { w.conn <- c }()
		return fn(c)
	}
}

func (w *writer) close() error {
	w.mu.Lock()
	w.interrupt()
	w.mu.Unlock()
	c := <-w.conn
	close(w.conn)
	return c.close()
}
