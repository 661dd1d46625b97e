package chat

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/testkit/want"
)

func TestEditing(t *testing.T) {
	for _, c := range []struct{ text, keys, want string }{
		{"one two", "ctrl+w", "one |"},
		{"one two", "alt+b alt+b alt+f ctrl+k", "one|"},
		{"a👩‍🚀", "backspace", "a|"},
		{"e\u0301x", "home delete", "|x"},
		{"long line\nab", "up", "lo|ng line\nab"},
		{"ab\nlong line", "up down ctrl+u", "ab\n|ng line"},
		{"unsent", "up", "older|"},
		{"unsent", "up up down", "unsent|"},
	} {
		e := editor{history: []string{"older"}}
		e.set(c.text)
		for key := range strings.FieldsSeq(c.keys) {
			e.press(key)
		}
		if got := e.text[:e.cursor] + "|" + e.text[e.cursor:]; got != c.want {
			t.Errorf("%q after %s is %q, want %q", c.text, c.keys, got, c.want)
		}
	}
}

func TestAnyTextIsLaidOutHarmlesslyWithinTheScreen(t *testing.T) {
	keys := strings.Fields("left right up down home end backspace delete ctrl+w ctrl+k ctrl+u alt+b alt+f ctrl+j")
	texts := []string{"word ", "\t", "\x1b[2J", "\u009b", "漢字", "👩‍🚀", "\u0301", "\u202e", "\r"}
	rapid.Check(t, func(t *rapid.T) {
		var e editor
		for _, step := range rapid.SliceOf(rapid.SampledFrom(slices.Concat(keys, texts))).Draw(t, "steps") {
			if slices.Contains(keys, step) {
				e.press(step)
			} else {
				e.insert(step)
			}
		}
		width, most := rapid.IntRange(4, 20).Draw(t, "width"), rapid.IntRange(1, 4).Draw(t, "most")
		rows, row, column := e.layout(width, most)
		if !utf8.ValidString(e.text) || len(rows) > most || row >= len(rows) || column > width {
			t.Fatalf("%q gives %q with the cursor at %d, %d", e.text, rows, row, column)
		}
		for _, row := range rows {
			if strings.ContainsFunc(string(row), unicode.IsControl) || ansi.StringWidth(string(row)) > width {
				t.Fatalf("a row is %q", row)
			}
		}
	})
}

func TestWordsAreFoldedWhole(t *testing.T) {
	var e editor
	e.set("dark rye loaves unpronounceable")
	rows, row, column := e.layout(10, 5)
	if want := []screen.Styled{"dark rye ", "loaves unp", "ronounceab", "le"}; !slices.Equal(rows, want) || row != 3 || column != 2 {
		t.Errorf("%q with the cursor at %d, %d; want %q", rows, row, column, want)
	}
}

func TestANarrowedTerminalIsWipedAsItWasFolded(t *testing.T) {
	f := frame{rows: []screen.Styled{"\x1b[2m" + screen.Styled(strings.Repeat("x", 60)), "", "> typed"}, row: 2, column: 35}
	for width, want := range map[int]int{80: 2, 60: 2, 59: 3, 30: 4, 20: 5} {
		if got := f.aboveCursor(width); got != want {
			t.Errorf("at %d columns: %d rows, want %d", width, got, want)
		}
	}
}

func TestAFailureGivesBackTheLinesBehindIt(t *testing.T) {
	var o outbox
	o.add("/topic sugar", nil)
	o.add("for that topic alone", nil)
	if got, want := o.fail("and more"), "for that topic alone\nand more"; got != want || o.busy() {
		t.Errorf("the editor gets %q, want %q; the outbox has %v", got, want, o.lines)
	}
}

func TestWhatAgainTakes(t *testing.T) {
	for argument, want := range map[string]string{
		"": ",,", "12": "12,,", "4o": ",4o,", "12 org/big:7b": "12,org/big:7b,", "on local": ",,local", "3 big on local": "3,big,local",
	} {
		if got := strings.Join(againWith.FindStringSubmatch(argument)[1:], ","); got != want {
			t.Errorf("%q is read as %s, want %s", argument, got, want)
		}
	}
}

func TestAnEditAsksWhomItsMessageAsked(t *testing.T) {
	asked := crows.Message{Kind: crows.Request, Mode: crows.Direct, To: "Hugin", Body: "tpyo"}
	want.Equal(t, "a request", askedLike(asked, "typo"), crows.Post{Kind: crows.Request, To: "Hugin"})
	want.Equal(t, "with a mention", askedLike(asked, "@Soot typo"), crows.Post{})
	want.Equal(t, "a remark", askedLike(crows.Message{Kind: crows.Say}, "typo"), crows.Post{Kind: crows.Say})
}
