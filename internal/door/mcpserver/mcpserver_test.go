package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/router"
	"crows.example/crows/sqlite"
)

const ownerToken, oldProtocol = "owner-token", "2025-06-18"

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a flock whose crows do what the question's words say, with /mcp in front of it.
type site struct {
	*crows.Flock

	t        *testing.T
	url      string
	thinking chan struct{} // a crow has begun to linger
	proceed  chan struct{} // lets one lingering crow answer
}

func newSite(t *testing.T) *site {
	s := &site{t: t, thinking: make(chan struct{}, 8), proceed: make(chan struct{})}
	store := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "crows.db")))
	s.Flock = must(crows.New(store, crows.BrainFunc(s.think), crows.DefaultGuardrails(), crows.WithTools("notes", oneTool)))
	server := httptest.NewServer(router.New(router.Options{Owner: s.View(), Token: ownerToken, MCP: Handler("test")}))
	s.url = server.URL + "/mcp"
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		_ = s.Close(t.Context())
		_ = store.Close()
	})
	return s
}

func (s *site) think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	last := call.Chat[len(call.Chat)-1]
	switch text := last.Text(); {
	case len(last.ToolResults) > 0:
		return crows.Reply{Text: fmt.Sprint("failed: ", last.ToolResults[0].Failed)}, nil
	case len(call.Tools) == 1: // one that was granted, and not those that a nest with documents gives
		return crows.Reply{ToolCalls: []crows.ToolCall{{Name: call.Tools[0].Name}}}, nil
	case call.Crow == crows.Quill:
		return crows.Reply{Text: `RELAY {"crow": "Hugin", "task": "Draft it."}`}, nil
	case strings.Contains(text, "trip up") && call.Crow == "Munin":
		return crows.Reply{}, errors.New("the key is wrong")
	case strings.Contains(text, "linger"):
		s.thinking <- struct{}{}
		select {
		case <-s.proceed:
		case <-ctx.Done():
			return crows.Reply{}, ctx.Err()
		}
	}
	return crows.Reply{Text: "Walnuts.\nANSWER: yes"}, nil
}

var oneTool = crows.RunnableTool{Name: "write", Run: func(context.Context, crows.ToolInput) (crows.ToolOutput, error) {
	return crows.ToolOutput{Text: "written"}, nil
}}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	r.Host = "crows.example" // as a proxy passes it on
	return http.DefaultTransport.RoundTrip(r)
}

// peer is a connected client.
type peer struct {
	*mcp.ClientSession

	progress chan string
}

func (s *site) connect(transport mcp.Transport, version string) peer {
	p := peer{progress: make(chan string, 100)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { p.progress <- r.Params.Message },
	})
	p.ClientSession = must(client.Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version}))
	s.t.Cleanup(func() { p.Close() })
	return p
}

func (s *site) overHTTP(token, version string) peer {
	return s.connect(&mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: &http.Client{Transport: bearer(token)}}, version)
}

// overStdio also gives the server's input, for a test to end.
func (s *site) overStdio() (peer, io.Closer) {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		defer out.Close()
		served <- Serve(context.Background(), "test", in, out, func(context.Context, bool) (Visit, error) {
			return Visit{Flock: local{s.View()}, Unattended: true, Leave: func() {}}, nil
		})
	}()
	s.t.Cleanup(func() {
		if err := <-served; err != nil {
			s.t.Log("the server ended with:", err)
		}
	})
	return s.connect(&mcp.IOTransport{Reader: fromServer, Writer: toServer}, oldProtocol), toServer
}

func (p peer) call(ctx context.Context, tool string, arguments object) string {
	params := &mcp.CallToolParams{Name: tool, Arguments: arguments}
	params.SetProgressToken(tool)
	result, err := p.CallTool(ctx, params)
	if err != nil {
		return "no result: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "error: " + text
	}
	return text
}

func (p peer) startAsking(ctx context.Context, arguments object) <-chan string {
	result := make(chan string, 1)
	go func() { result <- p.call(ctx, "ask", arguments) }()
	return result
}

// outcome waits for the thread that began with the general nest's nth message, and gives its stall.
func (s *site) outcome(n int) crows.Stall {
	log, _, _ := s.Messages(s.t.Context(), "general", crows.Page{})
	return must(s.Wait(s.t.Context(), "general", log[n].ID)).Replies[0].Stall
}

func TestTools(t *testing.T) {
	s := newSite(t)
	must(s.PutDocument(t.Context(), "general", crows.Upload{Name: "nuts.txt", Data: []byte("Walnuts keep.")}, ""))
	p := s.overHTTP(ownerToken, "")
	for _, c := range []struct {
		tool      string
		arguments object
		want      []string
	}{
		{"ask", object{"text": "A tagline?"}, []string{"## Quill asked Hugin\n\nDraft it.\n\n## Hugin answered\n\nWalnuts."}},
		{"conspire", object{"text": "Ship?", "invited": 9, "verdict": "vote", "rounds": 2}, []string{"answered in round 1", "## Quill answered", "MurderSize held this conspiracy to 3"}},
		{"conspire", object{"text": "@Hugin @Munin trip up", "invited": 2, "fresh": true}, []string{"## Hugin answered", "## Munin gave no answer (model_error)"}},
		{"ask", object{"text": "@Hugin well?", "documents": []string{"*.txt"}, "fresh": true}, []string{"Documents: 1 read whole"}},
		{"list_crows", nil, []string{"## Nest general", "- Quill", "- Soot: "}},
		{"search", object{"query": "TAGLINE"}, []string{"## owner in general, ", "A tagline?"}},
		{"search_documents", object{"query": "walnut"}, []string{"## nuts.txt, line", "Walnuts keep."}},
		{"search_documents", object{"query": "qqq"}, []string{"No passage"}},
		{"search", object{"query": "absent"}, []string{"No message"}},
		{"search", object{"query": "a", "limit": 101}, []string{"error: limit is 101"}},
		{"ask", object{"text": "@Munin trip up", "fresh": true}, []string{"error: ## Munin gave no answer", "the key is wrong"}},
		{"ask", object{"text": "@Hugn hello"}, []string{"error: ", "Hugin"}},
		{"ask", object{"text": "Hello", "nest": "nowhere"}, []string{"error: ", "nowhere"}},
		{"conspire", object{"text": "Ship?", "invited": 0}, []string{"error: ", "invited"}},
		{"ask", object{"txet": "Hello"}, []string{"error: ", "txet"}},
	} {
		got := p.call(t.Context(), c.tool, c.arguments)
		if strings.HasPrefix(got, "error: ") != strings.HasPrefix(c.want[0], "error: ") ||
			slices.ContainsFunc(c.want, func(want string) bool { return !strings.Contains(got, want) }) {
			t.Errorf("%s %v:\n got %s\nwant %q", c.tool, c.arguments, got, c.want)
		}
	}
}

