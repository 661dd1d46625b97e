package parts

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

func spansOf(text string, room int) (texts []string) {
	for _, piece := range cutText(text, room) {
		texts = append(texts, text[piece.Spans[0][0]:piece.Spans[0][1]])
	}
	return texts
}

func TestSectionsHoldEachWordOnceAndFit(t *testing.T) {
	bits := []string{"rye ", "Oats. ", "\n", "\r\n\r\n", "\n\n", "\n## Title\n", "\n```\n", "[page 3]\n", "酸种。", "\t"}
	rapid.Check(t, func(t *rapid.T) {
		text, room := strings.Join(rapid.SliceOfN(rapid.SampledFrom(bits), 0, 300).Draw(t, "text"), ""), rapid.IntRange(20, 200).Draw(t, "room")
		sections := spansOf(text, room)
		for _, section := range sections {
			if prompt.Tokens(section) > room {
				t.Fatalf("%q has more than %d tokens", section, room)
			}
		}
		words := func(text string) string {
			return strings.Join(strings.Fields(strings.ReplaceAll(text, "。", "。 ")), " ")
		}
		if got := words(strings.Join(sections, " ")); got != words(text) {
			t.Fatalf("%q became %q", text, sections)
		}
	})
}

func TestTextIsCutAtTheBestPlace(t *testing.T) {
	const some = "Some words stand here. "
	for name, parts := range map[string][]string{
		"a heading before a paragraph": {some + some + "\n\n", "## Next\n\n" + some + "\n\n" + some},
		"a page":                       {some + some + "\n\n", "[page 2]\n" + some + "\n\n" + some},
		"never in code that fits":      {some + some + "\n\n", "```\n# no heading\n\n" + some + "\n```"},
		"a sentence":                   {some + some + some, "And then come many more words."},
	} {
		want.Equal(t, name, spansOf(strings.Join(parts, ""), 24), parts)
	}
}

func TestADocumentIsCutWhereAHeadingBegins(t *testing.T) {
	var passages []record.Passage
	for n, at := range []string{"Rye, lines 1-2", "Rye, lines 3-4", "Oats, lines 5-6", "Oats, lines 7-8", "Oats, lines 9-10", "Oats, line 11"} {
		passages = append(passages, record.Passage{N: n + 1, At: at})
	}
	var got []any
	for _, p := range named(record.Part{Name: "a.md"}, record.EachSection, packPassages(passages, func(record.Passage) int { return 10 }, 30)) {
		got = append(got, p.Label(), p.Passages)
	}
	want.Equal(t, "parts", got, []any{"a.md, Rye", [2]int{1, 2}, "a.md, Oats", [2]int{3, 5}, "a.md, part 3 of 3", [2]int{6, 6}})
}

func TestRowsAreReadAsPeopleSaveThem(t *testing.T) {
	rows, err := readRows(t.Context(), "form.CSV", []byte("\uFEFFOur form\r\n\r\nNo;Question;Note\r\n1;\"Why;\r\nso?\";\r\n;;\r\n2;How?;soon\r\n"), maxParts)
	var got []string
	for _, r := range rows {
		got = append(got, r.at, strings.ReplaceAll(r.text(), "\r", ""))
	}
	want.Equal(t, "rows", []any{got, err}, []any{[]string{"row 4", "No: 1\nQuestion: Why;\nso?", "row 6", "No: 2\nQuestion: How?\nNote: soon"}, nil})
}
