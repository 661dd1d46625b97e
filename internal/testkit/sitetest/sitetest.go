// Package sitetest runs the whole site for a test, on a real store and a scripted brain. Its
// connections are in memory, so it also runs under testing/synctest.
package sitetest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/door/frame/router"
	"crows.example/crows/internal/door/hooks"
	"crows.example/crows/internal/door/httpapi"
	"crows.example/crows/internal/door/openaiapi"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/sqlite"
)

// Token is the owner's.
const Token = "the-owners-token"

// Setup is what a test may change before its site starts.
type Setup struct {
	httpapi.Options

	Token              string // the owner's
	Page, MCP, Metrics http.Handler
	Guardrails         crows.Guardrails
	Plugs              plug.Set
}

// Site is a running site, as one caller sees it. It has a nest n of Hugin and Munin.
type Site struct {
	Flock   *crows.Flock // the owner's view
	Brain   *Brain
	Handler http.Handler

	t      testing.TB
	client *http.Client
	header http.Header
}

// leftOut stands in for the doors that a test has not set.
var leftOut = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	problem.Write(w, problem.New(crows.CodeNotFound, "this test serves nothing at %q", r.URL.Path))
})

// New starts a site that ends with the test, and gives it as the owner sees it.
func New(t testing.TB, changes ...func(*Setup)) Site {
	t.Helper()
	quiet := slog.New(slog.DiscardHandler)
	setup := Setup{Options: httpapi.Options{Version: "test", Logger: quiet}, Token: Token, Guardrails: crows.DefaultGuardrails()}
	setup.Page, setup.MCP, setup.Metrics = leftOut, leftOut, leftOut
	for _, change := range changes {
		change(&setup)
	}
	s := Site{t: t, Brain: &Brain{scripts: map[string][]crows.BrainFunc{}}, header: http.Header{}}
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "crows.db"))
	s.Must(err)
	t.Cleanup(func() { s.Must(store.Close()) })
	s.Flock, err = crows.New(store, s.Brain, setup.Guardrails, crows.WithPlugs(setup.Plugs), crows.WithLogger(quiet))
	s.Must(err)
	setup.Flock = s.Flock
	s.Handler = router.New(router.Options{
		Owner: s.Flock.View(), Token: setup.Token, PublicURL: setup.PublicURL,
		API:    httpapi.New(setup.Options),
		OpenAI: router.Door{Handler: openaiapi.New(s.Flock.View()), Refuse: openaiapi.WriteError},
		MCP:    setup.MCP, Metrics: setup.Metrics, Page: setup.Page, Hooks: hooks.New(s.Flock.View()),
	})
	s.client = serveInMemory(t, s.Handler)
	t.Cleanup(s.CloseFlock)
	_, err = s.Flock.CreateNest(t.Context(), crows.Nest{Name: "n", Members: []string{"Hugin", "Munin"}})
	s.Must(err)
	return s.As(setup.Token)
}

// CloseFlock closes the flock at once.
func (s Site) CloseFlock() {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	_ = s.Flock.Close(now) // it reports the calls that it cut off
}

// Must ends the test on an error.
func (s Site) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// With gives the site as someone sees it who sends this header, or with "" does not.
func (s Site) With(name, value string) Site {
	s.header = s.header.Clone()
	if s.header.Del(name); value != "" {
		s.header.Set(name, value)
	}
	return s
}

// As gives the site as a token's holder sees it.
func (s Site) As(token string) Site {
	if token == "" {
		return s.With("Authorization", "")
	}
	return s.With("Authorization", "Bearer "+token)
}

// Person adds a person, makes them the only one in these nests, and gives the site as they see it.
func (s Site) Person(name string, nests ...string) Site {
	s.t.Helper()
	token, err := s.Flock.AddPerson(s.t.Context(), name)
	s.Must(err)
	for _, nest := range nests {
		_, err = s.Flock.UpdateNest(s.t.Context(), nest, crows.NestPatch{People: &[]string{name}})
		s.Must(err)
	}
	return s.As(token)
}

// Log gives the messages of nest n, read from the flock.
func (s Site) Log() []crows.Message {
	s.t.Helper()
	messages, _, err := s.Flock.Messages(s.t.Context(), "n", crows.Page{})
	s.Must(err)
	return messages
}

// Reply is a response whose body is read when it is asked for.
type Reply struct {
	*http.Response

	site  Site
	route string
	text  []byte
}

// Send makes a request such as "GET nests"; a path with no slash in front is under /api/v1. A
// body is sent as it is if it is a string or a reader, and otherwise as JSON.
func (s Site) Send(ctx context.Context, route string, body any) (*Reply, error) {
	method, path, _ := strings.Cut(route, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case string:
		content = strings.NewReader(body)
	case io.Reader:
		content = body
	default:
		text, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(text)
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://127.0.0.1"+path, content)
	if err != nil {
		return nil, err
	}
	request.Header = s.header.Clone()
	response, err := s.client.Do(request) //nolint:bodyclose // by Text, or when the test's context ends
	return &Reply{Response: response, site: s, route: route}, err
}

// Do is Send for a request that must get a response.
func (s Site) Do(route string, body any) *Reply {
	s.t.Helper()
	reply, err := s.Send(s.t.Context(), route, body)
	s.Must(err)
	return reply
}

// Text gives the whole body.
func (r *Reply) Text() string {
	r.site.t.Helper()
	if r.text == nil {
		defer r.Body.Close()
		var err error
		r.text, err = io.ReadAll(r.Body)
		r.site.Must(err)
	}
	return string(r.text)
}

// Want reads the body, and ends the test unless the reply has this status and all of these phrases.
func (r *Reply) Want(status int, phrases ...string) *Reply {
	r.site.t.Helper()
	if text := r.Text(); r.StatusCode != status {
		r.site.t.Fatalf("%s: got %d, want %d: %.500s", r.route, r.StatusCode, status, text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.Text(), phrase) {
			r.site.t.Fatalf("%s: want %s in %.500s", r.route, phrase, r.Text())
		}
	}
	return r
}

// JSON gives a reply's body as a T.
func JSON[T any](r *Reply) (value T) {
	r.site.t.Helper()
	r.site.Must(json.Unmarshal([]byte(r.Text()), &value))
	return value
}