func TestProgressThenCancelling(t *testing.T) {
	for name, connect := range map[string]func(*site) peer{
		"stdio":    func(s *site) peer { p, _ := s.overStdio(); return p },
		"old HTTP": func(s *site) peer { return s.overHTTP(ownerToken, oldProtocol) },
		"new HTTP": func(s *site) peer { return s.overHTTP(ownerToken, "") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			p := connect(s)
			ctx, cancel := context.WithCancel(t.Context())
			p.startAsking(ctx, object{"text": "@Hugin linger"})
			if got := <-p.progress; got != "Hugin is thinking" {
				t.Errorf("got the progress %q", got)
			}
			cancel()
			if got := s.outcome(0); got != crows.StallCancelled {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAClientThatQuitsCancelsItsThread(t *testing.T) {
	s := newSite(t)
	p, input := s.overStdio()
	p.startAsking(t.Context(), object{"text": "@Hugin linger"})
	<-s.thinking
	input.Close()
	if got := s.outcome(0); got != crows.StallCancelled {
		t.Errorf("got %q", got)
	}
}

func TestANoticeCancelsOnlyItsSendersOwnCall(t *testing.T) {
	s := newSite(t)
	stranger := must(s.AddPerson(t.Context(), "ada"))
	first, second := s.overHTTP(ownerToken, oldProtocol), s.overHTTP(ownerToken, oldProtocol)
	var results []<-chan string
	for _, p := range []peer{first, second} { // each sends this as its request 2
		results = append(results, p.startAsking(t.Context(), object{"text": "@Hugin linger"}))
		<-s.thinking
	}

	for token, label := range map[string]string{ownerToken: first.ID(), stranger: second.ID()} {
		notice := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.url,
			strings.NewReader(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}`)))
		notice.Header = http.Header{sessionHeader: {label}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := bearer(token).RoundTrip(notice)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}
	if got := s.outcome(0); got != crows.StallCancelled {
		t.Errorf("its own call: got %q", got)
	}
	close(s.proceed)
	if got := <-results[1]; !strings.Contains(got, "Walnuts") {
		t.Errorf("the other's call: got %q", got)
	}
}

func TestAPersonReachesOnlyTheirNestsAndOnlyWhileTheirTokenLasts(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	p := s.overHTTP(must(s.AddPerson(ctx, "ada")), oldProtocol)
	must(s.CreateNest(ctx, crows.Nest{Name: "hers", Members: []string{"Hugin"}, People: []string{"ada"}}))
	must(s.Post(ctx, "general", crows.Post{Kind: crows.Say, Body: "secret walnuts"}))

	if got := p.call(ctx, "ask", object{"text": "@Hugin walnuts?", "nest": "general"}); !strings.HasPrefix(got, "error: ") {
		t.Errorf("another's nest: got %q", got)
	}
	p.call(ctx, "ask", object{"text": "@Hugin walnuts?"})
	seen := p.call(ctx, "search", object{"query": "walnuts"}) + p.call(ctx, "list_crows", nil)
	if !strings.Contains(seen, "## ada in hers") || strings.Contains(seen, "general") || strings.Contains(seen, "Munin") {
		t.Errorf("got %s", seen)
	}

	waiting := p.startAsking(ctx, object{"text": "@Hugin linger"})
	<-s.thinking
	if err := s.RemovePerson(ctx, "ada"); err != nil {
		t.Fatal(err)
	}
	if got := <-waiting; !strings.HasPrefix(got, "error: ") {
		t.Errorf("the call in flight: got %q", got)
	}
	if got := p.call(ctx, "list_crows", nil); !strings.Contains(got, "Unauthorized") {
		t.Errorf("the next call: got %q", got)
	}
}

func TestApprovalsWaitForTheOwnerOrAreDeniedWithoutOne(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	must(s.PutCrow(ctx, crows.Crow{Name: "Hugin", Prompt: "You write.", Tools: []string{"notes"}}))
	question := object{"text": "@Hugin write it down"}

	unattended, _ := s.overStdio()
	if got := unattended.call(ctx, "ask", question); !strings.HasSuffix(got, "failed: true") {
		t.Errorf("unattended: got %q", got)
	}

	attended := s.overHTTP(ownerToken, "")
	result := attended.startAsking(ctx, question)
	for message := range attended.progress {
		if strings.Contains(message, "approve notes/write") {
			break
		}
	}
	if err := s.Approve(ctx, must(s.Approvals(ctx))[0].ID, true); err != nil {
		t.Fatal(err)
	}
	if got := <-result; !strings.HasSuffix(got, "failed: false") {
		t.Errorf("attended: got %q", got)
	}
}
