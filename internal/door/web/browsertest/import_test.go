package browsertest

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"crows.example/crows"
)

func TestADroppedFolderIsPreviewedAndReplacesOnlyWhatIsTicked(t *testing.T) {
	s, axe, folder := startSite(t), axeSource(t), t.TempDir()
	files := fstest.MapFS{"reviewer.md": {Data: []byte("---\nname: reviewer\ndescription: Reviews code\nmodel: sonnet\n---\nYou review code.")}}
	for _, name := range []string{"Hugin.md", "quill.md", "deep/Late.md", "README.md", "notes.txt", "node_modules/a/b.md", "broken.json"} {
		files[name] = &fstest.MapFile{Data: []byte("From a file.")}
	}
	must(t, os.CopyFS(folder, files))
	b := s.open("/personas")
	b.drop(400, folder)
	for _, text := range []string{"2 new crows", "2 crows here already", "2 files passed over", "broken.json", "sonnet"} {
		b.see("dialog", text)
	}
	if _, err := s.flock.Crow(t.Context(), "reviewer"); err == nil {
		t.Error("the preview made a crow")
	}
	_, err := s.flock.PutCrow(t.Context(), crows.Crow{Name: "Late", Prompt: "Made meanwhile."})
	must(t, err)
	b.click("Replace Hugin")
	b.choose("Add them to the nest", "/")
	b.fill("The new nest’s name", "reviews")
	b.inspect(axe, "import-preview")
	b.click("Import 3 crows")
	b.see("dialog", "Not replaced: Late and Quill")
	b.inspect(axe, "import")
	b.press("Escape")
	b.see(".crow", "Reviews code")

	all, err := s.flock.Crows(t.Context())
	must(t, err)
	nest, err := s.flock.Nest(t.Context(), "reviews")
	must(t, err)
	fromFiles := slices.DeleteFunc(all, func(crow crows.Crow) bool { return crow.Prompt != "From a file." })
	if len(fromFiles) != 1 || fromFiles[0].Name != "Hugin" || !slices.Equal(nest.Members, []string{"Late", "Hugin", "reviewer"}) {
		t.Errorf("the files gave %+v, and the nest has %q", fromFiles, nest.Members)
	}
}

func TestAFileDroppedOnANestJoinsIt(t *testing.T) {
	b := startSite(t).open("/nests/general")
	b.see("h1", "general")
	b.drop(700, writeFile(t, t.TempDir(), "Baker.txt", []byte("You bake.")))
	b.click("Import 1 crow")
	b.see("dialog", "Added from Baker.txt")
	b.press("Escape")
	b.gone("dialog")
	b.fill("Message", "@Ba")
	b.see("[role=option]", "Baker")
}
