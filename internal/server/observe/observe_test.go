package observe_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/server/observe"
	"crows.example/crows/internal/testkit/sitetest"
	"crows.example/crows/internal/turn/plug"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type env map[string]string

func (e env) get(name string) string { return e[name] }

func start(t *testing.T, variables env) *observe.Observer {
	t.Helper()
	observer, err := observe.New(observe.Options{Version: "1.2", Getenv: variables.get, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return observer
}

// work runs a relay and a failure, all about walnuts, and closes the flock.
func work(t *testing.T, observer *observe.Observer) {
	t.Helper()
	s := sitetest.New(t, func(s *sitetest.Setup) { s.Plugs.Observer = observer })
	s.Must(s.Flock.Configure(crows.Settings{Guardrails: s.Flock.Guardrails(), Providers: []crows.Provider{{Name: "local", Model: "tiny", Brain: s.Brain}}}))
	s.Brain.Script("Quill", sitetest.Says(`RELAY {"crow":"Hugin","task":"crack the walnuts"}`))
	s.Brain.Script("Hugin", sitetest.Says("The walnuts are cracked."))
	s.Brain.Script("Munin", func(context.Context, crows.Call) (crows.Reply, error) {
		return crows.Reply{InputTokens: 1}, errors.New("no walnuts here")
	})
	for _, text := range []string{"walnuts, please", "@Munin walnuts?"} {
		s.Do("POST nests/n/messages?wait=1m", crows.Post{Body: text}).Want(201, `"settled":true`)
	}
	s.Must(s.Flock.Close(t.Context()))
}

func scrape(observer *observe.Observer, open int, err error) string {
	got := httptest.NewRecorder()
	observer.Metrics(func(context.Context) (int, error) { return open, err }).ServeHTTP(got, httptest.NewRequest("GET", "/metrics", nil))
	return got.Body.String()
}

func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("there is no line %s", line)
		}
	}
}

func TestMetrics(t *testing.T) {
	observer := start(t, nil)
	work(t, observer)
	wantLines(t, scrape(observer, 7, nil),
		`crows_build_info{version="1.2"} 1`,
		`crows_turns_total{outcome="request"} 1`,
		`crows_turns_total{outcome="deliver"} 1`,
		`crows_turns_total{outcome="model_error"} 1`,
		`crows_turns_total{outcome="timeout"} 0`,
		`crows_model_calls_total{model="tiny",outcome="ok",provider="local"} 2`,
		`crows_model_calls_total{model="tiny",outcome="error",provider="local"} 1`,
		`crows_tokens_total{direction="input",model="tiny",provider="local"} 21`,
		`crows_tokens_total{direction="output",model="tiny",provider="local"} 4`,
		`crows_model_call_duration_seconds_count{model="tiny",provider="local"} 3`,
		`crows_queue_wait_seconds_count 3`,
		`crows_turn_duration_seconds_count 3`,
		`crows_thread_duration_seconds_count{mode="direct"} 2`,
		`crows_queue_depth 0`, `crows_slots_in_use 0`, `crows_open_turns 7`)
}

func TestAnAsideThatIsHungUpCountsAsCancelled(t *testing.T) {
	observer := start(t, nil)
	s := sitetest.New(t, func(s *sitetest.Setup) { s.Plugs.Observer = observer })
	ctx, hangUp := context.WithCancel(t.Context())
	s.Brain.Script("Hugin", func(ctx context.Context, _ crows.Call) (crows.Reply, error) {
		hangUp()
		<-ctx.Done()
		return crows.Reply{}, ctx.Err()
	})
	if _, err := s.Flock.View().Asides.Aside(ctx, asides.Aside{Crow: "Hugin", Post: crows.Post{Body: "go"}}); !errors.Is(err, context.Canceled) {
		t.Errorf("the aside ended in %v", err)
	}
	wantLines(t, scrape(observer, 0, nil), `crows_turns_total{outcome="cancelled"} 1`, `crows_thread_duration_seconds_count{mode="direct"} 1`)
}

func TestMetricsOutliveTheStoreAndOddCalls(t *testing.T) {
	observer := start(t, nil)
	observer.Queued(1)
	observer.Queued(1)
	observer.Flying(1)
	observer.CallEnded(plug.Call{Model: "\xff", InputTokens: -1, Waited: 1500 * time.Millisecond})
	text := scrape(observer, 0, errors.New("down"))
	wantLines(t, text, "crows_queue_depth 2", "crows_slots_in_use 1", "crows_queue_wait_seconds_sum 1.5")
	if strings.Contains(text, "crows_open_turns") {
		t.Error("it reports a backlog that it could not read")
	}
}

// collector keeps what it is sent, as text: each request's path, key and body.
type collector struct {
	*httptest.Server

	mu    sync.Mutex
	text  string
	spans []span
	heard chan struct{}
}

type span struct {
	TraceID, SpanID, ParentSpanID, Name string
	Status                              struct{ Code int }
}

func newCollector(t *testing.T) *collector {
	c := &collector{heard: make(chan struct{}, 100)}
	c.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export struct {
			ResourceSpans []struct{ ScopeSpans []struct{ Spans []span } }
		}
		body, _ := io.ReadAll(r.Body)
		if err := json.Unmarshal(body, &export); err != nil {
			t.Error(err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.text += r.URL.Path + " " + r.Header.Get("X-Key") + " " + string(body)
		c.spans = append(c.spans, export.ResourceSpans[0].ScopeSpans[0].Spans...)
		c.heard <- struct{}{}
	}))
	t.Cleanup(c.Close)
	return c
}

