package browsertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/server"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/sqlite"
)

const ownerToken = "the-owners-token"

// site is a whole server on loopback, wired as `crows serve` wires it.
type site struct {
	t     testing.TB
	url   string // where a browser finds it, with no final slash
	addr  string
	env   map[string]string
	brain *script
	flock *crows.Flock
	stop  func()

	mu       sync.Mutex
	requests []string
	// before may take a request in the server's place, or pass it on.
	before func(w http.ResponseWriter, r *http.Request, next http.Handler)
}

// newSite gives a site that is not started yet, and whose crows think with s.brain.
func newSite(t testing.TB) *site {
	needBrowser(t)
	s := &site{t: t, addr: "127.0.0.1:0", brain: &script{lines: map[string][]line{}}, stop: func() {}}
	// A turn that a restart takes up may call the configured model before the script has replaced
	// it. That one fails, so the turn tries again.
	busy := modeltest.New(t)
	busy.Script(modeltest.Anyone, modeltest.Reply{Status: http.StatusServiceUnavailable})
	s.env = map[string]string{"CROWS_HOME": t.TempDir(), "CROWS_BASE_URL": busy.URL, "CROWS_MODEL": "scripted"}
	t.Cleanup(func() { s.stop() })
	return s
}

func startSite(t *testing.T) *site {
	t.Parallel()
	return newSite(t).start()
}

func (s *site) configure(yaml string) {
	must(s.t, os.WriteFile(filepath.Join(s.env["CROWS_HOME"], "crows.yaml"), []byte(yaml), 0o600))
}

// edit writes to the store of a site that is stopped.
func (s *site) edit(write func(store.Tx) error) {
	handle, err := sqlite.Open(s.t.Context(), filepath.Join(s.env["CROWS_HOME"], "crows.db"))
	must(s.t, err)
	defer handle.Close()
	must(s.t, store.Unwrap(handle).Write(s.t.Context(), write))
}

// start starts it, or starts it again on the same address and store.
func (s *site) start() *site {
	getenv := func(name string) string { return s.env[name] }
	cfg, err := config.Load(config.Flags{}, getenv)
	must(s.t, err)
	opened, err := server.Open(s.t.Context(), cfg, server.Options{Token: ownerToken, Version: "test", Getenv: getenv, Log: slog.New(slog.DiscardHandler)})
	must(s.t, err)
	s.flock = opened.Flock
	if s.env["CROWS_MODEL"] != "" {
		must(s.t, s.flock.Configure(crows.Settings{Guardrails: s.flock.Guardrails(), Providers: []crows.Provider{{Brain: s.brain, Model: "scripted"}}}))
	}
	listener, err := net.Listen("tcp", s.addr)
	must(s.t, err)
	s.addr = listener.Addr().String()
	s.url = "http://" + s.addr

	front := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		before := s.before
		s.mu.Unlock()
		if before != nil {
			before(w, r, opened.Handler)
		} else {
			opened.Handler.ServeHTTP(w, r)
		}
	})}
	go func() { _ = front.Serve(listener) }()
	s.stop = sync.OnceFunc(func() {
		front.Close()
		opened.Close()
	})
	return s
}

func (s *site) intercept(before func(http.ResponseWriter, *http.Request, http.Handler)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = before
}

// takeRequests gives the requests since it was last called.
func (s *site) takeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.requests
	s.requests = nil
	return taken
}

// post posts as the owner, and does not wait.
func (s *site) post(nest string, post crows.Post) crows.Message {
	s.t.Helper()
	thread, err := s.flock.Post(s.t.Context(), nest, post)
	must(s.t, err)
	return thread.Message
}

// ask posts to general, and waits for the thread to settle.
func (s *site) ask(post crows.Post) crows.Thread {
	s.t.Helper()
	thread, err := s.flock.Wait(s.t.Context(), "general", s.post("general", post).ID)
	must(s.t, err)
	return thread
}

func (s *site) say(nest, format string, args ...any) crows.Message {
	s.t.Helper()
	return s.post(nest, crows.Post{Kind: crows.Say, Body: fmt.Sprintf(format, args...)})
}

func (s *site) createNest(nest crows.Nest) {
	s.t.Helper()
	_, err := s.flock.CreateNest(s.t.Context(), nest)
	must(s.t, err)
}

func (s *site) log(nest string) []crows.Message {
	s.t.Helper()
	messages, _, err := s.flock.Messages(s.t.Context(), nest, crows.Page{})
	must(s.t, err)
	return messages
}

// fill gives a stopped site's nest n messages: questions and their answers.
func (s *site) fill(nest string, n int64) {
	s.edit(func(tx store.Tx) error {
		room, err := tx.Room(nest)
		for err == nil && room.LastSeq < n {
			root := room.LastSeq + 1
			id := record.MessageID(room.ID, root)
			entry := func(seq int64, m crows.Message) record.Entry {
				m.Seq, m.Body, m.CreatedAt = seq, fmt.Sprintf("line **%d** ends.", seq), time.Now()
				return record.Entry{Message: m, Root: root, History: true}
			}
			err = errors.Join(
				tx.Append(room, entry(root, crows.Message{Author: crows.Owner, Kind: crows.Request, Mode: crows.Direct, Asked: []string{"Hugin"}}), nil),
				tx.Append(room, entry(root+1, crows.Message{Author: "Hugin", Kind: crows.Deliver, Thread: id, RefersTo: id}), nil),
				tx.AddTurn(record.Turn{
					TurnKey: record.TurnKey{Room: room.ID, Root: root}, Request: root, Crow: "Hugin", Purpose: record.ToAnswer, State: record.Closed, Answer: root + 1,
				}),
			)
		}
		return err
	})
}

// script is a brain that gives each crow its lines in order, and then a stock answer.
type script struct {
	mu    sync.Mutex
	lines map[string][]line
}

// line is one reply. It streams text; with a gate it then waits, and streams rest.
type line struct {
	text, rest string
	gate       chan struct{}
	tool       string // the arguments for the first tool offered, on a line for each call
	named      string // the tool to call in its place
	err        error
}

func (b *script) add(crow string, lines ...line) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines[crow] = append(b.lines[crow], lines...)
}

func (b *script) says(crow string, texts ...string) {
	for _, text := range texts {
		b.add(crow, line{text: text})
	}
}

// pauses scripts a reply that stops in the middle, and gives what lets it go on.
func (b *script) pauses(crow, text, rest string) (resume func()) {
	gate := make(chan struct{})
	b.add(crow, line{text: text, rest: rest, gate: gate})
	return func() { close(gate) }
}

func (b *script) Think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	b.mu.Lock()
	next := line{text: call.Crow + " has answered."}
	if lines := b.lines[call.Crow]; len(lines) > 0 {
		next, b.lines[call.Crow] = lines[0], lines[1:]
	}
	b.mu.Unlock()

	call.Stream(next.text)
	if next.gate != nil {
		select {
		case <-next.gate:
			call.Stream(next.rest)
		case <-ctx.Done():
			return crows.Reply{}, ctx.Err()
		}
	}
	reply := crows.Reply{Text: next.text + next.rest, InputTokens: 700, OutputTokens: 300}
	for arguments := range strings.Lines(next.tool) {
		reply.ToolCalls = append(reply.ToolCalls, crows.ToolCall{Name: cmp.Or(next.named, call.Tools[0].Name), Arguments: arguments})
	}
	return reply, next.err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
