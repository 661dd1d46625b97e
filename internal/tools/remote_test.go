package tools

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/rules/record"
)

// wiki is a server over HTTP that wants a key, and forgets its sessions at a restart.
type wiki struct {
	*httptest.Server

	handler atomic.Pointer[mcp.StreamableHTTPHandler]
	calls   atomic.Int32
	restart func()
}

func newWiki(t *testing.T, options *mcp.StreamableHTTPOptions, versions ...string) *wiki {
	w := &wiki{}
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki"}, &mcp.ServerOptions{SupportedProtocolVersions: versions})
	mcp.AddTool(server, &mcp.Tool{Name: "look"}, func(_ context.Context, _ *mcp.CallToolRequest, in struct {
		Times int `json:"times"`
	}) (*mcp.CallToolResult, any, error) {
		if w.calls.Add(1); in.Times == 0 {
			w.CloseClientConnections()
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("caw", in.Times)}}}, nil, nil
	})
	w.restart = func() {
		w.handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
	}
	w.restart()
	w.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+peerKey:
			http.Error(out, "who?", http.StatusUnauthorized)
		case r.URL.Path == "/mcp":
			http.Redirect(out, r, "/mcp/", http.StatusTemporaryRedirect)
		default:
			w.handler.Load().ServeHTTP(out, r)
		}
	}))
	t.Cleanup(func() {
		w.Close()
		for session := range server.Sessions() {
			session.Close()
		}
	})
	return w
}

func reaching(t *testing.T, address, key string) fixture {
	return fixture{t: t, Box: newBox(t, map[string]Settings{
		"wiki": {URL: address + "/mcp?key=in-the-address", Headers: map[string]string{"Authorization": "Bearer " + key}},
	})}
}

func TestAnExpiredSessionCostsNoError(t *testing.T) {
	t.Parallel()
	w := newWiki(t, nil)
	f := reaching(t, w.URL, peerKey)
	f.must("wiki/look", `{"times": 1}`)
	w.restart()
	if got := f.must("wiki/look", `{"times": 2}`); got != "cawcaw" || w.calls.Load() != 2 {
		t.Errorf("got %q after %d calls", got, w.calls.Load())
	}
}

func TestAServerOfTheLatestProtocolAlone(t *testing.T) {
	t.Parallel()
	w := newWiki(t, &mcp.StreamableHTTPOptions{Stateless: true}, "2026-07-28")
	if got := reaching(t, w.URL, peerKey).must("wiki/look", `{"times": 1}`); got != "caw" {
		t.Errorf("got %q", got)
	}
}

func TestALostOrOversizedAnswerIsNotAskedForAgain(t *testing.T) {
	t.Parallel()
	w := newWiki(t, &mcp.StreamableHTTPOptions{JSONResponse: true})
	f := reaching(t, w.URL, peerKey)
	_, err := f.Run(t.Context(), "wiki/look", []byte(`{"times": 0}`))
	wantError(t, err, "whether the tool ran is unknown")
	if !errors.Is(err, record.ErrOutcomeUnknown) {
		t.Errorf("%v is not marked as an unknown outcome", err)
	}
	_, err = f.Run(t.Context(), "wiki/look", []byte(`{"times": 6000000}`))
	wantError(t, err, "more than 16 MiB")
	if got := f.must("wiki/look", `{"times": 1}`); got != "caw" || w.calls.Load() != 3 {
		t.Errorf("got %q after %d calls", got, w.calls.Load())
	}
}

func TestAnUnreachableServerIsNamedWithoutItsKeys(t *testing.T) {
	t.Parallel()
	w := newWiki(t, nil)
	moved := httptest.NewServer(http.RedirectHandler(w.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	dropping := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer dropping.Close()

	for want, f := range map[string]fixture{
		"Unauthorized":          reaching(t, w.URL, "wrong"),
		"redirects to " + w.URL: reaching(t, moved.URL, peerKey),
		"not available":         reaching(t, dropping.URL, peerKey),
	} {
		_, err := f.Offer(t.Context(), []string{"wiki"})
		wantError(t, err, "wiki", want)
		if err != nil && strings.Contains(err.Error(), "in-the-address") {
			t.Errorf("got %v", err)
		}
	}
}
