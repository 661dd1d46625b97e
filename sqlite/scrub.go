package sqlite

import (
	"context"
	"errors"
	"os"
	"time"

	"zombiezen.com/go/sqlite"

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
	_ = c.set(timeout) // which touches no file, and so cannot fail
	defer func() { _ = c.set(waitForLocks) }()
	busy, err := sqlstore.Value[bool](c, `PRAGMA wal_checkpoint(TRUNCATE)`)
	w.logToEmpty = err != nil || busy
	w.spare.covered = 0 // the file may have shrunk, or the spare be gone
	return !w.logToEmpty
}

const (
	// The store is idle after a second without a Write, and one more for each idleBytes in use. A larger
	// file takes longer to rebuild, and a Write undoes that work, so it waits for a longer lull.
	idleBytes = 8 << 20
	// vacuumRetry is the pause after a VACUUM that failed, most likely for want of space. A new erasure ends it.
	vacuumRetry = time.Hour
)

// shrinkable lets a file give up its free pages. It takes effect in a new file, or through a VACUUM.
const shrinkable = "auto_vacuum(INCREMENTAL)"

func copyPath(path string) string { return path + ".vacuum" }

// vacuumWhenIdle rebuilds the file after erasures, which also gives their space back to the disk.
func (s *db) vacuumWhenIdle(ctx context.Context) {
	var (
		failedOn int64 // erasures
		failedAt time.Time
	)
	os.Remove(copyPath(s.path)) // a crash may have left it
	for wait.For(ctx, time.Second) == nil {
		erasures, _ := sqlstore.Value[int64](s.readers, `SELECT erasures FROM scrub`) // a failure counts as none, for a second
		if erasures == 0 || erasures == failedOn && time.Since(failedAt) < vacuumRetry {
			continue
		}
		used, err := sqlstore.Value[int64](s.readers,
			`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
		if err == nil {
			err = s.vacuum(ctx, erasures, time.Duration(1+used/idleBytes)*time.Second)
		}
		if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, errLocked) && !s.shrink(ctx) {
			failedOn, failedAt = erasures, time.Now()
		}
	}
}

// shrink gives the file's free pages back to the disk, in small Writes, and reports whether there were
// any. Unlike VACUUM it needs no room for a copy.
func (s *db) shrink(ctx context.Context) (shrunk bool) {
	err := wait.InSteps(ctx, func() (done bool, err error) {
		free, err := sqlstore.Value[int](s.readers, `SELECT freelist_count FROM pragma_freelist_count, pragma_auto_vacuum WHERE auto_vacuum > 0`)
		if free == 0 || err != nil {
			return true, err
		}
		shrunk = true
		return false, s.writer.write(ctx, func(t *tx) error { return t.Exec(`PRAGMA incremental_vacuum(32)`) })
	})
	return errors.Join(err, s.writer.emptyLog(ctx)) == nil && shrunk
}

// vacuum rebuilds the file if nobody has written for a while, and takes the erasures off the count.
func (s *db) vacuum(ctx context.Context, erasures int64, lull time.Duration) error {
	idle, stop := s.writer.untilNextWrite(ctx, lull)
	defer stop()
	if idle.Err() != nil {
		return idle.Err()
	}
	defer func() { _ = s.writer.emptyLog(ctx) }() // a VACUUM that failed may have filled it too
	// The checkpoint is left until Writes can go on.
	return withConn(s.path, []string{shrinkable, "wal_autocheckpoint(0)"}, func(c *conn) error {
		err := s.writer.between(idle, func(witness *conn) error {
			if err := rebuild(idle, s.path, c, witness); err != nil {
				return explain(err)
			}
			return c.Exec(`UPDATE scrub SET erasures = erasures - $1`, erasures)
		})
		if err != nil {
			return err
		}
		return c.Exec(`PRAGMA wal_checkpoint(PASSIVE)`)
	})
}

// rebuild does what VACUUM does, in two halves: it writes a clean copy, and then has SQLite restore
// that over the store in one transaction. Unlike VACUUM, it can be stopped in the second half too.
// The witness is another connection, which tells whether any process has committed since the copy.
func rebuild(ctx context.Context, path string, c, witness *conn) error {
	before, err := sqlstore.Value[int64](witness, `PRAGMA data_version`)
	if err != nil {
		return err
	}
	defer os.Remove(copyPath(path))
	if err := errors.Join(create(copyPath(path)), c.set("synchronous(OFF)")); err != nil { // the copy need not outlive a crash
		return err
	}
	if err := errors.Join(c.copyInto(ctx, copyPath(path)), c.set("synchronous(FULL)")); err != nil {
		return err
	}
	clean, err := connect(copyPath(path), sqlite.OpenReadOnly, nil)
	if err != nil {
		return err
	}
	defer clean.close()
	restore, err := sqlite.NewBackup(c.raw, "main", clean.raw, "main")
	if err != nil {
		return err
	}
	more, err := restore.Step(1) // which takes the lock for writing
	if err == nil {
		var now int64
		if now, err = sqlstore.Value[int64](witness, `PRAGMA data_version`); err == nil && now != before {
			err = errLocked
		}
	}
	for more && err == nil {
		syncLog(path)
		if err = ctx.Err(); err == nil {
			more, err = restore.Step(512)
		}
	}
	return errors.Join(err, restore.Close()) // which rolls back, unless the last step has committed
}

// syncLog sends the log to the disk as it grows, or a Write might wait while one commit sends it all.
// SQLite holds no lock on that file which closing it could drop.
func syncLog(path string) {
	if log, err := os.OpenFile(path+"-wal", os.O_WRONLY, 0); err == nil {
		_ = log.Sync() // the commit syncs it too
		log.Close()
	}
}

// untilNextWrite gives a context that the next Write cancels. It is cancelled already if there was a
// Write within the lull.
func (w *writer) untilNextWrite(ctx context.Context, lull time.Duration) (context.Context, context.CancelFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx, w.interrupt = context.WithCancel(ctx)
	if time.Since(w.lastWrite) < lull {
		w.interrupt()
	}
	return ctx, w.interrupt
}
