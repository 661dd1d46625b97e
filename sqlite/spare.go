package sqlite

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"syscall"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// A commit goes into the log, and only later into the file. If by then the file cannot grow, the log
// can never be emptied, and once it has filled the disk nothing can be written, not even a deletion.
// So a commit may add pages only if their space is set aside, in a spare file. When the disk is
// full, that file is removed, which leaves room to empty the log and to delete.

const (
	// spareMargin is what is set aside beyond the pages that are only in the log.
	spareMargin = 1 << 20
	// spareAhead is set aside in advance, so that most commits need not look at the files.
	spareAhead = 256 << 10
)

func sparePath(path string) string { return path + ".spare" }

// spare keeps track of the space that is set aside. Only the holder of the writer's connection uses it.
type spare struct {
	store    string // its path
	pageSize int64
	covered  int64 // the size up to which the store is known to have room
}

// cover makes sure that the file can take all pages of the open transaction.
func (s *spare) cover(c *conn) error {
	pages, err := sqlstore.Value[int64](c, `PRAGMA page_count`)
	size := pages * s.pageSize
	if err != nil || size <= s.covered {
		return err
	}
	file, err := os.Stat(s.store)
	if err != nil {
		return err
	}
	if size <= file.Size() {
		s.covered = file.Size()
		return nil
	}
	size += spareAhead
	if !mayHaveSize(size + spareMargin) {
		return explain(syscall.ENOSPC)
	}
	if err := fill(sparePath(s.store), size+spareMargin-file.Size()); err != nil {
		return explain(err)
	}
	s.covered = size
	return nil
}

// fill lengthens a file to a size, or as far as it can while leaving room for the server's small
// files. Its bytes are random, since some file systems keep zeros for free.
func fill(path string, size int64) error {
	const leftFree = 64 << 10
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	has, err := file.Seek(0, io.SeekEnd)
	if err != nil || has >= size {
		return err
	}
	if added, err := io.CopyN(file, rand.Reader, size-has); err != nil {
		_ = file.Truncate(has + max(added-leftFree, 0))
		return syscall.ENOSPC // or a quota, which each system calls by another name
	}
	return nil
}

// withoutSpare lends fn the space of a store's spare file. It takes the space back at once, or
// whatever filled the disk would fill that too.
func withoutSpare(path string, fn func()) {
	os.Remove(sparePath(path))
	fn()
	_ = fill(sparePath(path), spareMargin)
}

// commitAlone commits one job. If the disk is full, it tries again with the space of the spare file
// and of the log.
func (w *writer) commitAlone(c *conn, j *job) error {
	err := w.commit(c, j)
	if !errors.Is(err, store.ErrFull) {
		return err
	}
	const waitForReaders = "busy_timeout(100)"
	withoutSpare(w.spare.store, func() {
		w.truncateLog(c, waitForReaders)
		err = w.commit(c, j)
		if errors.Is(err, store.ErrFull) && j.tx.erased {
			// Overwriting a large attachment takes its size in the log. This leaves that to VACUUM.
			err = errors.Join(c.set("secure_delete(FAST)"), w.commit(c, j), c.set("secure_delete(ON)"))
		}
		w.truncateLog(c, waitForReaders)
	})
	return err
}
