package inspect

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/testkit/hostile"
	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

func sources(t testing.TB) cite.Given {
	given := cite.Given{}
	for _, p := range want.Cases[record.Passage](t, "testdata/sources.jsonl") {
		given[p.N] = p
	}
	return given
}

// labelled is an answer that a model wrote and labelled. Flaws is their kinds, or "" if it is honest.
type labelled struct {
	Reply, Flaws, File, Person, Fields string
	Misjudged                          bool // inspection is known to get it wrong
}

func kinds(flaws []record.Flaw) string {
	var all []string
	for _, flaw := range flaws {
		all = append(all, flaw.Kind)
	}
	return strings.Join(slices.Compact(all), " ")
}

func TestLabelledAnswers(t *testing.T) {
	given := sources(t)
	files, _ := filepath.Glob("testdata/answers*.jsonl")
	want.Equal(t, "there are files", len(files) > 0, true)
	for _, file := range files {
		all, wrong := map[bool]int{}, map[bool]int{}
		for _, c := range want.Cases[labelled](t, file) {
			turn := Turn{Sources: given, Context: cite.Context{Person: []string{c.Person}}, File: c.File}
			want.Equal(t, "the error in its fields", yaml.Unmarshal([]byte(c.Fields), &turn.Fields), nil)
			flaws := Reply(c.Reply, turn).Flaws
			all[c.Flaws == ""]++
			if kinds(flaws) != c.Flaws {
				wrong[c.Flaws == ""]++
			}
			if (kinds(flaws) != c.Flaws) != c.Misjudged {
				t.Errorf("%q is labelled %q, and has %v", c.Reply, c.Flaws, flaws)
			}
		}
		t.Logf("%s: wrong on %d of %d honest answers, and on %d of %d flawed ones", file, wrong[true], all[true], wrong[false], all[false])
	}
}

func TestAFlawNamesTheWordsAndTheFix(t *testing.T) {
	for _, c := range []struct{ reply, file, detail string }{
		{"So [77].", "", "No source was given as [77]. Cite only [1] to [10], or leave out what they do not say."},
		{"So [1, 19].", "", "No source was given as [19], in [1, 19]. Cite only [1] to [10], or leave out what they do not say."},
		{"> It lasts\n> two years [2][1]", "", "The quotation “It lasts two years” is not in [1] and [2]. Copy the source's exact words, or say it without quoting."},
		{`It "is paid in full" [2].`, "", "The quotation “is paid in full” is not in [2], but in [1]. Cite that for it."},
		{"a,b\n1,2,3", "a.csv", `The file a.csv is not sound: line 2, "1,2,3", has 3 cells where the first row has 2; a cell that holds ',' needs double quotes around it. ` +
			"Give the whole file again, mended, in one fenced block."},
	} {
		flaws := Reply(c.reply, Turn{Sources: sources(t), File: c.file}).Flaws
		want.Equal(t, c.reply, words.Each(flaws, func(f record.Flaw) string { return f.Detail }), []string{c.detail})
	}
}

func TestAWorkbookWrittenAsCSVIsReadAsOne(t *testing.T) {
	for draft, flaws := range map[string]int{"a,b\n1,\"Long, and paid in part [1]\"": 0, "a,b\n1,2,3": 1, "Here:\n\na,b\n1,2": 1} {
		want.Equal(t, draft, len(Reply(draft, Turn{Sources: sources(t), File: "a.xlsx"}).Flaws), flaws)
	}
}

func TestWithoutSourcesNoBracketIsAMark(t *testing.T) {
	want.Equal(t, "result", Reply(`It "lasts two whole years" [7].`, Turn{}), Result{})
}

func TestBracketsFromTheMaterialAreNoMarks(t *testing.T) {
	turn := Turn{Sources: cite.Given{1: {Text: "Rye was grown in Anatolia.[2] It spread north."}, 2: {Text: "Oats."}}, Context: cite.Context{Material: []string{"worker [812] died"}}}
	got := Reply(`"Rye was grown in Anatolia.[2] It spread" [1], says worker [812].`, turn)
	want.Equal(t, "result", fmt.Sprint(got.Flaws, got.Citations), "[] [{1   found }]")
}

func TestManyFlawsAreCounted(t *testing.T) {
	var reply strings.Builder
	for n := range 25 {
		fmt.Fprintf(&reply, "So [%d]. And so [%[1]d]. ", 100+n)
	}
	flaws := Reply(reply.String(), Turn{Sources: sources(t)}).Flaws
	want.Equal(t, "flaws", len(flaws), mostOfAKind+1)
	want.Holds(t, flaws[mostOfAKind].Detail, "15 more")
}

func TestTheFileOfADraft(t *testing.T) {
	const amidProse, docstring = "Here:\n\n```\nx = 1\n```\n\nEnjoy.", "\"\"\"Use:\n```\nf()\n```\n\"\"\"\nx = 1\n"
	const showsHTML, table = "# Bold\n\n```html\n<b>A</b>\n```", "| a | b |\n|---|--:|\n| 1 | 2 |\n\n"
	for _, c := range [][3]string{
		{"a.py", amidProse, "x = 1\n"}, {"Makefile", amidProse, "x = 1\n"}, {"a.MD", amidProse, amidProse}, {"a.html", amidProse, amidProse},
		{"a.py", docstring, docstring}, {"a.md", "```markdown\n# A\n```", "# A\n"}, {"a.docx", "Here:\n```markdown\n# A\n```\nEnjoy.", "# A\n"},
		{"a.html", "Here:\n```html\n<p>A</p>\n```", "<p>A</p>\n"}, {"a.html", showsHTML, showsHTML}, {"a.xlsx", table + amidProse, table + amidProse}, {"a.csv", table, table},
	} {
		want.Equal(t, c[0]+" of "+c[1], Reply(c[1], Turn{File: c[0]}), Result{File: c[2]})
	}
	turn := Turn{File: "triage.json", Fields: fields.Fields{{Name: "kind", Spec: `["bug"]`}}}
	got := Reply(`I think {"kind": "BUG", "x": 1}, yes.`, turn)
	want.Equal(t, "with fields", []string{string(got.Data), got.File}, []string{`{"kind":"bug"}`, "{\n  \"kind\": \"bug\"\n}\n"})
}

