package sqlite

import (
	"context"
	"time"

	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/wait"
)

// Erased text leaves the files in two stages. At once, secure_delete overwrites its rows and the log
// is emptied. But where SQLite once moved a row to another page, which happens to about one in two
// hundred, a copy may remain in the unused part of the old page. VACUUM removes those later.

// purgeBatch is about how many bytes one Write removes of a deleted room, while others wait.
const purgeBatch = 128 << 10

func (t *tx) Changed(room int64) { t.changed = append(t.changed, room) }
func (t *tx) Erased()            { t.erased = true }
func (t *tx) Deleted(room int64) { t.erased, t.deleted = true, append(t.deleted, room) }

// scrub purges deleted rooms, and empties the log. The store records what is left to do, so after a
// failure or a crash the next start does it.
func (s *db) scrub(ctx context.Context, rooms []int64) error {
	for _, room := range rooms {
		if err := wait.InSteps(ctx, func() (bool, error) { return s.purgeSome(ctx, room) }); err != nil {
			return err
		}
	}
	return s.writer.emptyLog(ctx)
}

func (s *db) purgeSome(ctx context.Context, room int64) (done bool, err error) {
	err = s.writer.write(ctx, func(t *tx) (err error) {
		t.Erased()
		done, err = sqlstore.Purge(t, room, purgeBatch)
		return err
	})
	return done, err
}

// resumeScrub does what was left undone when the store was last in use.
func (s *db) resumeScrub(ctx context.Context) {
	if rooms, err := sqlstore.DeletedRooms(s.readers); err == nil {
		_ = s.scrub(ctx, rooms)
	}
}

// emptyLog moves the write-ahead log into the file and cuts it to nothing. It has to wait for readers
// while Writes wait for it, so it tries briefly and often. If a long reader, such as a backup, needs
// the log, the first commit after that reader empties it.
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

func (w *writer) truncateLog(c *conn, timeout string) (emptied bool) {
	c.set(timeout)
	defer c.set(waitForLocks)
	busy, err := sqlstore.Value[bool](c, `PRAGMA wal_checkpoint(TRUNCATE)`)
	w.logToEmpty = err != nil || busy
	w.spare.covered = 0 // the file may have shrunk, or the spare be gone
	return !w.logToEmpty
}
