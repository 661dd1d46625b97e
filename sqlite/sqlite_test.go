package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func opener(t testing.TB, path string) func() (*store.Handle, error) {
	return func() (*store.Handle, error) { return Open(t.Context(), path) }
}

func newStore(t testing.TB) (*storetest.Fixture, *db) {
	f := storetest.Open(t, opener(t, filepath.Join(t.TempDir(), "crows.db")))
	return f, f.Store.(*db)
}

// run runs a statement on the writer's connection.
func (s *db) run(t testing.TB, statement string) {
	t.Helper()
	if err := s.writer.between(t.Context(), func(c *conn) error { return c.Exec(statement) }); err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() (*store.Handle, error) {
		return opener(t, filepath.Join(t.TempDir(), "a new #1 100% 巢", "crows.db"))
	})
}

func TestOneProcessRunsTurns(t *testing.T) {
	f, _ := newStore(t)
	other := f.Another()
	f.Start()
	f.Is(other.Store.Start(t.Context(), store.Host{}), store.ErrBusy)
	other.Store.Stop()
	f.Is(f.Store.Start(t.Context(), store.Host{}), store.ErrBusy)
	f.Store.Stop()

	failure := errors.New("cannot tidy")
	f.Is(f.Store.Start(t.Context(), store.Host{Alone: func() error { return failure }}), failure)
	other.Start()
}

func TestQueuedWritesShareOneCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, s := newStore(t)
		s.run(t, `PRAGMA wal_checkpoint(TRUNCATE)`)
		c := <-s.writer.conn
		var writers sync.WaitGroup
		for i := range 50 {
			writers.Go(func() {
				err := s.Write(t.Context(), func(tx store.Tx) error {
					if i%10 == 0 {
						return tx.SaveTurn(record.Turn{})
					}
					return tx.AddSpend(store.Spend{Calls: 1})
				})
				if (i%10 == 0) != errors.Is(err, store.ErrStale) {
					t.Errorf("write %d: %v", i, err)
				}
			})
		}
		synctest.Wait()
		s.writer.conn <- c
		writers.Wait()

		f.Equal(storetest.Get(f, func(tx store.Tx) ([]store.Spend, error) { return tx.Spends("") }), []store.Spend{{Calls: 45}})
		log, err := os.Stat(s.path + "-wal")
		f.Must(err)
		f.Equal(log.Size()/4096, int64(1))
	})
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	f, s := newStore(t)
	f.Start()
	f.Say(f.Room("n"), strings.Repeat("walnut ", 5000))
	f.Must(Backup(t.Context(), s.path, s.path+".backup"))
	for _, suffix := range []string{"", "-wal", "-shm", ".lock", ".setup", ".spare", ".backup"} {
		info, err := os.Stat(s.path + suffix)
		f.Must(err)
		f.Equal(suffix+info.Mode().String(), suffix+"-rw-------")
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	f, s := newStore(t)
	s.run(t, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
	junk := filepath.Join(t.TempDir(), "junk")
	f.Must(os.WriteFile(junk, bytes.Repeat([]byte("no database "), 100), 0o600))
	for path, fix := range map[string]string{
		s.path:                          "so upgrade Crows",
		junk:                            "so put a backup in its place",
		filepath.Join(junk, "crows.db"): "choose another place",
		t.TempDir():                     "choose another place",
	} {
		_, err := Open(t.Context(), path)
		if text := fmt.Sprint(err); !strings.Contains(text, path) || !strings.Contains(text, fix) || strings.Contains(text, "\n") {
			t.Errorf("got %q, want one line with the path and %q", text, fix)
		}
	}
}

func TestWorkGoesOnOnceTheDiskHasRoom(t *testing.T) {
	f, s := newStore(t)
	room := f.Room("n")
	s.run(t, `PRAGMA max_page_count = 1`) // SQLite raises it to the present size
	body := strings.Repeat("walnut ", 10_000)
	f.Is(s.Write(t.Context(), func(tx store.Tx) error { return tx.Append(room, storetest.Entry(room, 1, body), nil) }), store.ErrFull)
	f.Equal(len(f.Search("walnut", room)), 0)
	s.run(t, `PRAGMA max_page_count = 100000`)
	f.Say(room, body)
	f.Equal(f.Search("walnut", room), []store.Hit{{Room: room.ID, Seq: 1}})
}
