package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup copies the store at path, as it is at one moment, to a new file. The store may be in use.
// The copy is itself a store: to restore it, put it in an empty folder under the original's name.
func Backup(ctx context.Context, path, dest string) error {
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no store to back up at %s (%w), so check the path", path, errors.Unwrap(err))
	}
	if err := create(dest); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, so choose a new name for the backup", dest)
	} else if err != nil {
		return fmt.Errorf("cannot write the backup %s: %w", dest, explain(err))
	}
	if err := copyTo(ctx, path, dest); err != nil {
		os.Remove(dest)
		return fmt.Errorf("cannot back up %s to %s: %w", path, dest, explain(err))
	}
	return nil
}

func copyTo(ctx context.Context, path, dest string) error {
	path, pathErr := filepath.Abs(path)
	dest, destErr := filepath.Abs(dest) // so that SQLite cannot take it for a URI
	if err := errors.Join(pathErr, destErr); err != nil {
		return err
	}
	source, err := sql.Open("sqlite", address(path, []string{waitForLocks, "synchronous(FULL)"}))
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = source.ExecContext(ctx, `VACUUM INTO $1`, dest)
	return err
}
