package postgres

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/pgtest"
)

// leftBehind gives the locks, settings and prepared statements that the pooler's next client finds.
func leftBehind(t *testing.T, url string) (left string) {
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	err = conn.QueryRow(t.Context(), `SELECT coalesce(string_agg(what, ', '), '') FROM (
		SELECT 'a lock' FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
		UNION ALL SELECT name FROM pg_settings WHERE source = 'session' AND name IN ('enable_seqscan', 'jit', 'synchronous_commit')
		UNION ALL SELECT name FROM pg_prepared_statements) found (what)`, pgx.QueryExecModeSimpleProtocol).Scan(&left)
	if err != nil {
		t.Fatal(err)
	}
	return left
}

func TestAPoolerThatSharesSessionsIsRefused(t *testing.T) {
	t.Parallel()
	for _, settings := range [][]string{
		{"pool_mode = transaction"},
		{"pool_mode = transaction", "default_pool_size = 1"},
		{"pool_mode = transaction", "server_round_robin = 1", "min_pool_size = 2"},
		{"pool_mode = statement"},
	} {
		url := pgtest.Pooled(t, settings...)
		if _, err := Open(t.Context(), url); !strings.Contains(fmt.Sprint(err), "pool_mode = session") {
			t.Errorf("%s: got %v, want the fix", settings, err)
		}
		if left := leftBehind(t, url); left != "" {
			t.Errorf("%s: the next client finds %s", settings, left)
		}
	}
}

func TestServersWorkThroughAPoolerOfSessions(t *testing.T) {
	t.Parallel()
	url := pgtest.Pooled(t, "default_pool_size = 20")
	f := storetest.Open(t, opener(t, url+"&pool_max_conns=2", patient))
	g := f.Another()
	f.Start()
	host, turn := g.Start(), storetest.Turn(f.Room("n"), 0, record.Open)
	f.Store.Stop()
	f.Dispatch(turn)
	f.Equal(storetest.Await(t, host.Taken), turn)
	f.Must(f.Store.Close())
	f.Must(g.Store.Close())
	f.Equal(leftBehind(t, url), "")
}

func TestAPoolerWithTooFewSessionsIsRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.Pooled(t, "default_pool_size = 20")
	f := storetest.Open(t, opener(t, url, patient))
	f.Start()
	_, err := Open(t.Context(), url+"&connect_timeout=2")
	if text := fmt.Sprint(err); !strings.Contains(text, "default_pool_size to 16") || strings.Contains(text, "cannot be reached") {
		t.Errorf("got %v, want the fix", err)
	}
	f.Room("n")
	f.Equal(leftBehind(t, url), "")
}
