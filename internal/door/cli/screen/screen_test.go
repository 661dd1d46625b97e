package screen

import (
	"encoding/json"
	"errors"
	"flag"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may give another
	m.Run()
}

func terminal(w *strings.Builder) *Screen {
	return &Screen{w: w, size: func() (int, int) { return 40, 24 }}
}

// unruly gives Markdown full of control characters, as themselves and as entities.
var unruly = rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{
	"\x1b", "\x9b", "\u009b", "\a", "\r", "\x00", "\x7f", "\u202e", "&#27;", "&#x1B", "&amp;#27;", "&#7;", "&", "#27;", "[8m", "]0;",
	"\n", "\n\n", " ", "\t", "a", "会", "`", "```", "*", "~~", "[", "](", ")", "![", "<", ">", "http://x/", "|", "\n|-|\n", "# ", "- ", `\`,
})), func(parts []string) string { return strings.Join(parts, "") })

func hasControl(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202e' })
}

func TestNoControlCharacterGetsThrough(t *testing.T) {
	// What glamour itself sends: styles, none of them 8 (conceal), and hyperlinks.
	own := regexp.MustCompile(`\x1b\[(?:[0-79][0-9;]*)?m|\x1b\]8;[^\a\x1b]*\a`)
	rapid.Check(t, func(t *rapid.T) {
		text := unruly.Draw(t, "text")
		if got := string(Sprintf("%s %v", text, errors.New(text))); hasControl(got) {
			t.Fatalf("Sprintf gave %q", got)
		}
		if got := string(terminal(nil).Markdown(text, "")); hasControl(own.ReplaceAllString(got, "")) {
			t.Fatalf("Markdown gave %q", got)
		}
		var back string
		encoded, err := JSON(text, "")
		if err != nil || hasControl(encoded) || json.Unmarshal([]byte(encoded), &back) != nil || back != string([]rune(text)) {
			t.Fatalf("JSON gave %q, %v", encoded, err)
		}
	})
}

func TestMarkdownLosesNoText(t *testing.T) {
	for source, want := range map[string]string{
		"use Vec<String> here":    "use Vec<String> here",
		"<div>\nblock\n</div>":    "<div>\nblock\n</div>",
		"`a\\.b &amp; c` &amp; d": "a\\.b &amp; c & d",
		"```\na\\_b &lt;\n```":    "  a\\_b &lt;",
		"**bold** and &#27;[2J":   "bold and ␛[2J",
		"one\ntwo":                "one\ntwo",
	} {
		got := ansi.Strip(string(terminal(nil).Markdown(source, "")))
		if got = strings.Trim(strings.ReplaceAll(got, "\u00a0", " "), "\n"); got != want {
			t.Errorf("%q is shown as %q, want %q", source, got, want)
		}
	}
}

func TestWhatCannotBeRenderedIsShownAsWritten(t *testing.T) {
	row := func(cell string) string { return strings.Repeat("|"+cell, 20) + "|" }
	for _, source := range []string{
		strings.Repeat("> ", 200) + "deep",
		row("a") + "\n" + row("-") + "\n" + row("b"),
		"|a|\n|-|" + strings.Repeat("\n|b|", mostLines),
		strings.Repeat("*a* ", mostNodes),
	} {
		if got := terminal(nil).Markdown(source, ""); string(got) != source {
			t.Errorf("%.80q is shown as %.80q", source, got)
		}
	}
}

func TestRenderingKeepsToItsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b budget
		taking := func(d time.Duration) string {
			return b.spend("plain", func() string {
				time.Sleep(d)
				return "rich"
			})
		}
		if got := b.spend("plain", func() string { panic("glamour") }); got != "plain" {
			t.Errorf("after a panic: %q", got)
		}
		start := time.Now()
		for range 100 {
			taking(900 * time.Millisecond)
		}
		if spent := time.Since(start); spent > 2*renderBurst {
			t.Errorf("a hundred slow messages took %s", spent)
		}
		time.Sleep(time.Minute)
		if got := taking(time.Second); got != "rich" {
			t.Errorf("after a rest: %q", got)
		}
	})
}

func TestStatusIsReplacedAndNeverWraps(t *testing.T) {
	var w strings.Builder
	s := terminal(&w)
	s.Status("one", Styled(strings.Repeat("会", 30)))
	s.Printf("done\n")
	s.Printf("more\n")
	if want := "one\n" + strings.Repeat("会", 19) + "…\n\r\x1b[2A\x1b[Jdone\nmore\n"; w.String() != want {
		t.Errorf("got %q, want %q", w.String(), want)
	}
}

func TestTablesAlignInAnyScript(t *testing.T) {
	var w strings.Builder
	New(&w, nil).Table([][]any{{"NAME", "N"}, {"会议室", 1}, {"a\nb", 22}})
	if want := "NAME    N\n会议室  1\na b     22\n"; w.String() != want {
		t.Errorf("got %q, want %q", w.String(), want)
	}
}

func TestAFewNamesNeverShareAColour(t *testing.T) {
	owners := map[ansi.IndexedColor]string{}
	for _, name := range strings.Fields("owner Quill Hugin Munin Soot Rook Onyx Corbie Hugin") {
		if other, taken := owners[colourOf(name)]; taken && other != name {
			t.Errorf("%s has the colour of %s", name, other)
		}
		owners[colourOf(name)] = name
	}
}
