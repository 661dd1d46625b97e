package paths

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var some = []string{"Makefile", "a/README.md", "a[1].txt", "b/README.md", "legal/NDA.txt", "legal/old/lease.pdf", "notes.md", "old notes.md", "tools/run", "Übersicht.md"}

func TestNamedInText(t *testing.T) {
	for text, want := range map[string]string{
		"should nda.txt worry me?":            "legal/NDA.txt",
		"compare `notes.md` with NDA.TXT.":    "notes.md,legal/NDA.txt",
		"#legal/nda.txt, and (./notes.md)":    "legal/NDA.txt,notes.md",
		"README.md":                           "",
		"b/readme.md":                         "b/README.md",
		"the Makefile. Then run it, or a.b":   "",
		"see tools/run":                       "tools/run",
		"my-notes.md notes.md.bak x/notes.md": "",
		"read old notes.md":                   "old notes.md",
		"请总结notes.md的内容":                      "notes.md",
		"U\u0308BERSICHT.md?":                 "Übersicht.md",
	} {
		if got := Named(some, nil, text); strings.Join(got, ",") != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func TestMatch(t *testing.T) {
	const legal = "legal/NDA.txt,legal/old/lease.pdf"
	for pattern, want := range map[string]string{
		"legal/*": legal, "legal": legal, "./Legal/": legal, "**/*.pdf": "legal/old/lease.pdf", "legal/*.pdf": "", "*.txt": "a[1].txt,legal/NDA.txt",
		"a[1].txt": "a[1].txt", "[ab]/*": "a/README.md,b/README.md", "nda.txt": "legal/NDA.txt", "makefile": "Makefile", "[": "", "": "", "nda": "",
	} {
		if got := Match(some, pattern); strings.Join(got, ",") != want {
			t.Errorf("%q matches %q, want %q", pattern, got, want)
		}
	}
	if got := Nearest(some, "leese.docx"); got != "legal/old/lease.pdf" {
		t.Errorf("the nearest is %q", got)
	}
}

func TestAListCountsEveryDocument(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var all []string
		for i := range 1 + dice.IntN(80) {
			all = append(all, fmt.Sprintf("%s%d.md", []string{"", "a/", "a/x/", "a/y/", "b/"}[dice.IntN(5)], i))
		}
		slices.Sort(all)
		budget := 60 + dice.IntN(600)
		list, whole := List(all, budget, func(line string) int { return len(line) })
		counted := 0
		for line := range strings.Lines(list) {
			n := 1
			if _, count, found := strings.Cut(line, "("); found {
				_, _ = fmt.Sscan(strings.TrimPrefix(count, "and "), &n)
			}
			counted += n
		}
		if counted != len(all) || len(list) > budget+len("(and 99 more)") || whole == strings.Contains(list, "(") {
			t.Fatalf("of %d documents in %d bytes:\n%s", len(all), budget, list)
		}
	}
}
