package sqlite

import (
	"bytes"
	"database/sql"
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

// TestNoStatementScansWhatGrows asks SQLite for the plan of each statement that a flock uses.
func TestNoStatementScansWhatGrows(t *testing.T) {
	f, s := newStore(t)
	room := f.Room("n")
	f.Say(room, "x")
	f.Put(room, "a", "x")
	f.Write(func(tx store.Tx) error {
		_, _ = tx.Documents(room.ID)
		_, _ = tx.Passages(room.ID, 1)
		_, _ = tx.DocumentPassages(room.ID, record.Document{}, 1, 1)
		_, _ = tx.Scan(room, store.Span{History: true})
		_, _ = tx.Scan(room, store.Span{History: true, Newest: true})
		_, _ = tx.Scan(room, store.Span{Newest: true})
		_, _ = tx.Scan(room, store.Span{Topic: "t1", Newest: true})
		_, _ = tx.Topics(room.ID)
		_, _ = tx.Pins(room)
		_, _ = tx.ByKey(room, "k")
		_, _ = tx.Readings(room, 1)
		_, _ = tx.Thread(room.ID, 1)
		_, _ = tx.ThreadFor(record.Turn{TurnKey: record.TurnKey{Room: room.ID, Root: 1}, Work: record.Work{Item: record.Item{Alone: true}}})
		_, _ = tx.Unclosed(0)
		_, _ = tx.Backlog(1)
		_, _ = tx.Calls(room.ID, 1)
		_, _ = tx.Spends("")
		return errors.Join(tx.Erase(room, storetest.Entry(room, 1, "")), tx.DeleteRoom(room.ID))
	})
	planner, err := sql.Open("sqlite", address(s.path, nil))
	f.Must(err)
	defer planner.Close()
	f.Must(s.writer.between(t.Context(), func(c *conn) error {
		for query := range c.prepared {
			checkPlan(f, planner, query)
		}
		return nil
	}))
}

func checkPlan(f *storetest.Fixture, planner *sql.DB, query string) {
	rows, err := planner.QueryContext(f.Context(), "EXPLAIN QUERY PLAN "+query, make([]any, strings.Count(query, "$"))...)
	f.Must(err)
	defer rows.Close()
	var plan string
	for rows.Next() {
		var step string
		f.Must(rows.Scan(new(int), new(int), new(int), &step))
		plan += step + "\n"
	}
	for condition, index := range map[string]string{
		"history = TRUE": "messages_history", "pinned = TRUE": "messages_pinned", "WHERE post_key": "messages_post_key", "WHERE state < 2": "turns_unclosed",
		"item IN": "turns_items",
	} {
		if strings.Contains(query, condition) && !strings.Contains(plan, index) {
			f.Errorf("%s\ndoes not use %s:\n%s", query, index, plan)
		}
	}
	for _, bad := range []string{"SCAN m\n", "SCAN m ", "SCAN messages", "SCAN files", "SCAN calls", "SCAN prompts", "SCAN spends", "SCAN turns\n", "SCAN topics"} {
		if strings.Contains(plan, bad) {
			f.Errorf("%s\nhas the plan\n%s", query, plan)
		}
	}
}
