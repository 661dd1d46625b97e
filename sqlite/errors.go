package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"crows.example/crows/internal/store"
)

var (
	errDamaged = errors.New("the file is damaged or is not a Crows store, so put a backup in its place with `crows restore`, or move it away")
	errLocked  = errors.New("another program keeps the store's file locked, so close that program and try again")
)

// explain adds the fix to a failure of the disk or the file.
func explain(err error) error {
	var (
		failure *sqlite.Error
		path    *fs.PathError
		code    int
	)
	if errors.As(err, &failure) {
		code = failure.Code()
	}
	switch kind := code & 0xff; {
	case errors.Is(err, store.ErrFull):
		return err
	// A quota or a limit on a file's size shows as a failed write.
	case kind == lib.SQLITE_FULL, code == lib.SQLITE_IOERR_WRITE, code == lib.SQLITE_IOERR_SHMSIZE, errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%w, so free some space on it and try again", store.ErrFull)
	case kind == lib.SQLITE_NOTADB, kind == lib.SQLITE_CORRUPT:
		return errDamaged
	case kind == lib.SQLITE_READONLY, kind == lib.SQLITE_CANTOPEN, kind == lib.SQLITE_PERM:
		return errors.New("it is not a file that this user may write, so mend its permissions or choose another place")
	case kind == lib.SQLITE_BUSY:
		return errLocked
	case errors.As(err, &path):
		return fmt.Errorf("its folder cannot be written (%w), so mend its permissions or choose another place", path.Err)
	}
	return err
}
