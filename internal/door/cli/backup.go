package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"crows.example/crows/postgres"
	"crows.example/crows/sqlite"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup [FILE]",
		Short: "Copy the home's store to a new file, also while a server runs",
		Long: `Copy the home's SQLite store, as it is at one moment, to a new file. Given a folder, or nothing,
it names the file by the time. crows.yaml and the owner's token are not in the copy.

"crows restore" puts it back.`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.backup(cmd.Context(), strings.Join(args, "")) },
	}
}

func (a *app) backup(ctx context.Context, dest string) error {
	cfg, err := a.settings()
	switch {
	case err != nil:
		return err
	case cfg.DatabaseURL != "":
		return errors.New("this store is in PostgreSQL; back it up with pg_dump")
	case cfg.URL != "" && !isLoopback(cfg.URL):
		return fmt.Errorf("a backup is made of the store's own files, and CROWS_URL names another machine; run it there, or unset CROWS_URL to back up %s", cfg.Home)
	}
	if info, err := os.Stat(dest); dest == "" || err == nil && info.IsDir() {
		dest = filepath.Join(dest, time.Now().Format("crows-20060102-150405.db"))
	}
	if err := sqlite.Backup(ctx, cfg.StorePath(), dest); err != nil {
		return err
	}
	info, err := os.Stat(dest)
	if err != nil {
		return err
	}
	a.out.Printf("Backed up %s to %s (%s).\n", cfg.StorePath(), dest, humanize.IBytes(uint64(info.Size())))
	return nil
}

func (a *app) moveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "move [DATABASE_URL]",
		Short: "Move the home's SQLite store into a new PostgreSQL database",
		Long: `Copy the home's whole SQLite store into PostgreSQL, at the given URL or CROWS_DATABASE_URL: all of it
or nothing. Stop the server first. The database must be one that Crows has not used yet, and crows.db
stays as it was.`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.flags.DatabaseURL = strings.Join(args, "")
			return a.move(cmd.Context())
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
}

func (a *app) move(ctx context.Context) error {
	cfg, err := a.settings()
	if err != nil {
		return err
	} else if cfg.DatabaseURL == "" {
		return misuse("there is no database to move to; give its postgres:// URL, or set CROWS_DATABASE_URL")
	}
	if _, err := os.Stat(cfg.StorePath()); err != nil {
		return fmt.Errorf("there is no store to move at %s (%w); check CROWS_HOME", cfg.StorePath(), errors.Unwrap(err))
	}
	from, err := sqlite.Open(ctx, cfg.StorePath())
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := postgres.Open(ctx, cfg.DatabaseURL)
	if err != nil {
		return err
	}
	defer to.Close()
	return a.done(postgres.Move(ctx, from, to),
		"Moved %s into PostgreSQL; the file stays as it was.\nStart each server with CROWS_DATABASE_URL and the same CROWS_TOKEN.", cfg.StorePath())
}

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
