// Package modeltest is a scripted Chat Completions server on loopback, for tests.
//
// It tells who is calling by the model's name: give a crow the model modeltest.Model(name), and
// script that name.
package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The tokens that every call is said to have used.
const (
	InputTokens  = 700
	OutputTokens = 300
)

// Anyone is the script of every crow that has none of its own.
const Anyone = "*"

// Model gives the model's name by which the server knows a crow.
func Model(crow string) string { return "m-" + crow }

// Reply is one step of a script.
type Reply struct {
	Text   string
	Finish string // "stop" unless set
	// Tool calls the offered tool whose name holds it, with Arguments, a JSON object.
	Tool, Arguments string
	// Status fails the call, with Text as the provider's words.
	Status int
	// Gate holds the reply back until it is closed, or the caller hangs up.
	Gate <-chan struct{}
}

// Call is a request that the server got.
type Call struct {
	Crow   string
	Header http.Header
	Text   string   // everything that the model was told
	Tools  []string // the names offered
}

// Server is safe for concurrent use.
type Server struct {
	// URL is the provider's base URL, /v1 included.
	URL string

	mu      sync.Mutex
	scripts map[string]func(Call) Reply
	calls   []Call
	arrival chan struct{} // closed and replaced at each call
}

// New starts a server that lives as long as the test. Until scripted, it gives numbered answers.
func New(t testing.TB) *Server {
	s := &Server{scripts: map[string]func(Call) Reply{}, arrival: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"object": "list", "data": []object{{"id": "m", "object": "model"}}})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Script gives a crow's next calls these replies, one each. The last one repeats.
func (s *Server) Script(crow string, steps ...Reply) {
	var mu sync.Mutex
	s.Answer(crow, func(Call) Reply {
		mu.Lock()
		defer mu.Unlock()
		step := steps[0]
		if len(steps) > 1 {
			steps = steps[1:]
		}
		return step
	})
}

// Answer has a function, which may be called concurrently, reply to a crow's calls.
func (s *Server) Answer(crow string, answer func(Call) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[crow] = answer
}

// Calls gives the calls so far, in order of arrival.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Await blocks until n calls in all have arrived.
func (s *Server) Await(n int) {
	for {
		s.mu.Lock()
		arrived, next := len(s.calls), s.arrival
		s.mu.Unlock()
		if arrived >= n {
			return
		}
		<-next
	}
}

func (s *Server) replyTo(call Call) Reply {
	s.mu.Lock()
	s.calls = append(s.calls, call)
	close(s.arrival)
	s.arrival = make(chan struct{})
	number, script := len(s.calls), s.scripts[call.Crow]
	if script == nil {
		script = s.scripts[Anyone]
	}
	s.mu.Unlock()
	if script == nil {
		return Reply{Text: fmt.Sprintf("KIND: deliver\nanswer number %d.", number)}
	}
	return script(call)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	call, err := readCall(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply := s.replyTo(call)
	if reply.Gate != nil {
		select {
		case <-reply.Gate:
		case <-r.Context().Done():
			return
		}
	}
	if reply.Status != 0 {
		writeJSON(w, reply.Status, object{"error": object{"message": reply.Text}})
		return
	}
	if i := slices.IndexFunc(call.Tools, func(name string) bool { return strings.Contains(name, reply.Tool) }); reply.Tool != "" && i >= 0 {
		reply.Tool = call.Tools[i]
	}
	writeStream(w, reply)
}

type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
