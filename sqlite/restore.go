package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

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
