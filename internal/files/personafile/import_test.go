package personafile

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows"
	"crows.example/crows/sqlite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFlock(t *testing.T) *crows.Flock {
	store := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "crows.db")))
	flock := must(crows.New(store, nil, crows.DefaultGuardrails()))
	t.Cleanup(func() {
		_ = flock.Close(context.Background())
		_ = store.Close()
	})
	return flock
}

func files(namesAndTexts ...string) (files []File) {
	for pair := range slices.Chunk(namesAndTexts, 2) {
		files = append(files, File{Name: pair[0], Data: []byte(pair[1])})
	}
	return files
}

func TestImportGoesOnAfterFailuresAndFillsTheNest(t *testing.T) {
	ctx, flock := t.Context(), newFlock(t)
	must(flock.CreateNest(ctx, crows.Nest{Name: "Team", Members: []string{"Soot"}}))
	must(flock.AddPerson(ctx, "ada"))

	report := must(Import(ctx, flock.View(), Request{Files: files(
		"broken.json", `{"name": "Half`,
		"team.csv", "name,prompt,temperature\nAda,Hi\nJay,Hi\nHot,Hi,9\nSOOT,New\n",
		"JAY.md", "Later",
		"Quill.md", "Be brief.",
	), Nest: "team"}))

	var got []string
	for _, crow := range report.Crows {
		got = append(got, fmt.Sprint(crow.Name, " ", crow.Created))
	}
	if want := []string{"Jay true", "Soot false", "Jay false", "Quill false"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
	if notes := report.Crows[2].Notes; len(notes) != 1 || !strings.Contains(notes[0], "team.csv") {
		t.Errorf("a name given twice: got %q", notes)
	}
	if failures := fmt.Sprint(report.Failures); len(report.Failures) != 3 || !strings.Contains(failures, "for Ada,") || !strings.Contains(failures, "for Hot,") {
		t.Errorf("got %s", failures)
	}
	if members := must(flock.Nest(ctx, "Team")).Members; !slices.Equal(members, []string{"Soot", "Jay"}) {
		t.Errorf("got the members %q", members)
	}
}

func TestARefusedImportStoresNothing(t *testing.T) {
	ctx, flock := t.Context(), newFlock(t)
	person := must(flock.SignIn(ctx, must(flock.AddPerson(ctx, "ada"))))
	jay := files("Jay.md", "Hi")

	_, asPerson := Import(ctx, person.View(), Request{Files: jay})
	_, noNest := Import(ctx, flock.View(), Request{Files: jay, Nest: "nowhere"})
	_, many := Import(ctx, flock.View(), Request{Files: slices.Repeat(jay, MaxFiles+1)})
	_, lookup := flock.Crow(ctx, "Jay")
	got := []crows.Code{crows.CodeOf(asPerson), crows.CodeOf(noNest), crows.CodeOf(many), crows.CodeOf(lookup)}
	if !slices.Equal(got, []crows.Code{crows.CodeForbidden, crows.CodeNotFound, crows.CodeTooLarge, crows.CodeNotFound}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAnExportUnsetsWhatItDoesNotSay(t *testing.T) {
	ctx, flock := t.Context(), newFlock(t)
	bare := must(flock.PutCrow(ctx, crows.Crow{Name: "Jay", Prompt: "Hi"}))
	tuned := must(flock.PutCrow(ctx, crows.Crow{Name: "Jay", Prompt: "Hi", Lens: "Cost", Model: "m", Temperature: new(1.0), Tools: []string{"notes"}}))

	must(Import(ctx, flock.View(), Request{Files: files("jay.md", "---\ndescription: Sings\nmodel: opus\ntools: Read\n---\nHo")}))
	tuned.Prompt, tuned.Strengths = "Ho", []string{"Sings"}
	if got := must(flock.Crow(ctx, "Jay")); !reflect.DeepEqual(got, tuned) {
		t.Errorf("after a subagent: got %+v", got)
	}
	must(Import(ctx, flock.View(), Request{Files: Export([]crows.Crow{bare})}))
	if got := must(flock.Crow(ctx, "Jay")); !reflect.DeepEqual(got, bare) {
		t.Errorf("after an export: got %+v", got)
	}
}

func TestNamesAreMendedToTheFlocksRuleAndNoFurther(t *testing.T) {
	ctx, flock := t.Context(), newFlock(t)
	piece := rapid.OneOf(rapid.StringN(0, 3, -1), rapid.SampledFrom([]string{
		"@", "＠", "/", "℅", ".", "ALL", " ", "\u00a0", "\u200d", "\u200b", "\n", strings.Repeat("e\u0301", 40),
	}))
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(piece, 1, 3).Draw(t, "name"), "")
		mended := mendName(name)
		if _, err := flock.PutCrow(ctx, crows.Crow{Name: name, Prompt: "Hi"}); (err == nil) != (mended == name && name != "") {
			t.Fatalf("mended to %q, and the flock says %v", mended, err)
		}
		if _, err := flock.PutCrow(ctx, crows.Crow{Name: mended, Prompt: "Hi"}); err != nil && mended != "" {
			t.Fatal(err)
		}
	})
}

func TestAPreviewChangesNothingAndOnlyChosenCrowsAreReplaced(t *testing.T) {
	ctx, flock := t.Context(), newFlock(t)
	before, given := must(flock.Crows(ctx)), files("hugin.md", "New", "quill.md", "New", "Jay.md", "New")
	preview := must(Import(ctx, flock.View(), Request{Files: given, Nest: "general", Preview: true}))
	if !reflect.DeepEqual(must(flock.Crows(ctx)), before) || preview.Crows[0].Name != "Hugin" || preview.Crows[1].Created || !preview.Crows[2].Created {
		t.Errorf("the preview changed a crow, or is wrong: %+v", preview)
	}
	report := must(Import(ctx, flock.View(), Request{Files: given, Replace: &[]string{"HUGIN"}}))
	if !reflect.DeepEqual(report.Crows, slices.Delete(preview.Crows, 1, 2)) || !slices.Equal(report.Kept, []string{"Quill"}) || must(flock.Crow(ctx, "Quill")).Prompt == "New" {
		t.Errorf("got %+v", report)
	}
}
