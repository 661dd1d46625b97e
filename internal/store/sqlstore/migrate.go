package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Migrate brings a database up to the last of the files in the folder "migrations". The caller
// keeps other processes from doing so at the same time.
func Migrate(ctx context.Context, dialect goose.Dialect, db *sql.DB, files fs.FS) error {
	migrations, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, migrations, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case stored > known:
		return fmt.Errorf("a newer version of Crows made it (its format is %d, and this version knows up to %d), so upgrade Crows, or go back to a backup from before the upgrade", stored, known)
	case stored < known:
		_, err = provider.Up(ctx)
	}
	return err
}
