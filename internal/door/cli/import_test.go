package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"crows.example/crows/internal/door/cli"
)

// inHome runs a command on a home where no server runs, and wants an exit code.
func inHome(t *testing.T, home string, code int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	getenv := func(name string) string { return map[string]string{"CROWS_HOME": home}[name] }
	if got := cli.Run(t.Context(), cli.Process{Args: args, Getenv: getenv, Stdin: strings.NewReader(""), Stdout: &out, Stderr: &log}); got != code {
		t.Fatalf("%q exited %d, not %d: %s%s", args, got, code, &out, &log)
	}
	return out.String(), log.String()
}

func TestImportingAFolderOfSubagents(t *testing.T) {
	home, folder := t.TempDir(), t.TempDir()
	files := fstest.MapFS{
		"README.md":   {Data: []byte("# Our agents")},
		"broken.json": {Data: []byte(`{"name": "Half`)},
		"loud.md":     {Data: []byte("---\nname: \"\\e[31mLoud\"\n\"\\e[2J\": x\n---\nHi")},
	}
	for i := range 200 {
		files[fmt.Sprintf("more/%d.md", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "---\nname: agent-%d\ndescription: Use when: asked\nmodel: opus\n---\nHi", i)}
	}
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}

	if stdout, stderr := inHome(t, home, 1, "import", folder, "--nest", "reviewers", "--preview"); strings.Count(stdout, "Would add ") != 201 {
		t.Errorf("the preview is %.300q, %s", stdout, stderr)
	}
	stdout, stderr := inHome(t, home, 1, "import", folder, "--nest", "reviewers")
	for _, want := range []string{"Passed over", "Made the nest reviewers", "broken.json: its JSON ends too early", `agent-10 and 197 more: left out the model alias "opus"`, "201 added, 0 updated, 1 not read."} {
		if !strings.Contains(stderr, want) {
			t.Errorf("stderr lacks %q", want)
		}
	}
	if strings.Count(stdout, "Added ") != 201 || strings.Contains(stdout+stderr, "\x1b") {
		t.Errorf("got %.300q", stdout)
	}
	if nests, _ := inHome(t, home, 0, "nest", "list", "--json"); strings.Count(nests, `"agent-`) != 200 {
		t.Errorf("got the nests %.300s", nests)
	}
	if _, stderr := inHome(t, home, 1, "import", t.TempDir()); !strings.Contains(stderr, "no persona file") {
		t.Errorf("an empty folder: got %s", stderr)
	}
}

func TestExportedCrowsImportIntoAnotherHomeUnchanged(t *testing.T) {
	first, second, folder := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "team")
	inHome(t, first, 0, "crow", "set", ".No: 1?", "--prompt", "---\nname: b\n---\nHi\n", "--model", "sonnet", "--tools", "Notes", "--temperature", "0")
	inHome(t, first, 0, "crow", "set", "README", "--prompt", "Hi")
	inHome(t, first, 0, "crow", "set", "Quill", "--prompt", "Be brief.")

	inHome(t, first, 0, "export", "crows", folder)
	inHome(t, second, 0, "import", folder)
	want, _ := inHome(t, first, 0, "crow", "list", "--json")
	if got, _ := inHome(t, second, 0, "crow", "list", "--json"); got != want || !strings.Contains(got, "sonnet") {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
