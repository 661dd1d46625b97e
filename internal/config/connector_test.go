package config

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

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

func accept(crows.Settings) error { return nil }

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestReloadFollowsTheFileAndOutlastsAMistake(t *testing.T) {
	config := mustLoad(t, "guardrails: {max_hops: 1}", nil)
	connector := NewConnector(config)
	var log strings.Builder
	var used []int
	for _, step := range []struct{ file, problem, restart string }{
		{"guardrails: {max_hops: 1}", "", ""},
		{"guardrails: {max_hops: 2}", "", ""},
		{"guardrails: {max_hops: 4}", "", ""}, // of the same size, and perhaps the same time
		{"guardrails: {max_hop: 5}", "line 1: unknown key", ""},
		{"guardrails: {max_hops: 13}", "the flock refuses", ""},
		{"addr: :1\nguardrails: {max_hops: 6}", "", "addr"},
		{"", "", ""},
	} {
		if err := os.WriteFile(config.File(), []byte(step.file), 0o600); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			connector.Reload(func(s crows.Settings) error {
				if s.Guardrails.MaxHops == 13 {
					return errors.New("the flock refuses")
				}
				used = append(used, s.Guardrails.MaxHops)
				return nil
			}, slog.New(slog.NewTextHandler(&log, nil)))
		}
		if got := connector.List(); !strings.Contains(got.Problem, step.problem) || (got.Problem == "") != (step.problem == "") || got.Restart != step.restart {
			t.Errorf("%q gives %+v", step.file, got.FileStatus)
		}
	}
	if !slices.Equal(used, []int{2, 4, 6, 3}) || strings.Count(log.String(), "did you mean max_hops") != 1 || !strings.Contains(log.String(), "need a restart") {
		t.Errorf("used %v, and logged\n%s", used, &log)
	}
}

func TestReloadSeesAChangeToAFileThatHadSettled(t *testing.T) {
	config := mustLoad(t, "", nil)
	connector := NewConnector(config)
	for hops := 4; hops < 7; hops++ {
		then := time.Now().Add(-time.Duration(hops) * time.Hour)
		if err := errors.Join(os.WriteFile(config.File(), fmt.Append(nil, "guardrails:\n max_hops: ", hops), 0o600), os.Chtimes(config.File(), then, then)); err != nil {
			t.Fatal(err)
		}
		connector.Reload(accept, slog.New(slog.DiscardHandler))
		if s := connector.state.Load(); !s.settled || s.config.Guardrails.MaxHops != hops {
			t.Errorf("got %+v, want %d hops", s, hops)
		}
	}
}

func TestRefusedSaveChangesNothing(t *testing.T) {
	const file = "model: old\nproviders: {ollama: {}, vllm: {}}\n"
	use := SaveProvider(Form{BaseURL: here, Model: "m", Default: true})
	hops := func(text string) Change { return SetLimits(LimitPatch{Guardrails: variables{"max_hops": text}}) }
	for says, c := range map[string]struct {
		env    variables
		change Change
		code   crows.Code
	}{
		"CROWS_MODEL would override":       {variables{"CROWS_MODEL": "other"}, use, crows.CodeConflict},
		"CROWS_API_KEY would override":     {variables{"CROWS_API_KEY": "other"}, use, crows.CodeConflict},
		"CROWS_BASE_URL would override":    {variables{"CROWS_BASE_URL": there}, use, crows.CodeConflict},
		"CROWS_PROVIDER would override":    {variables{"CROWS_PROVIDER": "vllm"}, RemoveProvider("vllm"), crows.CodeConflict},
		"CROWS_TEMPERATURE would override": {variables{"CROWS_TEMPERATURE": "1"}, EditProvider(Form{Name: "ollama", Details: variables{"temperature": "0"}}), crows.CodeConflict},
		"CROWS_MAX_HOPS would override":    {variables{"CROWS_MAX_HOPS": "1"}, hops("2"), crows.CodeConflict},
		"PostgreSQL":                       {variables{"CROWS_DATABASE_URL": "postgres://127.0.0.1:1/crows"}, hops("2"), crows.CodeForbidden},
		"no model is chosen":               {nil, EditProvider(Form{Name: "vllm", Default: true}), crows.CodeInvalid},
		"did you mean gemini?":             {nil, SaveProvider(Form{Preset: "gemni", Model: "m"}), crows.CodeInvalid},
		"http://":                          {nil, SaveProvider(Form{BaseURL: "file:///models", Model: "m"}), crows.CodeInvalid},
		"named ollama already":             {nil, AddProvider(Form{Name: "Ollama", BaseURL: here}), crows.CodeExists},
		"needs a name":                     {nil, AddProvider(Form{Name: "..", BaseURL: here}), crows.CodeInvalid},
		"no provider named":                {nil, EditProvider(Form{Name: "gone", Model: "m"}), crows.CodeNotFound},
		`unknown key "api_key_env"`:        {nil, EditProvider(Form{Name: "vllm", Details: variables{"api_key_env": "HOME"}}), crows.CodeInvalid},
		"another the default first":        {nil, RemoveProvider("ollama"), crows.CodeConflict},
		"1 or more":                        {nil, hops("0"), crows.CodeInvalid},
		"did you mean max_hops?":           {nil, SetLimits(LimitPatch{Guardrails: variables{"max_hop": "1"}}), crows.CodeInvalid},
		"both prices":                      {nil, SetLimits(LimitPatch{Prices: map[string]variables{"m": {"input": "1"}}}), crows.CodeInvalid},
		"the flock refuses":                {nil, use, ""},
	} {
		config := mustLoad(t, file, c.env)
		connector := NewConnector(config)
		err := connector.Save(c.change, func(crows.Settings) error { return errors.New("the flock refuses") })
		wantRefusal(t, err, says)
		entries, _ := os.ReadDir(config.Home)
		if crows.CodeOf(err) != c.code || contentOf(t, config.File()) != file || len(entries) != 1 || connector.Current() != config || strings.Contains(err.Error(), " line ") {
			t.Errorf("%s: got %q with the code %q, and left %v", says, err, crows.CodeOf(err), entries)
		}
	}
}

func TestSaveReadsTheFileAsItIsNowAndKeepsALink(t *testing.T) {
	config := mustLoad(t, "", nil)
	kept := filepath.Join(t.TempDir(), "dotfile")
	if err := errors.Join(os.WriteFile(kept, []byte("addr: :1\n"), 0o600), os.Symlink(kept, config.File())); err != nil {
		t.Skip("no links here:", err)
	}
	if err := NewConnector(config).Save(SetLimits(LimitPatch{Guardrails: variables{"max_hops": "2"}}), accept); err != nil {
		t.Fatal(err)
	}
	if got := contentOf(t, kept); got != "addr: :1\nguardrails:\n  max_hops: 2\n" {
		t.Errorf("saved\n%s", got)
	}
	wantMode(t, kept, 0o600)
}

func TestFailedListingSaysWhatToTry(t *testing.T) {
	server := newModelServer(t)
	_, err := NewConnector(mustLoad(t, "", nil)).Models(t.Context(), Form{BaseURL: strings.TrimSuffix(server.url, "/v1")})
	wantRefusal(t, err, "HTTP 404", "try "+server.url)
}
