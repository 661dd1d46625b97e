package cli_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/pgtest"
)

const ownersToken = "owner-token-0123456789abcdef0123456789"

func (d desk) inHome(name string) string { return filepath.Join(d.env["CROWS_HOME"], name) }

func (d desk) write(name, content string) {
	d.t.Helper()
	if err := os.WriteFile(d.inHome(name), []byte(content), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

// refuses runs a command that must fail with one line that holds a text.
func (d desk) refuses(text string, args ...string) {
	d.t.Helper()
	if said := d.start(args...).exits(1).stderr.String(); !strings.Contains(said, text) || strings.Count(said, "\n") != 1 {
		d.t.Errorf("%v said %q, want one line with %q", args, said, text)
	}
}

// addPerson gives the new person's token.
func (d desk) addPerson(name, nest string) string {
	d.t.Helper()
	var person struct{ Token string }
	if err := json.Unmarshal([]byte(d.run("person", "add", name, "--nest", nest, "--json")), &person); err != nil {
		d.t.Fatal(err)
	}
	return person.Token
}

func TestServeRefusesToStart(t *testing.T) {
	d := newDesk(t)
	_, url := d.serve()
	d.refuses("already, at "+url, "serve")

	elsewhere := filepath.Join(t.TempDir(), "home")
	d.refuses("already in use", "serve", "--home", elsewhere, "--addr", strings.TrimPrefix(url, "http://"))
	d.with("CROWS_DATABASE_URL", "postgres://127.0.0.1:1/crows").refuses("CROWS_TOKEN", "serve", "--home", elsewhere)
	if _, err := os.Stat(elsewhere); err == nil {
		t.Error("a server that could not start made its home")
	}
	d.refuses("CROWS_HOME", "serve", "--home", d.inHome("token/home"))
}

func TestAStoreFromANewerVersionIsRefused(t *testing.T) {
	d := newDesk(t)
	d.run("nest", "list")
	db, err := sql.Open("sqlite", d.inHome("crows.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`); err != nil {
		t.Fatal(err)
	}
	d.refuses("upgrade Crows", "serve")
	d.refuses("upgrade Crows", "ask", "hello")
}

func TestAStaleAddressSendsNobodyAnywhere(t *testing.T) {
	d := newDesk(t)
	stranger := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the port's new user got %s", r.URL)
	}))
	defer stranger.Close()
	d.write("server.json", fmt.Sprintf(`{"addr": %q, "key": "old"}`, stranger.Listener.Addr()))
	d.write("server.lock", "")
	wantText(t, d.run("ask", "@Hugin hello"), true, "answer number 1")

	_, url := d.serve()
	wantText(t, d.run("doctor"), true, url)
}

func TestTheServersTokenStaysOutOfItsLogAndHome(t *testing.T) {
	d := newDesk(t)
	server, _ := d.with("CROWS_TOKEN", ownersToken).with("CROWS_MURDER_SIZE", "2").serve()
	// This shell has neither variable, and the server's settings hold.
	wantText(t, d.start("conspire", "Well?").exits(0).stderr.String(), true, "Invited 2 crows")
	address, err := os.ReadFile(d.inHome("server.json"))
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, string(address)+server.stdout.String()+server.stderr.String(), false, ownersToken)
	d.with("CROWS_TOKEN", ownersToken+"x").refuses("does not know this token", "nest", "list")
}

func TestAPersonWorksThroughAURL(t *testing.T) {
	d := newDesk(t)
	_, url := d.serve()
	d.with("CROWS_URL", url).run("nest", "create", "ours", "Hugin") // the home's token serves on loopback

	hers := d.with("CROWS_HOME", filepath.Join(t.TempDir(), "home")).with("CROWS_URL", url)
	hers.refuses("CROWS_TOKEN", "nest", "list")
	hers = hers.with("CROWS_TOKEN", d.addPerson("ada", "ours"))
	wantText(t, hers.run("ask", "--json", "@Hugin hello"), true, `"author": "ada"`, `"nest": "ours"`)
	hers.refuses("owner", "usage")
	if _, err := os.Stat(hers.env["CROWS_HOME"]); err == nil {
		t.Error("a client made a home")
	}
}

func TestStoppingLetsAWaitingAskHaveItsAnswer(t *testing.T) {
	d, gate := newDesk(t), make(chan struct{})
	d.model.Script("m", modeltest.Reply{Text: "just in time", Gate: gate})
	server, _ := d.serve()
	ask := d.start("ask", "@Hugin go")
	d.model.Await(1)
	ask.says(ask.stderr, "Hugin is thinking")
	server.interrupt()
	server.says(server.stderr, "stopping")
	close(gate)
	server.exits(0)
	wantText(t, ask.exits(0).stdout.String(), true, "just in time")
}

func TestMoveToPostgreSQL(t *testing.T) {
	d := newDesk(t)
	database := pgtest.URL(t)
	d.refuses("no store to move", "move", database)
	d.run("ask", "@Hugin we grow quinces")
	before := d.run("export", "nest", "--format", "jsonl")
	server, _ := d.serve()
	d.refuses("stop it", "move", database)
	server.stop()
	d.run("move", database)
	d.refuses("used by Crows already", "move", database)

	team := d.with("CROWS_HOME", t.TempDir()).with("CROWS_DATABASE_URL", database)
	if after := team.run("export", "nest", "--format", "jsonl"); after != before {
		t.Errorf("after the move:\n%s\nbefore:\n%s", after, before)
	}
	team.run("ask", "@Hugin with no server")
	team.with("CROWS_TOKEN", ownersToken).serve()
	team.run("ask", "@Hugin what do we grow?")
	wantText(t, d.model.Calls()[2].Text, true, "quinces")
	team.refuses("pg_dump", "backup")
	if _, err := os.Stat(team.inHome("crows.db")); err == nil {
		t.Error("there is a SQLite store beside PostgreSQL")
	}
}

func TestServeTellsTheStartScriptWhetherAModelIsNeeded(t *testing.T) {
	d := newDesk(t).with("CROWS_BASE_URL", "").with("CROWS_MODEL", "")
	needs := func(d desk, args ...string) bool {
		return d.run(append([]string{"serve", "--needs-model"}, args...)...) == d.inHome("crows.yaml")+"\n"
	}
	if !needs(d) || needs(d, "--dry-run") || needs(d, "--provider", "ollama") || needs(d.with("CROWS_MODEL", "m")) {
		t.Error("with no crows.yaml, only a start with no flag or variable needs a model")
	}
	for file, want := range map[string]bool{
		"# model: m\ntemperature: 1":        true,
		"model:":                            true,
		"model: m":                          false,
		"\ufeffprovider: ollama\r\n":        false,
		"{\n  \"provider\": \"ollama\"\n}":  false,
		"Base-URL: http://127.0.0.1:1/v1\n": false,
		"providers: {ollama: {}}":           false,
	} {
		if d.write("crows.yaml", file); needs(d) != want {
			t.Errorf("%q needs a model: %t, want %t", file, !want, want)
		}
	}
	d.write("crows.yaml", "modl: m")
	d.refuses("did you mean model", "serve", "--needs-model")
}
