package review

import (
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestADiffIsOneFileForEachPath(t *testing.T) {
	const hunk = "@@ -1 +1 @@\n--- a/not-a-path\n+new\n"
	for text, names := range map[string][]string{
		"commit 1\n```\ncode\n```\ndiff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n" + hunk + "diff --git a/old b/old\n--- a/old\n+++ /dev/null\n" + hunk +
			"diff --git a/x y b/z y\nrename from x y\n" + "diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n" + hunk: {"a.go", "old", "z y"},
		"--- a.txt\t2026-01-01\r\n+++ a.txt\t2026-01-02\r\n" + hunk + "--- b\n+++ b\n" + hunk:                                                  {"a.txt", "b"},
		"    Mend ``` in notes\ndiff --git \"a/caf\\303\\251\" \"b/caf\\303\\251\"\n--- \"a/caf\\303\\251\"\n+++ \"b/caf\\303\\251\"\n" + hunk: {"café"},
		"\x1b[1mdiff --git i/a w/a\x1b[m\n\x1b[1m--- i/a\x1b[m\n\x1b[1m+++ w/a\x1b[m\n\x1b[36m" + hunk + "diff --git w/b w/b\n+++ w/b\n":       {"a", "w/b"},
		"An example:\n```\n--- a\n+++ a\n" + hunk + "```":                                                                                      {"stdin"},
	} {
		files := []record.File{{Attachment: record.Attachment{Name: "stdin"}, Text: text}}
		var got []string
		size := 0
		parts, _ := Parts(files)
		for _, part := range parts {
			got, size = append(got, part.Name), size+len(part.Of(files).Text)
		}
		want.Equal(t, text, []any{got, size}, []any{names, len(text)})
	}
}
