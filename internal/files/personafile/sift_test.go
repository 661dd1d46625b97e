package personafile

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"
)

func TestADroppedFolderGivesWhatTheCommandTakes(t *testing.T) {
	folder := fstest.MapFS{".team/Claude.md": {Data: []byte("---\nname: Claude\n---\nHi")}}
	for _, name := range []string{"a/z.md", "a.MD", "a-b.md", "README.md", "deep/readme.en.md", "notes.txt", "run.sh", ".git/c.md", "node_modules/d/e.md", "__MACOSX/f.md"} {
		folder[".team/"+name] = &fstest.MapFile{Data: []byte("Hi")}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", folder); err != nil {
		t.Fatal(err)
	}
	var candidates []Candidate
	for name := range maps.Keys(folder) {
		candidates = append(candidates, Candidate{name, 2})
	}
	sifted := Sift(candidates)
	var request Request
	for _, i := range sifted.Parts[0] {
		request.Files = append(request.Files, File{candidates[i].Name, folder[candidates[i].Name].Data, true})
	}
	report, found := must(Import(t.Context(), newFlock(t).View(), request)), Find([]string{".team"})
	var taken []string
	for _, crow := range report.Crows {
		taken = append(taken, filepath.FromSlash(crow.File))
	}
	if !slices.Equal(taken, found.Files) || len(taken) != 4 || len(sifted.Skipped)+len(report.Skipped) != len(found.Skipped) {
		t.Errorf("took %q and passed over %q and %q; the command has %+v", taken, sifted.Skipped, report.Skipped, found)
	}
}

func TestSiftTakesNamedFilesInPartsThatFit(t *testing.T) {
	got := Sift([]Candidate{{"a.png", MaxFileBytes}, {"b.png", MaxFileBytes + 1}, {"c.png", MaxFileBytes}, {"notes.txt", 1}})
	if !reflect.DeepEqual(got.Parts, [][]int{{0}, {2, 3}}) || len(got.Failures) != 1 || got.Failures[0].File != "b.png" {
		t.Errorf("got %+v", got)
	}
}
