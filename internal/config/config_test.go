package config

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"crows.example/crows"
)

type variables = map[string]string

// load reads a new home with this crows.yaml, or with none. Loading contacts nobody.
func load(t *testing.T, file string, env variables, flags Flags) (*Config, error) {
	t.Helper()
	flags.Home = cmp.Or(flags.Home, t.TempDir())
	if file != "" {
		if err := os.WriteFile(filepath.Join(flags.Home, "crows.yaml"), []byte(file), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(flags, func(name string) string { return env[name] })
}

func mustLoad(t *testing.T, file string, env variables) *Config {
	t.Helper()
	c, err := load(t, file, env, Flags{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// wantRefusal checks that an error is one line with these words, and without a value that says "secret".
func wantRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
	if strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "-secret") {
		t.Errorf("%q has several lines or a secret", err)
	}
}

func TestNothingConfigured(t *testing.T) {
	for _, file := range []string{"", "\n", "\ufeff", "# later\r\n", "---\n", "{}", "guardrails:\nproviders: []\nmodel: ~\n"} {
		c := mustLoad(t, file, variables{"OPENAI_API_KEY": "sk-ambient", "CROWS_MODEL": " ", "CROWS_TEST_MODEL": "m"})
		if c.Addr != DefaultAddr || c.Guardrails != crows.DefaultGuardrails() || len(c.Brains()) != 0 {
			t.Errorf("%q gives %+v", file, c)
		}
	}
}

func TestFlagsBeatVariablesBeatTheFile(t *testing.T) {
	file := "addr: 127.0.0.1:1\npublic_url: https://Example.com/crows/\nbase_url: http://127.0.0.1:1/v1\nmodel: file\nguardrails: {max_hops: 7, max_rounds: 8}"
	c, err := load(t, file, variables{"CROWS_ADDR": ":2", "CROWS_MODEL": "variable", "CROWS_MAX_HOPS": "9"}, Flags{Addr: "3"})
	if err != nil {
		t.Fatal(err)
	}
	got := []any{c.Addr, c.PublicURL, c.Providers[0].Model, c.Guardrails.MaxHops, c.Guardrails.MaxRounds}
	if want := []any{"127.0.0.1:3", "https://example.com/crows", "variable", 9, 8}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryGuardrailHasAKeyAndAVariable(t *testing.T) {
	for field := range reflect.TypeFor[crows.Guardrails]().Fields() {
		key, found := first(new(Config).guardrailKeys().names(), func(key string) bool { return looseKey(key) == looseKey(field.Name) })
		if !found {
			t.Fatalf("%s has no key", field.Name)
		}
		want, text := crows.DefaultGuardrails(), "9000"
		switch value := reflect.ValueOf(&want).Elem().FieldByName(field.Name); value.Interface().(type) {
		case time.Duration:
			value.SetInt(9000)
			text += "ns"
		case float64:
			value.SetFloat(9000)
		default:
			value.SetInt(9000)
		}
		variable := "CROWS_" + strings.ToUpper(key)
		for _, c := range []*Config{mustLoad(t, "guardrails:\n  "+key+": "+text, nil), mustLoad(t, "", variables{variable: text})} {
			if c.Guardrails != want {
				t.Errorf("%s: got %+v", key, c.Guardrails)
			}
		}
		_, err := load(t, "", variables{variable: "-1"}, Flags{})
		wantRefusal(t, err, variable, `"-1"`)
	}
}

const clean = `# my flock
provider: local
providers:
  local:
    base_url: http://127.0.0.1:1/v1
    model: 1.10
guardrails:
  context_tokens: 32000
  max_body_bytes: 262144
  turn_timeout: 90s
prices:
  Big-4.1: {input: 2.5, output: 10}
mcpServers:
  notes: {command: notes, args: [--port, 0080], env: {Home: x}, auto_approve: [read]}
`

func inUTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestFileReadsTheSameHoweverItIsWritten(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	asJSON := "{\n\t\"provider\": \"local\",\n\t\"providers\": {\"local\": {\"base_url\": \"http:\\/\\/127.0.0.1:1/v1\", \"model\": \"1.10\"}},\n" +
		"\t\"guardrails\":{\"context_tokens\":32000,\"max_body_bytes\":262144,\"turn_timeout\":\"90s\"},\n" +
		"\t\"prices\": {\"Big-4.1\": {\"input\": 2.5, \"output\": 10}},\n" +
		"\t\"mcpServers\": {\n\t\t\"notes\": {\"type\": \"stdio\", \"command\": \"notes\", \"args\": [\"--port\", \"0080\"], \"env\": {\"Home\": \"x\"}, \"autoApprove\": [\"read\"]},\n" +
		"\t\t\"off\": {\"command\": \"off\", \"disabled\": true}\n\t}\n}"
	for name, file := range map[string]string{
		"clean":            clean,
		"BOM and CRLF":     "\ufeff" + with("\n", "\r\n"),
		"UTF-16":           inUTF16(with("\n", "\r\n")),
		"document markers": "---\n" + clean + "...\n",
		"blank lines":      with("\n", "  \n\n"),
		"all indented":     "  " + with("\n", "\n  "),
		"tabs":             with("\n    ", "\n\t\t", "\n  ", "\n\t"),
		"from a web page":  "```yaml\n" + with("provider: ", "provider:\u00a0", "\n  ", "\n\u00a0\u00a0") + "```\n",
		"JSON":             asJSON,
		"other key case":   with("base_url", "baseURL", "context_tokens", "ContextTokens", "guardrails", "GUARDRAILS", "mcpServers", "mcp_servers", "turn_timeout", "turn-timeout", "provider: local", "Provider: Local"),
		"units":            with("32000", "32,000", "262144", "256KiB", "90s", "1 min 30 sec", "2.5", "$2.50"),
		"other units":      with("32000", "32_000", "262144", "0.25 mib", "90s", "1.5m", "/v1", "/v1/chat/completions/"),
		"quoted numbers":   with("32000", `"32 000"`, "262144", "'262144.0'", "[read]", "read"),
		"anchors":          with("  Big-4.1: {input: 2.5, output: 10}", "  Big-4.1: {<<: &p {input: 2.5, output: 1}, output: 10}"),
	} {
		t.Run(name, func(t *testing.T) {
			c := mustLoad(t, file, nil)
			p, g := c.Providers[0], c.Guardrails
			got := []any{len(c.Providers), p.Name, p.BaseURL, p.Model, g.ContextTokens, g.MaxBodyBytes, g.TurnTimeout, c.Prices, c.MCPServers}
			want := []any{1, "local", "http://127.0.0.1:1/v1", "1.10", 32000, 256 << 10, 90 * time.Second,
				map[string]crows.Price{"Big-4.1": {Input: 2.5, Output: 10}},
				map[string]MCPServer{"notes": {Command: "notes", Args: []string{"--port", "0080"}, Env: variables{"Home": "x"}, AutoApprove: []string{"read"}}}}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}

func TestBadFileGivesOneSentence(t *testing.T) {
	for file, words := range map[string][]string{
		"# one\r\n# two\r\nmodek: m":                             {"crows.yaml line 3", `"modek"`, "did you mean model?"},
		"guardrails:\n  max_crows: 2":                            {"line 2", `"max_crows" under guardrails`, "max_crows_in_flight"},
		"guardrails:\n  timeout: 2m":                             {"did you mean turn_timeout?"},
		"colour: red":                                            {`"colour"`, "use one of addr, "},
		"murder_size: 2":                                         {"indent it under guardrails"},
		"guardrails:\n  prices: {}":                              {"top level"},
		"token: t-secret":                                        {"CROWS_TOKEN"},
		"model: a\nModel: b":                                     {"line 2", "already set on line 1"},
		"guardrails:\n  murder_size: 0":                          {"line 2", `guardrails.murder_size is "0"`, "1 or more"},
		"guardrails:\n  daily_tokens: 16.000":                    {"plain digits"},
		"guardrails:\n  daily_tokens: 1,5":                       {"whole number"},
		"guardrails:\n  daily_tokens: 99999999999999999999":      {"whole number"},
		"guardrails:\n  daily_cost: 0,500":                       {"point for decimals"},
		"guardrails:\n  daily_cost: .nan":                        {"daily_cost"},
		"guardrails:\n  turn_timeout: 300":                       {"with its unit"},
		"guardrails:\n  max_body_bytes: 2 pages":                 {"256KiB"},
		"guardrails:\n  max_reply_tokens: 16000":                 {"line 2", "no room", "context_tokens"},
		"// mine\n{\"model\": \"m\"}":                            {"comment with #"},
		"guardrails: 4":                                          {"must hold keys"},
		"model: [a, b]":                                          {"one value"},
		"api_key:sk-secret":                                      {"line 1", "space after the colon"},
		"model: m\napi_key: \"sk-secret":                         {"line 2", "not valid YAML"},
		"model: m\napi_key: *sk-secret":                          {"&anchor", "quotes"},
		"model: a\n---\nmodel: b":                                {"line 3", "second YAML document"},
		"api_key: sk-secret and more":                            {"api_key has a space"},
		"api_key: ${KEY}":                                        {"api_key_env"},
		"addr: localhost":                                        {"addr", DefaultAddr},
		"addr: 127.0.0.1:70000":                                  {"addr"},
		"base_url: localhost:11434/v1":                           {"base_url", "http://"},
		"base_url: http://me:my-secret@host/v1":                  {"password"},
		"database_url: mysql://me:my-secret@host":                {"postgres://"},
		"provider: olama":                                        {"line 1", "did you mean ollama?"},
		"providers:\n  a: {preset: antropic}":                    {"line 2", "did you mean anthropic?"},
		"providers:\n  a: {model: m}":                            {"providers.a", "preset or a base_url"},
		"providers:\n  - name: a":                                {"no dash"},
		"providers:\n  vllm: {api_key_env: sk-secret}":           {"must name a variable"},
		"providers:\n  vllm: {api_key_env: OPENAI_API_KEY}":      {"OPENAI_API_KEY", "https://api.openai.com"},
		"providers:\n  vllm: {max_tokens_field: limit}":          {"max_completion_tokens"},
		"provider: ollama\nguardrails: {max_reply_tokens: 4096}": {"line 2", "context of 4096"},
		"prices:\n  m: {input: 1}":                               {"prices.m", "both"},
		"mcpServers:\n  a: {args: [x]}":                          {"mcpServers.a", "command or a url"},
		"mcpServers:\n  a/b: {command: x}":                       {"without a /"},
		"mcpServers:\n  a: {url: 'http://h/sse', type: sse}":     {"streamable HTTP"},
		"# " + strings.Repeat("x", maxFileBytes):                 {"1 MiB"},
	} {
		_, err := load(t, file, nil, Flags{})
		wantRefusal(t, err, words...)
	}
}

func TestWholeNumbersReadWithAnySeparator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.IntRange(0, 1<<30).Draw(t, "number")
		text, separator := strconv.Itoa(want), rapid.SampledFrom([]string{"", ",", "_", " ", "'", "\u202f"}).Draw(t, "separator")
		for i := len(text) - 3; i > 0; i -= 3 {
			text = text[:i] + separator + text[i:]
		}
		var got int
		if err := whole(&got, 0)(given("n", text)); err != nil || got != want {
			t.Fatalf("%q gives %d, %v", text, got, err)
		}
	})
}

func FuzzFileGivesSoundSettingsOrOneLine(f *testing.F) {
	for _, seed := range []string{clean, "a: &a [*a]", "? a\n: !!str |\n  b", "- \n- a", "%YAML 1.2\n---\nmodel: m"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := (&Config{getenv: func(string) string { return "" }}).withFile(text)
		if err == nil {
			if err := c.Guardrails.Validate(); err != nil {
				t.Error(err)
			}
			_, _ = setKey(text, path{"providers", "a", "model"}, "m") // it may fail, but not panic
		} else if strings.Contains(err.Error(), "\n") {
			t.Errorf("%q has several lines", err)
		}
	})
}

func TestAWindowsPathKeepsItsBackslashesOrIsRefused(t *testing.T) {
	const path = `C:\Program Files\nodejs\npx.cmd`
	for _, written := range []string{path, "'" + path + "'", strconv.Quote(path)} {
		if got := mustLoad(t, "mcpServers:\n  notes:\n    command: "+written, nil).MCPServers["notes"].Command; got != path {
			t.Errorf("%s is read as %q", written, got)
		}
	}
	for _, mangled := range []string{path, `C:\Users\me\x.exe`, `d:\work`} {
		_, err := load(t, "mcpServers:\n  notes: {command: notes, args: [\""+mangled+`"]}`, nil, Flags{})
		wantRefusal(t, err, "line 2", "single quotes")
	}
}
