package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"time"

	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/wait"
)

const (
	// The store is idle after a second without a Write, and one more for each idleBytes in use. The end
	// of a VACUUM cannot be interrupted and grows with the file, so a larger one waits for a longer lull.
	idleBytes = 8 << 20
	// vacuumRetry is the pause after a VACUUM that failed, most likely for want of space. A new erasure ends it.
	vacuumRetry = time.Hour
)

// shrinkable lets a file give up its free pages. It takes effect in a new file, or through a VACUUM.
const shrinkable = "auto_vacuum(INCREMENTAL)"

// vacuumPragmas keep the new copy out of memory, and leave the checkpoint until Writes can go on.
var vacuumPragmas = []string{shrinkable, "synchronous(FULL)", "secure_delete(ON)", "temp_store(FILE)", "wal_autocheckpoint(0)"}

// vacuumWhenIdle rebuilds the file after erasures, which also gives their space back to the disk.
func (s *db) vacuumWhenIdle(ctx context.Context) {
	var (
		failedOn int64 // erasures
		failedAt time.Time
	)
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
	err := sqlstore.InSteps(ctx, func() (done bool, err error) {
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
	return withConn(s.path, vacuumPragmas, func(c *conn) error {
		err := s.writer.between(idle, func(*conn) error {
			if _, err := c.raw.(driver.ExecerContext).ExecContext(idle, `VACUUM`, nil); err != nil {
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
