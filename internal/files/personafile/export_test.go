package personafile

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows"
)

func TestAnExportIsPlainToRead(t *testing.T) {
	file := Export([]crows.Crow{{
		Name: "Old Tom", Prompt: "You sail.\n\n---\nFar.", Lens: "Ask: why?", Strengths: []string{"knots, mostly", "no"},
		Model: "sonnet", Temperature: new(0.0), Effort: "low", Tools: []string{"Charts/find"},
	}})[0]
	const want = `---
crows: 1
name: Old Tom
lens: "Ask: why?"
strengths:
  - knots, mostly
  - "no"
model: sonnet
temperature: 0
effort: low
tools:
  - Charts/find
---

You sail.

---
Far.
`
	if file.Name != "Old Tom.md" || string(file.Data) != want {
		t.Errorf("got %s:\n%s", file.Name, file.Data)
	}
}

func TestAnExportReadsBackUnchanged(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"---", "...", "\n", "\r\n", " ", "\t", ": ", " #", `"`, "'", `\`, "null", "~", "1.10", "sonnet", "Read", "- ", "[a]", "*a",
		"{{char}}", "```", "\ufeff", "\u0085", "\u2028", "\x00", "<example>", "name: b", "鴉",
	}))
	text := rapid.Map(rapid.SliceOfN(piece, 1, 5), func(pieces []string) string { return strings.Join(pieces, "") }).
		Filter(func(text string) bool { return strings.TrimSpace(text) != "" })
	maybe := rapid.OneOf(rapid.Just(""), text)
	list := rapid.OneOf(rapid.Just([]string(nil)), rapid.SliceOfN(text, 1, 3))

	rapid.Check(t, func(t *rapid.T) {
		crow := crows.Crow{
			Name:   rapid.Map(text, mendName).Filter(func(name string) bool { return name != "" }).Draw(t, "name"),
			Prompt: text.Draw(t, "prompt"), Lens: maybe.Draw(t, "lens"), Strengths: list.Draw(t, "strengths"),
			Provider: maybe.Draw(t, "provider"), Model: maybe.Draw(t, "model"), Tools: list.Draw(t, "tools"),
			Temperature: rapid.Ptr(rapid.Float64Range(0, 2), true).Draw(t, "temperature"),
		}
		file := Export([]crows.Crow{crow})[0]
		if rapid.Bool().Draw(t, "checked out on Windows") {
			file.Data = []byte(strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
		}
		got, err := read(file)
		if err != nil || got[0].err != nil || got[0].notes != nil || !reflect.DeepEqual(got[0].Crow, crow) {
			t.Fatalf("%s\nread as %#v, %v", file.Data, got, err)
		}
	})
}

func TestExportedNamesSuitAnyFileSystem(t *testing.T) {
	var flock []crows.Crow
	for _, name := range []string{"..", `a\b`, "A:B", "a_b-2", "nul", "-rf", strings.Repeat("🐦", 64)} {
		flock = append(flock, crows.Crow{Name: name})
	}
	var got []string
	for _, file := range Export(flock) {
		got = append(got, file.Name)
	}
	want := []string{"_..md", "a_b.md", "A_B-2.md", "a_b-2-2.md", "_nul.md", "_rf.md", strings.Repeat("🐦", 50) + ".md"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
