package server_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/server"
	"crows.example/crows/internal/testkit/modeltest"
)

// edited is a running site whose crows.yaml a test writes by hand.
type edited struct {
	*server.Site

	t    *testing.T
	home string
}

func openEdited(t *testing.T) edited {
	home, getenv := t.TempDir(), func(string) string { return "" }
	cfg, err := config.Load(config.Flags{Home: home}, getenv)
	if err != nil {
		t.Fatal(err)
	}
	site, err := server.Open(t.Context(), cfg, server.Options{Token: "t", Getenv: getenv, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(site.Close)
	return edited{site, t, home}
}

func (s edited) write(text string) {
	if err := os.WriteFile(filepath.Join(s.home, "crows.yaml"), []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// want sends a body of no stated length.
func (s edited) want(status int, route, body string) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequestWithContext(s.t.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer t")
	r.ContentLength = -1
	if s.Handler.ServeHTTP(w, r); w.Code != status {
		s.t.Errorf("%s gives %d, want %d: %.300s", route, w.Code, status, w.Body)
	}
}

func TestATurnThatNoRequestStartedSeesAChangeByHand(t *testing.T) {
	s, model := openEdited(t), modeltest.New(t)
	s.write("base_url: " + model.URL + "\nmodel: m")
	if answer := s.ask("@Hugin hi")(); answer.Kind != crows.Deliver {
		t.Errorf("got %+v", answer)
	}
}

// ask posts past the doors, and gives what waits for the answer.
func (s edited) ask(body string) func() crows.Message {
	thread, err := s.Flock.Post(s.t.Context(), "general", crows.Post{Body: body})
	return func() crows.Message {
		if err == nil {
			thread, err = s.Flock.Wait(s.t.Context(), "general", thread.Message.ID)
		}
		if err != nil {
			s.t.Fatal(err)
		}
		return thread.Replies[0]
	}
}

func TestAToolServerThatIsTakenOutFinishesItsCall(t *testing.T) {
	started, finish := make(chan struct{}), make(chan struct{})
	notes := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	mcp.AddTool(notes, &mcp.Tool{Name: "read"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		close(started)
		<-finish
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "walnuts"}}}, nil, nil
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return notes }, nil))
	t.Cleanup(remote.Close)
	s, model := openEdited(t), modeltest.New(t)
	model.Script(modeltest.Anyone, modeltest.Reply{Tool: "read", Arguments: "{}"}, modeltest.Reply{Text: "Done."})
	bare := "base_url: " + model.URL + "\nmodel: m\n"

	s.write(bare + "mcpServers:\n  notes: {url: " + remote.URL + ", auto_approve: [read]}")
	s.want(200, "PUT /api/v1/crows/Hugin", `{"prompt":"Read.","tools":["notes"]}`)
	answer := s.ask("@Hugin read")
	<-started
	s.write(bare)
	s.want(200, "GET /api/v1/me", "")
	close(finish)
	answer()
	if calls := model.Calls(); len(calls) != 2 || !strings.Contains(calls[1].Text, "walnuts") {
		t.Errorf("the model got %+v", calls)
	}
	s.ask("@Hugin again")()
	if calls := model.Calls(); len(calls) > 2 && len(calls[2].Tools) > 0 {
		t.Errorf("it is still offered %q", calls[2].Tools)
	}
}

func TestBodyLimitsFollowTheGuardrails(t *testing.T) {
	s, padding := openEdited(t), strings.Repeat(" ", 2<<20)
	for _, step := range []struct {
		file             string
		posted, notFound int
	}{{"guardrails: {max_body_bytes: 10, max_attachment_bytes: 0}", 413, 413}, {"guardrails: {max_body_bytes: 1MiB}", 201, 404}} {
		s.write(step.file)
		s.want(step.posted, "POST /api/v1/nests/general/messages", `{"kind":"say","body":"hi"}`+padding)
		s.want(step.notFound, "POST /v1/chat/completions", `{"model":"nobody","messages":[{"role":"user","content":"hi"}]}`+padding)
	}
}

func TestOnlyAProviderThatAnswersIsSavedAndOneInUseStays(t *testing.T) {
	s, model := openEdited(t), modeltest.New(t)
	s.write("provider: ollama\nbase_url: " + model.URL)
	form := `{"name":"b","base_url":"` + model.URL + `","model":"m"}`
	model.Script(modeltest.Anyone, modeltest.Reply{Status: 401}, modeltest.Reply{Text: "ok"})
	s.want(422, "POST /api/v1/providers", form)
	s.want(404, "DELETE /api/v1/providers/b", "")
	s.want(204, "POST /api/v1/providers", form)
	s.want(409, "POST /api/v1/providers", form)
	s.want(204, "PATCH /api/v1/providers/b?untested=true", `{"model":"n"}`)
	s.want(200, "PUT /api/v1/crows/Wren", `{"prompt":"Sing.","provider":"B"}`)
	s.want(409, "DELETE /api/v1/providers/b", "")
	s.want(204, "DELETE /api/v1/crows/Wren", "")
	s.want(204, "DELETE /api/v1/providers/b", "")
	if calls := len(model.Calls()); calls != 2 {
		t.Errorf("the model got %d calls, want 2", calls)
	}
}
