package braintest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"crows.example/crows"
)

func (d Dialect) findsNobody(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	_, err := d.New(gone.URL, Key, 0).Think(t.Context(), Ask("Well?"))
	WantFault(t, err, crows.FaultPassing, "nothing answers at "+gone.Listener.Addr().String(), "Start the model server")

	plain := listen(t, Sends(d.Says("ok")))
	_, err = d.New(strings.Replace(plain, "http:", "https:", 1), Key, 0).Think(t.Context(), Ask("Well?"))
	WantFault(t, err, crows.FaultFinal, "http://")
}

func (d Dialect) redactsReplies(t *testing.T) {
	script := Script{
		Reasoning: "it is " + Key,
		Pieces:    []string{"it is " + Key[:5], Key[5:9], Key[9:] + ", yes"},
		Calls:     []crows.ToolCall{{ID: "a", Name: "write", Arguments: `{"text":"` + Key + `"}`}},
	}
	call, shown := Ask("What is the key?"), ""
	call.Stream = func(text string) { shown += text }
	var thought string
	call.StreamReasoning = func(text string) { thought += text }
	reply := Answer(t, d.Serve(t, Sends(d.stream(script))), call)
	if want := "it is [key], yes"; reply.Text != want || shown != want {
		t.Errorf("got %q and streamed %q, want %q", reply.Text, shown, want)
	}
	if rest := fmt.Sprint(thought, reply.Reasoning, reply.ToolCalls, string(reply.Opaque)); strings.Contains(rest, Key) {
		t.Errorf("the key is in %s", rest)
	}
}

func (d Dialect) keepsKeyFromRedirects(t *testing.T) {
	elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	brain := d.Serve(t, http.RedirectHandler(elsewhere+"/v1", http.StatusTemporaryRedirect).ServeHTTP)
	_, err := brain.Think(t.Context(), Ask("Well?"))
	WantFault(t, err, crows.FaultFinal, elsewhere)
	_, err = brain.Models(t.Context())
	WantFault(t, err, crows.FaultFinal, elsewhere)

	Answer(t, d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusPermanentRedirect)
		} else if r.Header.Get("Authorization") == "Bearer "+Key {
			send(w, r, d.Says("same server"))
		}
	}), Ask("Well?"))
}

func (d Dialect) ignoresEnvironment(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "ambient")
	}
	elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("the environment's base URL was called") })
	for _, vendor := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Extra: ambient")
		t.Setenv(vendor+"_BASE_URL", elsewhere)
	}
	origin := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header), "ambient") || r.Header.Get("Authorization") != "" {
			t.Errorf("a brain without a key sent %v", r.Header)
		}
		send(w, r, d.Says("ok"))
	})
	Answer(t, d.New(origin, "", 0), Ask("Well?"))
}

func (d Dialect) reusesConnections(t *testing.T) {
	const atOnce, rounds = 64, 4
	var (
		mu      sync.Mutex
		clients = map[string]bool{}
		waiting int
		allHere = make(chan struct{})
	)
	brain := d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		clients[r.RemoteAddr] = true
		gate := allHere
		if waiting++; waiting%atOnce == 0 {
			close(allHere)
			allHere = make(chan struct{})
		}
		mu.Unlock()
		<-gate
		send(w, r, d.Says("ok"))
	})
	for range rounds {
		var calls sync.WaitGroup
		for range atOnce {
			calls.Go(func() {
				if _, err := brain.Think(t.Context(), Ask("Well?")); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	// A busy machine may give up on some drains; without reuse, every call has a connection of its own.
	if len(clients) > 2*atOnce {
		t.Errorf("%d calls used %d connections", atOnce*rounds, len(clients))
	}
}

func (d Dialect) drains(t *testing.T) {
	const calls = 20
	clients, seen := make(chan string, calls), make(chan struct{}, calls)
	brain := d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		clients <- r.RemoteAddr
		send(w, r, d.Says("ok"))
		<-seen // so that the body's end comes after its last event was read
	})
	call, distinct := Ask("Well?"), map[string]bool{}
	call.Stream = func(string) { seen <- struct{}{} }
	for range calls {
		Answer(t, brain, call)
		distinct[<-clients] = true
	}
	if len(distinct) > calls/4 { // a busy machine may give up on some
		t.Errorf("%d calls in a row used %d connections", calls, len(distinct))
	}
}

func (d Dialect) listsModels(t *testing.T) {
	for body, want := range map[string][]string{
		`{"object":"list","data":[{"id":"b"},{"id":"C"},{"id":"a"},{"id":"b"}]}`: {"a", "b", "C"},
		`[{"id":"a"}]`:                  {"a"},
		`{"object":"list","data":null}`: {},
	} {
		got, err := d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet && r.URL.Path == "/v1/models" && r.Header.Get("Authorization") == "Bearer "+Key {
				send(w, r, body)
			}
		}).Models(t.Context())
		if err != nil || got == nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", body, got, err)
		}
	}
	for _, handler := range []http.HandlerFunc{http.NotFound, Sends("Ollama is running"), Sends(`{"status":"ok"}`)} {
		_, err := d.Serve(t, handler).Models(t.Context())
		WantFault(t, err, crows.FaultFinal, "base URL")
	}
}
