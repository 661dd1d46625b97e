package config

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSettingAKeyKeepsCommentsAndOtherKeys(t *testing.T) {
	for name, c := range map[string]struct{ before, key, value, after string }{
		"no file":            {"", "providers/a/model", "m", "providers:\n  a:\n    model: m\n"},
		"comments only":      {"# later", "model", "m", "# later\nmodel: m\n"},
		"in place":           {"# mine\nModel: old   # why\n\n# next\naddr: :1\n", "model", "m", "# mine\nModel: m # why\n# next\naddr: :1\n"},
		"a folded value":     {"api_key: >-\n  sk-old\n# last\n", "api_key", "k", "api_key: k\n# last\n"},
		"a wider indent":     {"guardrails:\n    max_hops: 2\n\n# next\nmodel: m\n", "guardrails/max_rounds", "1", "guardrails:\n  max_hops: 2\n  max_rounds: 1\n# next\nmodel: m\n"},
		"in braces":          {"prices:\n  # one\n  a: {input: 1, output: 2} # May\n  # two\n", "prices/a/input", "3", "prices:\n  # one\n  a: {input: 3, output: 2} # May\n  # two\n"},
		"an empty section":   {"providers: [] # soon\nmodel: m\n", "providers/a/model", "n", "providers: # soon\n  a:\n    model: n\nmodel: m\n"},
		"a name's case":      {"prices:\n  a: {input: 1}\n", "prices/A/input", "3", "prices:\n  a: {input: 1}\n  A:\n    input: 3\n"},
		"removing":           {"providers:\n  a:\n    model: m # why\n\n  # mine\n  b: {}\n", "providers/A", "", "providers:\n  # mine\n  b: {}\n"},
		"removing the first": {"# top\n\n# mine\nmodel: m # why\naddr: :1\n\n# end\n", "model", "", "# top\n# mine\n# why\naddr: :1\n\n# end\n"},
		"removing the last":  {"addr: :1\nmodel: m\n# end\n", "model", "", "addr: :1\n# end\n"},
		"nothing in braces":  {"providers: {vllm: }\n", "model", "m", "providers: {vllm: null}\nmodel: m\n"},
		"removing nothing":   {"{ }", "guardrails/max_hops", "", "{ }"},
		"an alias":           {"prices:\n  a: &p {input: 1}\n  b: *p\n", "prices/b/input", "2", "prices:\n  a: &p {input: 1}\n  b:\n    <<: *p\n    input: 2\n"},
		"CRLF":               {"# mine\r\naddr: :1\r\n", "model", "m", "# mine\r\naddr: :1\r\nmodel: m\r\n"},
		"an end marker":      {"---\naddr: :1\n...\n", "model", "m", "addr: :1\nmodel: m\n"},
		"empty JSON":         {"{}", "model", "m", "model: m\n"},
		"JSON":               {"{\n \"guardrails\": {\"max_hops\": 2}\n}", "model", "m", "guardrails:\n  max_hops: 2\nmodel: m\n"},
	} {
		if got, err := setKey(c.before, strings.Split(c.key, "/"), c.value); got != c.after {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, c.after)
		}
	}
}

func TestAnEditThatAnAnchorWouldSpreadIsRefused(t *testing.T) {
	if got, err := setKey("prices:\n  a: &p {input: 1}\n  b: *p\n", path{"prices", "a", "input"}, "2"); !errors.Is(err, errLayout) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnyTextIsSavedAsItself(t *testing.T) {
	texts := rapid.OneOf(rapid.StringN(1, 12, -1), rapid.StringMatching(`[!-~]{1,12}`), rapid.SampledFrom([]string{"null", "~", "true", "<<", "0x1F", `C:\new`}))
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom([]path{{"model"}, {"providers", "local", "model"}, {"prices", "Big-4.1", "input"}, {"prices", "org/m:7b #1", "input"}}).Draw(t, "key")
		value := texts.Draw(t, "value")
		text, err := setKey(clean, key, value)
		if file, _ := parse("", text); err != nil || file.at(key).text != value || !strings.HasPrefix(text, "# my flock\n") {
			t.Fatalf("%v in\n%s", err, text)
		}
	})
}

func TestTextKeepsEveryCharacter(t *testing.T) {
	for file, want := range map[string]string{
		"# caf\xe9\nmodel: m":                   "m",
		"\t{\"model\": \"m\"}":                  "m",
		"model: a\tb":                           "a\tb",
		`{"model": "a\/\ud83d\ude00\\/\u00e9"}`: `a/😀\/é`,
		"%YAML 1.2\n---\nmodel: m":              "m",
		"\t\naddr: :1\n\t# mine\nmodel: m\n\t":  "m",
		"---\n---\nmodel: m\n---\n":             "m",
		"{addr: :1, model: http://h/a?b=c}":     "http://h/a?b=c",
	} {
		if c, err := load(t, file, nil, Flags{}); err != nil || c.saved.model != want {
			t.Errorf("%q: %v", file, err)
		}
	}
}
