package personafile

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

func TestFindWalksFoldersAndTakesNamedFilesAsTheyAre(t *testing.T) {
	t.Chdir(t.TempDir())
	err := os.CopyFS(".agents", fstest.MapFS{
		"a.MD":           {},
		"deep/b.Yml":     {},
		"deep/README.md": {Data: []byte("# Our agents")},
		"Claude.md":      {Data: []byte("---\ncrows: 1\nname: Claude\n---\nHi")},
		"notes.txt":      {},
		"build.sh":       {},
		"._a.md":         {},
		".git/c.md":      {},
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("..", ".agents/deep/loop"); err != nil {
		t.Skip("no links here:", err)
	}
	if err := os.Symlink("gone", ".agents/result"); err != nil {
		t.Fatal(err)
	}
	found := Find([]string{".agents", ".agents/a.MD", ".agents/notes.txt", "missing"})
	if want := []string{".agents/Claude.md", ".agents/a.MD", ".agents/deep/b.Yml", ".agents/notes.txt"}; !slices.Equal(found.Files, want) {
		t.Errorf("files: got %q", found.Files)
	}
	if want := []string{".agents/build.sh", ".agents/deep/README.md", ".agents/notes.txt", ".agents/result"}; !slices.Equal(found.Skipped, want) {
		t.Errorf("skipped: got %q", found.Skipped)
	}
	if len(found.Failures) != 1 || found.Failures[0].File != "missing" {
		t.Errorf("failures: got %q", found.Failures)
	}
}
