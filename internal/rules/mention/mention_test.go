package mention

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/testkit/hostile"
	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

var three = []string{"Hugin", "Munin", "Soot"}

func mentioned(text string) []string { return Find(Prose(text), three).Names }

func TestOnlyProseMentions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text []string
		var named []string
		for range rapid.IntRange(1, 6).Draw(t, "paragraphs") {
			name := rapid.SampledFrom(three).Draw(t, "name")
			spelled := rapid.SampledFrom([]string{name, strings.ToUpper(name), strings.ToLower(name)}).Draw(t, "spelling")
			forms := []string{"hi @%s,", "(@%s)", "请@%s看", "`@%s`", "```\n@%s\n```", "> @%s", "a@%s.org", "https://a.org/@%s", "@%sson"}
			form := rapid.IntRange(0, len(forms)-1).Draw(t, "form")
			text = append(text, fmt.Sprintf(forms[form], spelled))
			if form < 3 && !slices.Contains(named, name) {
				named = append(named, name)
			}
		}
		if got := mentioned(strings.Join(text, "\n\n")); !slices.Equal(got, named) {
			t.Fatalf("%q mentions %v, want %v", text, got, named)
		}
	})
}

func FuzzMentions(f *testing.F) {
	for _, c := range want.Cases[struct{ Text string }](f, "../../../testdata/mentions.jsonl") {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		names := mentioned(text)
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
			t.Errorf("%q mentions %v", text, names)
		}
		fenced := "@Soot\n\n````````````````\n" + strings.ReplaceAll(text, "`", "") + "\n````````````````"
		want.Equal(t, "mentions with the text in a fence", mentioned(fenced), []string{"Soot"})
	})
}

func TestMentionsAfterHostileText(t *testing.T) {
	texts := hostile.Markdown(64 << 10)
	for _, name := range []string{"deep list, blank lines", "quoted list, blanks", ">", "- ", "[a](", "wide table", "\\``", "unpaired ticks"} {
		want.Equal(t, name, mentioned(texts[name]+"\n\n@Hugin, not `@Munin`\n\n> @Soot"), []string{"Hugin"})
	}
}

func BenchmarkMentionsInHostileText(b *testing.B) {
	for name, text := range hostile.Markdown(256 << 10) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mentioned("> @Hugin\n\n" + text)
			}
		})
	}
}