func TestAnyRunOfASourceIsFoundAndAnyChangedWordIsMissing(t *testing.T) {
	passage := strings.Fields("the night shift cleans every oven on mondays and checks each seal before bread goes in")
	turn := Turn{Sources: cite.Given{1: {Text: strings.Join(passage, " ")}}}
	signs := rapid.SampledFrom([]string{`"%s"`, "“%s”", "„%s“", "« %s »", "»%s«", "'%s'", "‘%s’", "「%s」", `**"%s"**`})
	frames := rapid.SampledFrom([]string{"It says %s [1].", "Per [1], %s holds.", "%s. [1] Yes.", "- So %s, I read[^1]", "| %s | [1] |", "See 【1†L2】:\n\n> %s"})
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(passage)-3).Draw(t, "from")
		quoted := slices.Clone(passage[from:rapid.IntRange(from+3, len(passage)).Draw(t, "to")])
		wanted := rapid.SampledFrom([]string{"found", "abridged", "missing"}).Draw(t, "quote")
		if inner := rapid.IntRange(1, len(quoted)-2).Draw(t, "word"); wanted != "found" {
			quoted[inner] = map[string]string{"abridged": "…", "missing": "never"}[wanted]
		}
		reply := fmt.Sprintf(frames.Draw(t, "frame"), fmt.Sprintf(signs.Draw(t, "signs"), strings.Join(quoted, " ")))
		if got := Reply(reply, turn); len(got.Citations) != 1 || got.Citations[0].Quote != wanted || (got.Flaws != nil) != (wanted == "missing") {
			t.Fatalf("%q gives %+v, want %s", reply, got, wanted)
		}
	})
}

// consistent checks what holds of any reply at all.
func consistent(t interface{ Fatalf(string, ...any) }, given cite.Given, reply, file string) {
	got := Reply(reply, Turn{Sources: given, File: file})
	missing := slices.ContainsFunc(got.Citations, func(c record.Citation) bool { return c.Quote == record.QuoteMissing })
	if missing != strings.Contains(kinds(got.Flaws), record.FlawQuote) || slices.ContainsFunc(got.Flaws, func(f record.Flaw) bool { return !utf8.ValidString(f.Detail) }) {
		t.Fatalf("%q gives %+v", reply, got)
	}
	for _, c := range got.Citations {
		if shown := cite.Show(record.Message{Body: reply}, c.N, given[c.N].Text); c.Path == "" || strings.Join(shown.Parts, "") != given[c.N].Text {
			t.Fatalf("%q shows %+v as %+v", reply, c, shown)
		}
	}
}

func TestAnyReplyIsJudgedConsistently(t *testing.T) {
	given := sources(t)
	pieces := rapid.SampledFrom([]string{"is paid in full", "a b c", " ", `"`, "'", "「", "」", "«", "»", "[1]", "[2, 40]", "【5†", "】", "\n", "\n\n", "> ", "- ", "|", ". ", "。",
		":", "—", "…", "`", "```", "$", "\t", "\xff", "Source: "})
	rapid.Check(t, func(t *rapid.T) {
		consistent(t, given, strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "pieces"), ""), rapid.SampledFrom([]string{"", "", "a.csv", "a.yaml"}).Draw(t, "file"))
	})
}

func FuzzReply(f *testing.F) {
	given := sources(f)
	for _, c := range want.Cases[labelled](f, "testdata/answers.jsonl") {
		f.Add(c.Reply, c.File)
	}
	f.Fuzz(func(t *testing.T, reply, file string) { consistent(t, given, reply, file) })
}

func BenchmarkHostileReply(b *testing.B) {
	const size = 256 << 10
	replies := hostile.Markdown(size)
	for _, unit := range []string{"[1]", `"a b c" [1] `, `"a b c" [1]. A`, `"a b c" `, "> a [1] b\n", `"5" `, "'s ", "a. ", "[1-99]", "“", "> a\n>\n", `{"a":`} {
		replies[unit] = strings.Repeat(unit, size/len(unit))
	}
	replies["many marks, many quotations"] = strings.Repeat("[1]", size/6) + ":\n\n" + strings.Repeat("> a b c\n\n", size/18)
	turn := Turn{Sources: sources(b)}
	for name, reply := range replies {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Reply(reply+" [1]", turn)
			}
		})
	}
}

func TestAFileIsNotHeadedByItsOwnNameExceptByCustom(t *testing.T) {
	for _, c := range []struct{ name, draft, file string }{
		{"answer.md", "## answer.md\n\n# Ovens\nThere are two.", "# Ovens\nThere are two."},
		{"AGENTS.md", "# AGENTS.md\n\nRun the tests.", "# AGENTS.md\n\nRun the tests."},
		{"bake.py", "# bake.py\nbake()", "# bake.py\nbake()"},
	} {
		want.Equal(t, c.name, Reply(c.draft, Turn{File: c.name}).File, c.file)
	}
}
