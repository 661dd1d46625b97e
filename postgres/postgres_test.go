package postgres

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/jackc/pgx/v5/pgxpool"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	// patient servers never poll or take over within a test, so only a wake-up can pass it.
	patient = timing{beat: time.Hour, lease: 3 * time.Hour}
	hasty   = timing{beat: 250 * time.Millisecond, lease: time.Second}
)

func opener(t testing.TB, url string, timing timing) func() (*store.Handle, error) {
	return func() (*store.Handle, error) {
		s, err := open(t.Context(), url, timing)
		return store.Wrap(s), err
	}
}

func newStore(t *testing.T, timing timing) *storetest.Fixture {
	t.Parallel()
	return storetest.Open(t, opener(t, pgtest.URL(t), timing))
}

// run runs a statement on a store's database.
func run(f *storetest.Fixture, statement string, args ...any) {
	f.Helper()
	_, err := f.Store.(*db).main.Exec(f.Context(), statement, args...)
	f.Must(err)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) func() (*store.Handle, error) { return opener(t, pgtest.URL(t), patient) })
}

func TestOpenSaysWhatIsWrongAndHidesThePassword(t *testing.T) {
	t.Parallel()
	newer, taken := pgtest.URL(t), pgtest.URL(t)
	f := storetest.Open(t, opener(t, newer, patient))
	run(f, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
	run(f, `CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0`)
	defer run(f, `DROP DATABASE latin WITH (FORCE)`)
	other, err := pgx.Connect(t.Context(), taken)
	f.Must(err)
	defer other.Close(t.Context())
	_, err = other.Exec(t.Context(), `CREATE TABLE messages ()`)
	f.Must(err)
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	f.Must(errors.Join(err, closed.Close()))

	server := fmt.Sprint("127.0.0.1:", other.Config().Port)
	for url, fix := range map[string]string{
		strings.Replace(newer, "crows@", "crows:walnut@", 1):                        "upgrade Crows",
		strings.Replace(taken, "crows@", "crows:walnut@", 1):                        "a database of its own",
		"postgres://crows:walnut@" + server + "/latin":                              "createdb -E UTF8",
		"postgres://crows:walnut@" + server + "/nowhere":                            "make it with createdb",
		"postgres://stranger:walnut@" + server + "/postgres":                        "check the user",
		"postgres://crows@" + closed.Addr().String() + "/crows?password=walnut":     "check that it runs",
		"postgres://crows:walnut@" + server + "/postgres?search_path=nowhere":       "make the schema",
		"postgres://crows:walnut@" + server + "/crows?sslmode=perhaps":              "cannot be read",
		"postgres://crows:walnut%zz@" + server + "/crows":                           "percent-encoded",
		"postgres://" + closed.Addr().String() + "/walnut@" + server + "/crows":     "percent-encoded",
		"postgres://crows:a@" + closed.Addr().String() + "/walnut@" + server + "/x": "percent-encoded",
		"mysql://crows:walnut@" + server + "/crows":                                 "postgres://",
		"": "postgres://",
	} {
		_, err := Open(t.Context(), url)
		if text := fmt.Sprint(err); !strings.Contains(text, fix) || strings.Contains(text, "walnut") || strings.Contains(text, "\n") {
			t.Errorf("%s: got %q, want one line with %q and no password", url, text, fix)
		}
	}
}

func TestFullDiskIsErrFull(t *testing.T) {
	f := newStore(t, patient)
	f.Is(f.Store.(*db).write(t.Context(), func(t *tx) error {
		return t.Exec(`DO $$ BEGIN RAISE disk_full; END $$`)
	}), store.ErrFull)
	f.Room("n")
}

func TestDeadlockIsTriedAgain(t *testing.T) {
	f := newStore(t, patient)
	rooms := []*record.Room{f.Room("a"), f.Room("b")}
	locked := []chan struct{}{make(chan struct{}), make(chan struct{})}
	var writers errgroup.Group
	for i := range 2 {
		first := true
		writers.Go(func() error {
			return f.Store.Write(t.Context(), func(tx store.Tx) error {
				if _, err := tx.RoomByID(rooms[i].ID); err != nil {
					return err
				}
				if first {
					first = false
					close(locked[i])
					<-locked[1-i]
				}
				_, err := tx.RoomByID(rooms[1-i].ID)
				return err
			})
		})
	}
	f.Must(writers.Wait())
}

func TestFrozenWriteFreesItsRoomAndKeepsNothing(t *testing.T) {
	t.Parallel()
	url, soon := pgtest.URL(t), patient
	soon.patience = time.Second
	f, g := storetest.Open(t, opener(t, url, patient)), storetest.Open(t, opener(t, url, soon))
	room, frozen, thaw, late := f.Room("n"), make(chan struct{}, maxTries), make(chan struct{}), make(chan error)
	go func() {
		late <- g.Store.Write(t.Context(), func(tx store.Tx) error {
			locked, err := tx.RoomByID(room.ID)
			if err != nil {
				return err
			}
			frozen <- struct{}{}
			<-thaw
			return tx.Append(locked, storetest.Entry(locked, locked.LastSeq+1, "thawed"), nil)
		})
	}()
	<-frozen
	f.Say(room, "meanwhile")
	close(thaw)
	f.Must(<-late)
	log := storetest.Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Scan(room, store.Span{Limit: 9}) })
	f.Equal([]any{len(log), log[0].Body, log[1].Body}, []any{2, "meanwhile", "thawed"})
}

func TestCommitsWaitForTheDiskWhateverTheDefault(t *testing.T) {
	t.Parallel()
	f := storetest.Open(t, opener(t, pgtest.URL(t)+"&synchronous_commit=off", patient))
	var setting string
	f.Must(f.Store.(*db).main.QueryRow(t.Context(), `SHOW synchronous_commit`).Scan(&setting))
	f.Equal(setting, "on")
}

// A pooler refuses or drops the parameters of a connection's start that it does not know.
func TestSettingsAreMadeAfterConnecting(t *testing.T) {
	s := newStore(t, timing{beat: time.Hour, lease: 3 * time.Hour, patience: 6 * time.Second}).Store.(*db)
	for pool, want := range map[*pgxpool.Pool]string{s.main: "on 6s off", s.chores: "off 2s off", s.jobs: "off 6s off"} {
		var got string
		err := pool.QueryRow(t.Context(), `SELECT concat_ws(' ', current_setting('synchronous_commit'),
			current_setting('idle_in_transaction_session_timeout'), current_setting('enable_seqscan'))`).Scan(&got)
		if start := pool.Config().ConnConfig.RuntimeParams; err != nil || got != want || len(start) != 2 {
			t.Errorf("the settings are %q, %v, and the start had %v; want %q, and a name and an encoding", got, err, start, want)
		}
	}
}
