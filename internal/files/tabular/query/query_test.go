package query

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
	"pgregory.net/rapid"

	"crows.example/crows/internal/files/tabular"
)

var everything = Keep{Rows: 1 << 20, Bytes: 1 << 20}

func tablesOf(t rapid.TB, texts map[string]string) map[string]*tabular.Table {
	tables := map[string]*tabular.Table{}
	for name, text := range texts {
		read, err := tabular.Read(context.Background(), "t.csv", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		tables[name] = read[0]
	}
	return tables
}

func TestResults(t *testing.T) {
	tables := tablesOf(t, map[string]string{"t": "g,a,b\nx,1,2\nx,2,4\ny,6,12\ny,,1\n"})
	for query, want := range map[string]string{
		"SELECT median(a), round(stddev(a), 3), corr(a, b) FROM t; -- done":          "[[2 2.646 1]]",
		"SELECT g, median(a), stddev(a) IS NULL FROM T GROUP BY g":                   "[[x 1.5 0] [y 6 1]]",
		"SELECT median(a), corr(a, 1) FROM t WHERE a > 9":                            "[[<nil> <nil>]]",
		"SELECT count(*) FROM t WHERE g = 'X' COLLATE NOCASE":                        "[[2]]",
		"SELECT instr('äbc', 'c'), instr('a', 'b'), instr(NULL, 'b'), instr('', '')": "[[3 0 <nil> 1]]",
		"SELECT 1e999, x'41'": "[[Inf A]]",
	} {
		if r, err := Run(t.Context(), query, tables, everything); err != nil || fmt.Sprint(r.Rows) != want {
			t.Errorf("%s gives %v, %v; want %s", query, r.Rows, err, want)
		}
	}
	if r, _ := Run(t.Context(), "SELECT * FROM t", tables, Keep{Rows: 3, Bytes: 100}); len(r.Rows) != 3 || r.Total != 4 {
		t.Errorf("kept %d of %d", len(r.Rows), r.Total)
	}
}

func TestAQueryDoesNoHarm(t *testing.T) {
	dir, tables := t.TempDir(), tablesOf(t, map[string]string{"t": "g,a\nx,1\nx,2\n"})
	const counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	for query, want := range map[string]string{
		`SELECT sum("b") FROM t`:                 "no such column",
		"DELETE FROM t":                          "only one SELECT",
		"CREATE TABLE u(a)":                      "only one SELECT",
		"ATTACH '" + dir + "/new.db' AS other":   "only one SELECT",
		"VACUUM INTO '" + dir + "/new.db'":       "only one SELECT",
		"PRAGMA temp_store = FILE":               "only one SELECT",
		"SELECT * FROM pragma_database_list":     "only one SELECT",
		"SELECT 1; SELECT 2":                     "only one SELECT",
		"":                                       "only one SELECT",
		"SELECT * FROM sqlite_dbpage":            "no such table",
		"SELECT load_extension('" + dir + "/x')": "not authorized",
		"SELECT length(randomblob(900000000))":   "100000 bytes",
		counting + "SELECT group_concat(i) FROM n WHERE i < 0 OR zeroblob(i * 1000)": "100000 bytes",
		counting + "SELECT zeroblob(90000), i FROM n ORDER BY 2 DESC":                "more memory",
	} {
		if _, err := Run(t.Context(), query, tables, everything); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %s", query, err, want)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 || taken.Load() != 0 {
		t.Errorf("left %v, and %d bytes taken", files, taken.Load())
	}
}

func TestAnEndlessQueryGivesUpItsPlace(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	place := <-places
	cancel()
	_, err := runAt(ctx, place, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n", nil, everything)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	for range atOnce { // this waits until SQLite has stopped
		defer func(place int) { places <- place }(<-places)
	}
}

func TestIndexesChangeNoResult(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	rapid.Check(t, func(t *rapid.T) {
		text, load := "k,s,n\nk,007,1\n", "DROP TABLE IF EXISTS t; CREATE TABLE t(k text, s text, n integer); INSERT INTO t VALUES ('k', '007', 1)"
		for range rapid.IntRange(1, 12).Draw(t, "rows") {
			s, n := rapid.SampledFrom([]string{"", "7", "7.0", "a", "A", "é", "-1"}).Draw(t, "s"), rapid.SampledFrom([]string{"", "7", "0", "-1"}).Draw(t, "n")
			text, load = text+"k,"+s+","+n+"\n", load+fmt.Sprintf(", ('k', nullif('%s', ''), nullif('%s', ''))", s, n)
		}
		query := rapid.SampledFrom([]string{
			"SELECT s || ':' || count(*) v FROM t GROUP BY s", "SELECT count(*) v FROM t GROUP BY n", "SELECT count(*) v FROM t GROUP BY s COLLATE NOCASE",
			"SELECT count(*) v FROM t GROUP BY s ORDER BY s DESC", "SELECT count(*) v FROM t WHERE s IN ('7', '7.0', 'a')", "SELECT count(*) v FROM t WHERE n = 7 OR s = 'a'",
			"SELECT count(*) v FROM t a JOIN t b ON a.s = b.s", "SELECT count(*) v FROM t a JOIN t b ON a.s = b.n", "SELECT count(*) v FROM t a LEFT JOIN t b ON a.n = b.s",
			"SELECT count(*) v FROM t a JOIN t b ON a.n = b.n GROUP BY a.s", "SELECT count(*) v FROM t WHERE k = 'k' GROUP BY n",
		}).Draw(t, "query")
		query = "SELECT coalesce(group_concat(v), '') FROM (" + query + ")"
		var want string
		if _, err := db.Exec(load); err != nil || db.QueryRow(query).Scan(&want) != nil {
			t.Fatal(err)
		}
		if r, err := Run(context.Background(), query, tablesOf(t, map[string]string{"t": text}), everything); err != nil || r.Rows[0][0] != want {
			t.Fatalf("got %v, %v; want %s", r.Rows, err, want)
		}
	})
}
