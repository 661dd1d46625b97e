package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"crows.example/crows/sqlite"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a backup the home's store, and keep the old one aside",
		Long: `Check a file that "crows backup" made, and make a copy of it the home's SQLite store. Stop the server
first. The store that was there stays beside it under a new name, so restoring that undoes this.`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.restore(cmd.Context(), args[0]) },
	}
}

func (a *app) restore(ctx context.Context, backup string) error {
	cfg, err := a.settings()
	switch {
	case err != nil:
		return err
	case cfg.DatabaseURL != "":
		return errors.New("this store is in PostgreSQL; stop every server, make a new database, and fill it with `pg_restore --no-owner --dbname URL FILE`")
	case cfg.URL != "" && !isLoopback(cfg.URL):
		return fmt.Errorf("a restore replaces the store's own files, and CROWS_URL names another machine; run it there, or unset CROWS_URL to restore into %s", cfg.Home)
	}
	old, err := sqlite.Restore(ctx, backup, cfg.StorePath())
	if err == nil {
		a.out.Printf("Restored %s from %s.\n", cfg.StorePath(), backup)
	}
	if old != "" {
		a.out.Printf("The store that was there is now %s. Delete it once you no longer need it.\n", old)
	}
	return err
}
