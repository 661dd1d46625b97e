package browsertest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/testkit/modeltest"
)

// withoutModel makes a site a first run, and gives a model server that it could be connected to.
func (s *site) withoutModel() *modeltest.Server {
	delete(s.env, "CROWS_BASE_URL")
	delete(s.env, "CROWS_MODEL")
	return modeltest.New(s.t)
}

// withNotesTool gives a site the tool notes/write_note, which runs until finish is called.
func (s *site) withNotesTool() (finish func()) {
	type note struct {
		Text string `json:"text"`
	}
	gate := make(chan struct{})
	notes := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	mcp.AddTool(notes, &mcp.Tool{Name: "write_note"}, func(context.Context, *mcp.CallToolRequest, note) (*mcp.CallToolResult, any, error) {
		select {
		case <-gate:
		case <-s.t.Context().Done():
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "the note is written"}}}, nil, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return notes }, nil))
	s.t.Cleanup(func() {
		s.stop()
		server.Close()
	})
	s.configure("mcpServers:\n  notes: {url: " + server.URL + "}\n")
	return func() { close(gate) }
}

func (s *site) grantNotes(name string) {
	crow, err := s.flock.Crow(s.t.Context(), name)
	must(s.t, err)
	crow.Tools = []string{"notes"}
	_, err = s.flock.PutCrow(s.t.Context(), crow)
	must(s.t, err)
}

// holdStreams turns the page's streams away until back is called.
func (s *site) holdStreams() (back func()) {
	s.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/events") {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		next.ServeHTTP(w, r)
	})
	return func() { s.intercept(nil) }
}
