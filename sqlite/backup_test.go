package sqlite

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

func says(f *storetest.Fixture, err error, want string) {
	f.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		f.Errorf("got %v, want %q", err, want)
	}
}

// crash gives a new store's path, with the files as a kill would leave them now.
func crash(f *storetest.Fixture) (path string) {
	s, path := f.Store.(*db), filepath.Join(f.TempDir(), "crows.db")
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(s.path + suffix)
		f.Must(err)
		f.Must(os.WriteFile(path+suffix, content, 0o600))
	}
	return path
}

func TestBackupOfARunningStore(t *testing.T) {
	f, s := newStore(t)
	room, dest := f.Room("n"), filepath.Join(t.TempDir(), "it's a backup.db")
	f.Start()
	f.Say(room, "walnut")
	f.Dispatch(storetest.Turn(room, 0, record.Open))
	f.Must(Backup(t.Context(), s.path, dest))
	f.Say(room, "walnut, later")

	says(f, Backup(t.Context(), s.path, dest), "exists already")
	says(f, Backup(t.Context(), s.path+"x", dest), "no store")
	restored := storetest.Open(t, opener(t, dest))
	f.Equal(restored.Search("walnut", room), []store.Hit{{Room: room.ID, Seq: 1}})
	f.Equal(storetest.Await(t, restored.Start().Taken), storetest.Turn(room, 0, record.Open))
}

// watchful is a context that runs look whenever it is asked whether it has ended.
type watchful struct {
	context.Context

	look func()
}

func (w watchful) Done() <-chan struct{} {
	w.look()
	return w.Context.Done()
}

func TestUnfinishedBackupHasAnotherName(t *testing.T) {
	f, s := newStore(t)
	folder := t.TempDir()
	dest := filepath.Join(folder, "backup.db")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	says(f, Backup(watchful{ctx, func() {
		if ctx.Err() == nil && exists(dest) {
			t.Error("a kill now would leave a damaged file under the backup's name")
		}
		cancel()
	}}, s.path, dest), "canceled")
	left, err := os.ReadDir(folder)
	f.Must(err)
	f.Equal(len(left), 0)
}

func TestRestoreOverAStaleLog(t *testing.T) {
	f, s := newStore(t)
	room, backup := f.Room("n"), filepath.Join(t.TempDir(), "backup.db")
	f.Say(room, "walnut")
	f.Must(Backup(t.Context(), s.path, backup))
	then := f.Contents()
	f.Say(room, strings.Repeat("hazel ", 5000))

	for name, harm := range map[string]func(path string) error{
		"killed":  func(string) error { return nil },
		"removed": os.Remove,
		"damaged": func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("junk"), 5000), 0o600) },
	} {
		path := crash(f)
		f.Must(harm(path))
		old, err := Restore(t.Context(), backup, path)
		f.Must(err)
		f.Equal([]any{name, old != ""}, []any{name, name != "removed"})
		f.Equal(storetest.Open(t, opener(t, path)).Contents(), then)
		if name == "killed" {
			f.Equal(storetest.Open(t, opener(t, old)).Contents(), f.Contents())
		}
	}
}

func TestRestoreRefuses(t *testing.T) {
	f, s := newStore(t)
	f.Say(f.Room("n"), strings.Repeat("walnut ", 5000))
	folder, before := t.TempDir(), f.Contents()
	file := func(name string, content []byte) string {
		f.Must(os.WriteFile(filepath.Join(folder, name), content, 0o600))
		return filepath.Join(folder, name)
	}
	backup := filepath.Join(folder, "backup.db")
	f.Must(Backup(t.Context(), s.path, backup))
	sound, err := os.ReadFile(backup)
	f.Must(err)
	newer, foreign := file("newer", sound), file("foreign", nil)
	for path, statement := range map[string]string{
		newer: `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`, foreign: `CREATE TABLE notes (text)`,
	} {
		f.Must(withConn(path, nil, func(c *conn) error { return c.Exec(statement) }))
	}

	_, err = Restore(t.Context(), backup, s.path)
	says(f, err, "in use")
	f.Start()
	_, err = Restore(t.Context(), backup, s.path)
	says(f, err, "in use")
	f.Must(s.Close())
	for path, want := range map[string]string{
		folder: "no file", backup + "x": "no file", newer: "upgrade Crows", foreign: "not a backup", file("empty", nil): "not a backup",
		file("text", []byte("my notes")): "not a backup", file("cut", sound[:len(sound)/2]): "damaged",
	} {
		_, err := Restore(t.Context(), path, s.path)
		says(f, err, want)
	}
	f.Equal(f.Another().Contents(), before)
	left, err := filepath.Glob(filepath.Join(filepath.Dir(s.path), "*.db.*[0-9]*"))
	f.Must(err)
	f.Equal(len(left), 0)
}