// tree names each span after its ancestors, with a ! for an error.
func (c *collector) tree() string {
	var path func(span) string
	path = func(s span) string {
		name := s.Name + strings.Repeat("!", s.Status.Code/2)
		if i := slices.IndexFunc(c.spans, func(p span) bool { return p.TraceID == s.TraceID && p.SpanID == s.ParentSpanID }); i >= 0 {
			return path(c.spans[i]) + "/" + name
		}
		return name
	}
	var paths []string
	for _, s := range c.spans {
		paths = append(paths, path(s))
	}
	slices.Sort(paths)
	return strings.Join(paths, "\n")
}

func TestSpansNestAndHoldNoText(t *testing.T) {
	c := newCollector(t)
	observer := start(t, env{"OTEL_EXPORTER_OTLP_ENDPOINT": c.URL + "/", "OTEL_EXPORTER_OTLP_HEADERS": "x-key=a%20b==, other=1"})
	work(t, observer)
	observer.Close(t.Context())
	const want = `thread
thread
thread/turn Hugin
thread/turn Hugin/chat tiny
thread/turn Munin!
thread/turn Munin!/chat tiny!
thread/turn Quill
thread/turn Quill/chat tiny`
	if got := c.tree(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if !strings.HasPrefix(c.text, "/v1/traces a b== ") || !strings.Contains(c.text, `{"key":"service.name","value":{"stringValue":"crows"}}`) || strings.Contains(c.text, "walnut") {
		t.Errorf("the collector got %s", c.text)
	}
}

func TestSpansOfOneServicesServersJoinUp(t *testing.T) {
	c, key := newCollector(t), record.TurnKey{Room: 1, Root: 1}
	for i, report := range []func(*observe.Observer){
		func(o *observe.Observer) { o.CallEnded(plug.Call{Turn: key, Model: "m"}) },
		func(o *observe.Observer) { o.TurnEnded(record.EndedTurn{Key: key, Crow: "Hugin", Outcome: "deliver"}) },
		func(o *observe.Observer) { o.ThreadSettled(record.SettledThread{Room: 1, Root: 1}) },
		func(o *observe.Observer) { o.TurnEnded(record.EndedTurn{Key: key, Crow: "Other", Outcome: "deliver"}) },
	} {
		server := start(t, env{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": c.URL + "/in", "OTEL_SERVICE_NAME": map[int]string{3: "other"}[i]})
		report(server)
		server.Close(t.Context())
	}
	if got, want := c.tree(), "thread\nthread/turn Hugin\nthread/turn Hugin/chat m\nturn Other"; got != want || !strings.HasPrefix(c.text, "/in ") {
		t.Errorf("got\n%s\nat %.20s, want\n%s", got, c.text, want)
	}
}

func TestSpansLeaveWhileTheServerRuns(t *testing.T) {
	c := newCollector(t)
	observer := start(t, env{"OTEL_EXPORTER_OTLP_ENDPOINT": c.URL})
	defer observer.Close(t.Context())
	observer.ThreadSettled(record.SettledThread{Room: 1, Root: 1})
	select {
	case <-c.heard:
	case <-time.After(time.Minute):
		t.Error("the span was kept")
	}
}

func TestSpansCanBeSwitchedOff(t *testing.T) {
	c := newCollector(t)
	for name, value := range (env{"OTEL_SDK_DISABLED": "TRUE", "OTEL_TRACES_EXPORTER": "none"}) {
		observer := start(t, env{"OTEL_EXPORTER_OTLP_ENDPOINT": c.URL, name: value})
		observer.ThreadSettled(record.SettledThread{Room: 1, Root: 1})
		observer.Close(t.Context())
	}
	if c.text != "" {
		t.Errorf("the collector got %s", c.text)
	}
}

func TestAHungCollectorHoldsNothingUp(t *testing.T) {
	release := make(chan struct{})
	hung := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer hung.Close()
	defer close(release)
	var log bytes.Buffer
	observer, err := observe.New(observe.Options{Getenv: env{"OTEL_EXPORTER_OTLP_ENDPOINT": hung.URL}.get, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	for range 6000 {
		observer.ThreadSettled(record.SettledThread{Room: 1, Root: 1})
	}
	now, cancel := context.WithCancel(t.Context())
	cancel()
	observer.Close(now)
	if strings.Count(log.String(), "spans are dropped") != 1 {
		t.Errorf("want one warning, got %s", &log)
	}
}

func TestABadVariableIsNamed(t *testing.T) {
	for name, value := range (env{
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "localhost:4318",
		"OTEL_EXPORTER_OTLP_PROTOCOL":        "grpc",
		"OTEL_EXPORTER_OTLP_HEADERS":         "Bearer sk-secret",
		"OTEL_RESOURCE_ATTRIBUTES":           "a=100%",
	}) {
		_, err := observe.New(observe.Options{Getenv: env{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1", name: value}.get})
		if err == nil || !strings.HasPrefix(err.Error(), name+" ") || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%s=%s: got %v", name, value, err)
		}
	}
}
