package sqlite

import (
	"context"
	"time"

	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/wait"
)

// The sizes of one step, which is as long as another Write may have to wait.
const (
	purgeBatch = 128 << 10 // bytes
	pageBatch  = 128
)

func (t *tx) Changed(room int64) { t.changed = append(t.changed, room) }
func (t *tx) Erased()            { t.erased = true }
func (t *tx) Deleted(room int64) { t.deleted = append(t.deleted, room) }

// scrub takes deleted rooms, and all that was erased, out of the store's files. What is left to do
// is in the store, so after a failure or a crash the next start does it.
func (s *db) scrub(ctx context.Context, rooms []int64) error {
	for _, room := range rooms {
		if err := s.take(ctx, purge(room)); err != nil {
			return err
		}
	}
	// One at a time, or their steps would add up to a long commit.
	s.wiping <- struct{}{}
	defer func() { <-s.wiping }()
	if err := s.take(ctx, (*tx).wipeSomePages); err != nil {
		return err
	}
	return s.writer.emptyLog(ctx)
}

// take repeats a step, each time in a Write of its own, until its work is done.
func (s *db) take(ctx context.Context, next step) error {
	return sqlstore.InSteps(ctx, func() (done bool, err error) {
		err = s.writer.write(ctx, func(t *tx) (err error) {
			done, err = next(t)
			return err
		})
		return done, err
	})
}

// step does a little of some work, and is repeated until that is done.
type step func(*tx) (done bool, err error)

func purge(room int64) step {
	return func(t *tx) (bool, error) { return sqlstore.Purge(t, room, purgeBatch) }
}

// resumeScrub does what was left undone when the store was last in use.
func (s *db) resumeScrub(ctx context.Context) {
	s.Resume(ctx)
	if rooms, err := sqlstore.DeletedRooms(s.readers); err == nil {
		_ = s.scrub(ctx, rooms)
	}
}

// wipeSomePages goes once through a file whose stains nobody has followed: a backup, or an older format.
func (t *tx) wipeSomePages() (done bool, err error) {
	first, err := sqlstore.Value[int64](t, `SELECT next_page FROM scrub`)
	if err != nil || first == 0 {
		return true, err
	}
	size, err := sqlstore.Value[int64](t, `PRAGMA page_count`)
	if err != nil {
		return false, err
	}
	next := first + pageBatch
	for number := first; number < next && number <= size; number++ {
		if err := wipePage(t, number); err != nil {
			return false, err
		}
	}
	if next > size {
		next = 0
	}
	return next == 0, t.Exec(`UPDATE scrub SET next_page = $1`, next)
}

// emptyLog moves the write-ahead log into the file and cuts it to nothing. Readers are in its way,
// and it in that of Writes, so it tries briefly and often. While a long reader, such as a backup,
// needs the log, that is left to the first commit after it.
func (w *writer) emptyLog(ctx context.Context) error {
	for range 20 {
		var emptied bool
		err := w.between(ctx, func(c *conn) error {
			emptied = w.truncateLog(c, "busy_timeout(5)")
			return nil
		})
		if emptied || err != nil {
			return err
		}
		if err := wait.For(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) truncateLog(c *conn, patience string) (emptied bool) {
	defer func() { w.lingering = !emptied }()
	if w.commit(c, nil) != nil { // the last commit's stains can be found only while it is in the log
		return false
	}
	// This pragma acts when it is prepared, so it cannot be kept prepared.
	set := func(pragma string) {
		if stmt, err := c.raw.Prepare("PRAGMA " + pragma); err == nil {
			stmt.Close()
		}
	}
	set(patience)
	defer set(waitForLocks)
	busy, err := sqlstore.Value[bool](c, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err == nil && !busy
}
