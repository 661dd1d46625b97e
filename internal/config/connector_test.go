package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"crows.example/crows"
)

type modelServer struct {
	url      string
	requests chan string // path, Authorization and body
}

func newModelServer(t *testing.T) modelServer {
	requests := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- fmt.Sprintf("%s %s %s", r.URL.Path, r.Header.Get("Authorization"), body)
		if r.URL.Path != "/v1/models" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"data":[{"id":"b"},{"id":"a"}]}`)
	}))
	t.Cleanup(server.Close)
	return modelServer{server.URL + "/v1", requests}
}

func (s modelServer) wantRequest(t *testing.T, pattern string) {
	t.Helper()
	if got := <-s.requests; !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got the request %q, want %s", got, pattern)
	}
}

func accept(...crows.Provider) error { return nil }

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSaveKeepsTheRestOfTheFile(t *testing.T) {
	const lines = "provider: vllm\nbase_url: " + here + "\napi_key: sk-new\nmodel: org/m:7b\n"
	for name, c := range map[string]struct{ before, after string }{
		"no file":       {"", lines},
		"comments only": {"# later", "# later\n" + lines},
		"in place": {
			"# mine\nModel: old   # the model\n\nguardrails:\n  max_hops: 2 # few\n\napi_key: >-\n  sk-old\n# last\n",
			"# mine\nModel: org/m:7b   # the model\n\nguardrails:\n  max_hops: 2 # few\n\napi_key: sk-new\n# last\nprovider: vllm\nbase_url: " + here + "\n",
		},
		"an entry's model is another key": {"providers:\n  ollama:\n    model: o\n", "providers:\n  ollama:\n    model: o\n" + lines},
		"CRLF":                            {"\ufeff# mine\r\naddr: :1\r\n", strings.ReplaceAll("# mine\naddr: :1\n"+lines, "\n", "\r\n")},
		"an end marker":                   {"---\naddr: :1\n...\n", "---\naddr: :1\n" + lines + "...\n"},
		"empty JSON":                      {"{}", lines},
		"JSON":                            {"{\n \"guardrails\": {\"max_hops\": 2}\n}", "guardrails:\n  max_hops: 2\n" + lines},
	} {
		t.Run(name, func(t *testing.T) {
			config := mustLoad(t, c.before, nil)
			var used []crows.Provider
			err := NewConnector(config).Save(Form{"vllm", here + "/", " sk-new\n", "org/m:7b"}, func(p ...crows.Provider) error { used = p; return nil })
			if err != nil {
				t.Fatal(err)
			}
			if got := contentOf(t, config.File()); got != c.after || used[0].Model != "org/m:7b" {
				t.Errorf("uses %+v, and saved\n%s\nwant\n%s", used, got, c.after)
			}
			wantMode(t, config.File(), 0o600)
		})
	}
}

func TestSavedKeyGoesOnlyToItsOwnAddress(t *testing.T) {
	own, other := newModelServer(t), newModelServer(t)
	config := mustLoad(t, "base_url: "+own.url+"\napi_key: sk-saved # mine\nmodel: a", nil)
	connector := NewConnector(config)
	for server, authorization := range map[modelServer]string{own: "Bearer sk-saved", other: ""} {
		if models, err := connector.Models(t.Context(), Form{BaseURL: server.url}); err != nil || !slices.Equal(models, []string{"a", "b"}) {
			t.Errorf("got %q, %v", models, err)
		}
		server.wantRequest(t, "^/v1/models "+authorization+" $")
	}
	if listing, _ := json.Marshal(connector.List()); strings.Contains(string(listing), "sk-saved") || !strings.Contains(string(listing), `"has_key":true`) {
		t.Errorf("listed %s", listing)
	}
	for _, step := range []struct {
		url     string
		keepKey bool
	}{{own.url, true}, {other.url, false}, {own.url, false}} {
		if err := connector.Save(Form{BaseURL: step.url, Model: "b"}, accept); err != nil {
			t.Fatal(err)
		}
		file := contentOf(t, config.File())
		if strings.Contains(file, "sk-saved") != step.keepKey || connector.List().Providers[0].HasKey != step.keepKey || !strings.Contains(file, "# mine") {
			t.Errorf("for %s, saved\n%s", step.url, file)
		}
	}
}

func TestKeyFromAVariableStaysOffTheDisk(t *testing.T) {
	config := mustLoad(t, "providers:\n  work: {base_url: '"+here+"', api_key_env: WORK_KEY, max_in_flight: 2}", variables{"WORK_KEY": "sk-work", "OPENAI_API_KEY": "sk-openai"})
	connector := NewConnector(config)
	for _, step := range []struct{ url, want string }{{"", "openai openai https://api.openai.com/v1 m sk-openai"}, {here, "work openai " + here + " m sk-work"}} {
		if err := connector.Save(Form{BaseURL: step.url, Model: "m"}, accept); err != nil {
			t.Fatal(err)
		}
		if got, file := describe(connector.List().Providers[:1]), contentOf(t, config.File()); got != step.want || strings.Contains(file, "sk-") {
			t.Errorf("got %s, and saved\n%s", got, file)
		}
	}
}

func TestRefusedSaveChangesNothing(t *testing.T) {
	const file = "model: old\nproviders: {ollama: {}}\n"
	form := Form{BaseURL: here, APIKey: "k", Model: "m"}
	for says, c := range map[string]struct {
		env  variables
		form Form
		code crows.Code
	}{
		"CROWS_MODEL would override":    {variables{"CROWS_MODEL": "other"}, form, crows.CodeConflict},
		"CROWS_API_KEY would override":  {variables{"CROWS_API_KEY": "other"}, Form{BaseURL: here, Model: "m"}, crows.CodeConflict},
		"CROWS_BASE_URL would override": {variables{"CROWS_BASE_URL": there}, form, crows.CodeConflict},
		"PostgreSQL":                    {variables{"CROWS_DATABASE_URL": "postgres://127.0.0.1:1/crows"}, form, crows.CodeForbidden},
		"no model is chosen":            {nil, Form{BaseURL: here}, crows.CodeInvalid},
		"did you mean gemini?":          {nil, Form{Preset: "gemni", Model: "m"}, crows.CodeInvalid},
		"http://":                       {nil, Form{BaseURL: "file:///models", Model: "m"}, crows.CodeInvalid},
		"entry named ollama":            {nil, Form{Preset: "ollama", BaseURL: here, Model: "m"}, crows.CodeInvalid},
		"the flock refuses":             {nil, form, ""},
	} {
		config := mustLoad(t, file, c.env)
		connector := NewConnector(config)
		err := connector.Save(c.form, func(...crows.Provider) error { return errors.New("the flock refuses") })
		wantRefusal(t, err, says)
		entries, _ := os.ReadDir(config.Home)
		if crows.CodeOf(err) != c.code || contentOf(t, config.File()) != file || len(entries) != 1 || connector.current() != config {
			t.Errorf("%s: got the code %q, and left %v", says, crows.CodeOf(err), entries)
		}
	}
}

func TestSaveReadsTheFileAsItIsNowAndKeepsALink(t *testing.T) {
	config := mustLoad(t, "", nil)
	kept := filepath.Join(t.TempDir(), "dotfile")
	if err := errors.Join(os.WriteFile(kept, []byte("addr: :1\n"), 0o600), os.Symlink(kept, config.File())); err != nil {
		t.Skip("no links here:", err)
	}
	if err := NewConnector(config).Save(Form{BaseURL: here, Model: "m1"}, accept); err != nil {
		t.Fatal(err)
	}
	if got := contentOf(t, kept); got != "addr: :1\nprovider: openai\nbase_url: "+here+"\nmodel: m1\n" {
		t.Errorf("saved\n%s", got)
	}
}

func TestFailedListingSaysWhatToTry(t *testing.T) {
	server := newModelServer(t)
	_, err := NewConnector(mustLoad(t, "", nil)).Models(t.Context(), Form{BaseURL: strings.TrimSuffix(server.url, "/v1")})
	wantRefusal(t, err, "HTTP 404", "try "+server.url)
}
