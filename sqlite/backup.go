package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"zombiezen.com/go/sqlite"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// Backup copies the store at path, as it is at one moment, to a new file. The store may be in use.
// The copy is itself a store, which [Restore] puts back. It gets its name only once it is whole.
func Backup(ctx context.Context, path, dest string) error {
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no store to back up at %s (%w), so check the path", path, errors.Unwrap(err))
	}
	taken := fmt.Errorf("%s exists already, so choose a new name for the backup", dest)
	if exists(dest) {
		return taken
	}
	partial, err := createPartial(dest)
	if err != nil {
		return fmt.Errorf("cannot write the backup %s: %w", dest, explain(err))
	}
	defer os.Remove(partial)
	if err := copyTo(ctx, path, partial); err != nil {
		return fmt.Errorf("cannot back up %s to %s: %w", path, dest, explain(err))
	}
	if exists(dest) {
		return taken
	}
	return rename(partial, dest)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// createPartial makes an empty file that is to become dest, and gives its absolute path.
func createPartial(dest string) (string, error) {
	dest, err := filepath.Abs(dest) // so that SQLite cannot take it for a URI
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(dest), filepath.Base(dest)+".*.partial")
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

// rename renames a file so that a power cut does not undo it, where the system can.
func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(to)); err == nil {
		_ = folder.Sync() // Windows cannot
		folder.Close()
	}
	return nil
}

// copyTo copies a database into an empty file, and changes nothing in the original.
func copyTo(ctx context.Context, path, dest string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	source, err := connect(path, sqlite.OpenReadOnly, []string{waitForLocks, "synchronous(FULL)"})
	if err != nil {
		return err
	}
	defer source.close()
	return source.copyInto(ctx, dest)
}

var errInUse = errors.New("the store is in use, so stop the server and any other crows command first")

// Restore makes a copy of a backup the store at path. It changes nothing unless the backup is sound
// and no process has the store open. The store that was there, if any, is kept at the path it gives.
func Restore(ctx context.Context, backup, path string) (old string, err error) {
	if info, err := os.Stat(backup); err != nil || info.IsDir() {
		return "", fmt.Errorf("there is no file at %s, so check the backup's path", backup)
	}
	if old, err = restore(ctx, backup, path); err != nil {
		return old, fmt.Errorf("cannot restore %s: %w", backup, explain(err))
	}
	return old, nil
}

func restore(ctx context.Context, backup, path string) (old string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	opening, err := lockSetUp(path)
	if err != nil {
		return "", err
	}
	defer opening.Close()
	running, err := lockTurns(path)
	if errors.Is(err, store.ErrBusy) {
		return "", errInUse
	} else if err != nil {
		return "", err
	}
	defer running.Close()

	partial, err := createPartial(path)
	if err != nil {
		return "", err
	}
	defer os.Remove(partial)
	if err := copyChecked(ctx, backup, partial); err != nil {
		return "", err
	}
	if inUse(path) {
		return "", errInUse
	}
	if old, err = setAside(path); err != nil {
		return "", err
	}
	return old, rename(partial, path)
}

// copyChecked copies a backup, and brings the copy up to this version's format if it is sound.
func copyChecked(ctx context.Context, backup, dest string) error {
	unsound := errors.New("it is damaged or is not a backup of Crows, so choose another")
	err := copyTo(ctx, backup, dest)
	if err == nil {
		err = withConn(dest, nil, func(c *conn) error {
			if verdict, err := sqlstore.Value[string](c, `PRAGMA integrity_check(1)`); err != nil {
				return err
			} else if verdict != "ok" {
				return unsound
			}
			ours, err := c.hasTables("goose_db_version", "crows", "rooms", "messages")
			if err == nil && !ours {
				return unsound
			}
			return err
		})
	}
	if errors.Is(explain(err), errDamaged) {
		return unsound
	} else if err != nil {
		return err
	}
	return migrate(ctx, dest)
}

// inUse reports whether any process has a store open, even one that only reads. If none has, the
// log is moved into the file, unless that is damaged.
func inUse(path string) bool {
	err := withConn(path, []string{"locking_mode(EXCLUSIVE)"}, func(c *conn) error { return c.Exec(`BEGIN EXCLUSIVE`) })
	return errors.Is(err, errLocked)
}

// setAside renames a store with the files beside it, which SQLite would take for part of the next.
// It gives the store's new path, or "" if there was none.
func setAside(path string) (string, error) {
	stem := path + time.Now().Format(".replaced-20060102-150405")
	aside := stem
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprint(stem, "-", n)
	}
	os.Remove(path + "-shm") // only an index of the log, which SQLite makes anew
	for _, suffix := range []string{"-wal", "-journal", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return "", err
		}
	}
	if !exists(aside) {
		return "", nil
	}
	return aside, nil
}
