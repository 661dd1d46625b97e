package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if info, err := os.Stat(path); err != nil {
		t.Error(err)
	} else if info.Mode().Perm() != want && runtime.GOOS != "windows" {
		t.Errorf("%s has the mode %o, want %o", path, info.Mode().Perm(), want)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestProcessesThatStartTogetherAgreeOnANewToken(t *testing.T) {
	c, err := load(t, "", nil, Flags{Home: filepath.Join(t.TempDir(), "new", "home")})
	if err != nil {
		t.Fatal(err)
	}
	if token, err := c.SavedToken(); token != "" || err != nil {
		t.Fatalf("a new home has the token %q, %v", token, err)
	}
	tokens := make([]string, 8)
	var starts sync.WaitGroup
	for i := range tokens {
		starts.Go(func() { tokens[i], _ = c.OwnerToken() })
	}
	starts.Wait()
	if entries, _ := os.ReadDir(c.Home); len(slices.Compact(tokens)) != 1 || len(tokens[0]) < 32 || len(entries) != 1 {
		t.Errorf("got the tokens %q and the files %v", tokens, entries)
	}
	wantMode(t, c.Home, 0o700)
	wantMode(t, c.tokenPath(), 0o600)
}

func TestWhereTheTokenComesFrom(t *testing.T) {
	c := mustLoad(t, "", nil)
	write(t, c.tokenPath(), "\n")
	if token, err := c.OwnerToken(); token == "" || err != nil {
		t.Errorf("an empty file gives %q, %v", token, err)
	}
	write(t, c.tokenPath(), "\ufeffmine\r\n")
	if token, _ := c.OwnerToken(); token != "mine" {
		t.Errorf("an edited file gives %q", token)
	}
	c, _ = load(t, "", variables{"CROWS_TOKEN": "given"}, Flags{Home: c.Home})
	if token, _ := c.OwnerToken(); token != "given" {
		t.Errorf("CROWS_TOKEN gives %q", token)
	}
	_, err := mustLoad(t, "database_url: postgres://127.0.0.1:1/crows", nil).OwnerToken()
	wantRefusal(t, err, "CROWS_TOKEN")
}

func TestHomeIsClosedToOthersUnlessItHoldsOtherThings(t *testing.T) {
	for file, want := range map[string]fs.FileMode{"crows.yaml": 0o700, "server.lock": 0o700, "thesis.tex": 0o755} {
		c := mustLoad(t, "", nil)
		write(t, filepath.Join(c.Home, file), "")
		if err := os.Chmod(c.Home, 0o755); err != nil || c.MakeHome("server.lock") != nil {
			t.Fatal(err, c.MakeHome())
		}
		wantMode(t, c.Home, want)
	}
}

func TestHomesThatCannotBeUsed(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "crows.yml")
	write(t, file, "")
	for home, says := range map[string]string{folder: "rename it to crows.yaml", file: "is a file", filepath.Join(file, "below"): "CROWS_HOME"} {
		c, err := load(t, "", nil, Flags{Home: home})
		if err == nil {
			err = c.MakeHome()
		}
		wantRefusal(t, err, says)
	}
}

func TestHomeIsInTheUsersFolder(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	for given, want := range map[string]string{"": ".crows", "~/flock": "flock"} {
		if got, err := findHome(given); got != filepath.Join(user, want) {
			t.Errorf("%q gives %s, %v", given, got, err)
		}
	}
}
