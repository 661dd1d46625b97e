package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
	source, err := sql.Open("sqlite", addressAs("ro", path, []string{waitForLocks, "synchronous(FULL)"}))
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = source.ExecContext(ctx, `VACUUM INTO $1`, dest)
	return err
}
