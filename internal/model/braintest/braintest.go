// Package braintest is the conformance suite that every brain passes, against servers on loopback.
package braintest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"crows.example/crows"
)

// Key is the key that the suite gives a brain.
const Key = "sk-secret-0123456789abcdef"

// Brain is a brain that can also list its models.
type Brain interface {
	crows.Brain
	Models(context.Context) ([]string, error)
}

// Dialect is a brain and the wire format that it reads.
type Dialect struct {
	// New gives a brain for the server at this origin.
	New func(origin, key string, idleTimeout time.Duration) Brain
	// WithHeaders gives a brain from New these headers.
	WithHeaders func(Brain, map[string]string) Brain
	// Frames gives a reply as the provider streams it: an opening, a frame for each piece, and a
	// last frame without which the reply is not complete.
	Frames func(Script) []string
	// Whole gives the body of a reply that is not streamed.
	Whole func(text string) string
	// KeepAlive is all that the provider sends to hold a connection while the model is silent.
	KeepAlive string
	// Overloaded is an error event that may pass, with the message "Overloaded".
	Overloaded string
	// BeginsThinking is an event that says that the model has begun to think, if the format has one.
	BeginsThinking string
	// EffortPath is where a request has the call's effort, with dots between the keys.
	EffortPath string
	// FormatPath is likewise the object that has the reply's schema, and strict if the format has that mode.
	FormatPath    string
	HasStrictMode bool
}

// Script is a reply. Its usage is always 700 tokens in, of which 200 were read from a cache and
// 100 written to it, and 300 out.
type Script struct {
	Reasoning string
	Pieces    []string
	Calls     []crows.ToolCall
	Truncated bool
	Refused   bool
}

// Says gives the stream of a plain reply.
func (d Dialect) Says(pieces ...string) string { return d.stream(Script{Pieces: pieces}) }

func (d Dialect) stream(s Script) string { return strings.Join(d.Frames(s), "") }

// unfinished gives the stream of a reply without its end.
func (d Dialect) unfinished(pieces ...string) string {
	frames := d.Frames(Script{Pieces: pieces})
	return strings.Join(frames[:len(frames)-1], "")
}

// Serve gives a brain whose server is this handler.
func (d Dialect) Serve(t testing.TB, handler http.HandlerFunc) Brain {
	return d.New(listen(t, handler), Key, 0)
}

func listen(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// Sends is a handler that streams this body.
func Sends(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { send(w, r, body) }
}

// SendsEach is a handler that streams the next of these bodies.
func SendsEach(bodies <-chan string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { send(w, r, <-bodies) }
}

func send(w http.ResponseWriter, r *http.Request, body string) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a hang-up
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, body)
	_ = http.NewResponseController(w).Flush()
}

// Ask gives a call with one question.
func Ask(question string) crows.Call {
	return crows.Call{
		Model: "m", System: "Be brief.", MaxTokens: 100,
		Chat: []crows.ChatTurn{{Role: crows.User, Parts: []crows.Part{{Text: question}}}},
	}
}

// Request gives the body that the brain sends for a call.
func (d Dialect) Request(t *testing.T, call crows.Call) string {
	t.Helper()
	bodies := make(chan []byte, 1)
	brain := d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		send(w, r, d.Says("ok"))
	})
	Answer(t, brain, call)
	return string(<-bodies)
}

// Answer gives the reply to a call that must succeed.
func Answer(t testing.TB, brain crows.Brain, call crows.Call) crows.Reply {
	t.Helper()
	reply, err := brain.Think(t.Context(), call)
	if err != nil {
		t.Fatalf("Think: %v", err)
	}
	return reply
}

// WantFault checks a fault's kind, and that its message and advice hold these words between them.
func WantFault(t *testing.T, err error, kind crows.FaultKind, words ...string) {
	t.Helper()
	fault, ok := errors.AsType[*crows.Fault](err)
	if !ok || fault.Kind != kind {
		t.Fatalf("got %#v, want a fault of kind %d", err, kind)
	}
	said := fault.Message + "\n" + fault.Advice
	for _, word := range words {
		if !strings.Contains(said, word) {
			t.Errorf("the fault lacks %q:\n%s", word, said)
		}
	}
	if strings.Contains(said, Key) {
		t.Errorf("the fault holds the key:\n%s", said)
	}
}

// Run runs the suite.
func Run(t *testing.T, d Dialect) {
	for name, test := range map[string]func(*testing.T){
		"a reply streams before it ends":         d.streams,
		"streams as servers write them":          d.readsEveryFraming,
		"any cut gives the same reply":           d.ignoresCuts,
		"endings":                                d.readsEndings,
		"tool calls":                             d.readsToolCalls,
		"half a reply is a fault":                d.refusesHalves,
		"errors are sorted and not retried":      d.sortsErrors,
		"nothing listens":                        d.findsNobody,
		"keep-alives are no progress":            d.timesOut,
		"silent thinking is given time":          d.waitsForSilentThought,
		"cancelling hangs up":                    d.hangsUp,
		"the key is in no reply":                 d.redactsReplies,
		"the key follows no redirect elsewhere":  d.keepsKeyFromRedirects,
		"the environment is not read":            d.ignoresEnvironment,
		"connections are reused at 64 in flight": d.reusesConnections,
		"a body that ends late is drained":       d.drains,
		"a reply far past its limit is cut":      d.cutsLongReplies,
		"thousands of tool calls are cut":        d.cutsManyCalls,
		"a crowded event is not decoded":         d.refusesCrowdedEvents,
		"an effort is sent unless it is refused": d.sendsEffort,
		"a schema is sent, also beside tools":    d.sendsSchema,
		"a schema that is refused is left out":   d.dropsRefusedSchema,
		"a model may take no tools":              d.reportsNoTools,
		"a limit that is refused is lowered":     d.lowersRefusedLimit,
		"headers are sent and kept secret":       d.sendsHeaders,
		"models are listed":                      d.listsModels,
	} {
		t.Run(name, test)
	}
}

// Benchmark times one call beside an instant server in the same process, whose cost is included.
func Benchmark(b *testing.B, d Dialect) {
	for _, size := range []struct {
		name                string
		promptBytes, pieces int
	}{{"relay", 2 << 10, 1}, {"full window", 48 << 10, 300}} {
		b.Run(size.name, func(b *testing.B) {
			brain := d.Serve(b, Sends(d.Says(strings.SplitAfterN(strings.Repeat("caw ", size.pieces), " ", size.pieces)...)))
			call := Ask(strings.Repeat("Some \"words\" on\n", size.promptBytes/16))
			call.Stream = func(string) {}
			b.ReportAllocs()
			for b.Loop() {
				Answer(b, brain, call)
			}
		})
	}
}

// WantJSON checks that two JSON texts mean the same.
func WantJSON(t *testing.T, got, want string) {
	t.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal([]byte(got), &a), json.Unmarshal([]byte(want), &b)); err != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("got  %s\nwant %s\n%v", got, strings.Join(strings.Fields(want), " "), err)
	}
}

// Quote gives a text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}
