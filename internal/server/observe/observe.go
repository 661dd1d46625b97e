// Package observe turns a flock's work into Prometheus metrics and OpenTelemetry spans. It is
// never given a message's text.
package observe

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/plug"
)

// Options are what an Observer starts from.
type Options struct {
	Version string
	Getenv  func(string) string // for OpenTelemetry's own variables
	Logger  *slog.Logger
}

// Observer is a plug.Observer. Its metrics have no label for a nest, crow or person: there is no
// bound on how many of those come and go.
type Observer struct {
	spans   *exporter // nil while no endpoint is set
	service service

	registry               *prometheus.Registry
	queued, flying         prometheus.Gauge
	turns, calls, tokens   *prometheus.CounterVec
	waits, turnTimes       prometheus.Histogram
	callTimes, threadTimes *prometheus.HistogramVec
}

var _ plug.Observer = (*Observer)(nil)

// New gives an observer. It contacts nobody unless an OTLP endpoint is set, and then only once
// there are spans to send.
func New(o Options) (*Observer, error) {
	observer := withMetrics(o.Version)
	to, err := readCollector(o.Getenv, o.Version)
	if to != nil {
		observer.service = to.service
		observer.spans = newExporter(to, o.Logger)
	}
	return observer, err
}

// Close sends the last spans, until ctx ends. Close the flock first.
func (o *Observer) Close(ctx context.Context) {
	if o.spans != nil {
		o.spans.close(ctx)
	}
}

// Queued counts calls that wait for a slot.
func (o *Observer) Queued(change int) { o.queued.Add(float64(change)) }

// Flying counts calls that hold one.
func (o *Observer) Flying(change int) { o.flying.Add(float64(change)) }

// CallEnded records a model call.
func (o *Observer) CallEnded(call plug.Call) {
	// A label that is not UTF-8 would panic, and these come from the environment.
	provider, model := strings.ToValidUTF8(call.Provider, "?"), strings.ToValidUTF8(call.Model, "?")
	outcome := "ok"
	if call.Failed {
		outcome = "error"
	}
	o.calls.WithLabelValues(provider, model, outcome).Inc()
	// So would a negative count, and these come from the provider.
	o.tokens.WithLabelValues(provider, model, "input").Add(float64(max(call.InputTokens, 0)))
	o.tokens.WithLabelValues(provider, model, "output").Add(float64(max(call.OutputTokens, 0)))
	o.callTimes.WithLabelValues(provider, model).Observe(call.End.Sub(call.Start).Seconds())
	o.waits.Observe(call.Waited.Seconds())
	if o.spans != nil && call.Turn.Room != 0 { // a provider's test belongs to no thread
		o.spans.add(o.service.callSpan(call))
	}
}

// TurnEnded records a turn.
func (o *Observer) TurnEnded(turn record.EndedTurn) {
	o.turns.WithLabelValues(turn.Outcome).Inc()
	o.turnTimes.Observe(turn.End.Sub(turn.Start).Seconds())
	if o.spans != nil {
		o.spans.add(o.service.turnSpan(turn))
	}
}

// ThreadSettled records a thread.
func (o *Observer) ThreadSettled(thread record.SettledThread) {
	o.threadTimes.WithLabelValues(thread.Mode).Observe(thread.End.Sub(thread.Start).Seconds())
	if o.spans != nil {
		o.spans.add(o.service.threadSpan(thread))
	}
}

// seconds reach from a free slot to a slow local model.
var seconds = []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320}

// withMetrics gives an observer that counts, and sends no spans.
func withMetrics(version string) *Observer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	gauge := func(name, help string) prometheus.Gauge {
		return add.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	times := func(name, help string) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: seconds}
	}
	add.NewGauge(prometheus.GaugeOpts{Name: "crows_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version}}).Set(1)
	o := &Observer{
		registry:    registry,
		queued:      gauge("crows_queue_depth", "Model calls of this server that wait for a slot."),
		flying:      gauge("crows_slots_in_use", "Model calls of this server that hold a slot."),
		turns:       counter("crows_turns_total", "Turns that ended, by their message's kind or stall code.", "outcome"),
		calls:       counter("crows_model_calls_total", "Model calls that ended.", "provider", "model", "outcome"),
		tokens:      counter("crows_tokens_total", "Tokens sent to models and received from them.", "provider", "model", "direction"),
		waits:       add.NewHistogram(times("crows_queue_wait_seconds", "How long model calls waited for a slot.")),
		turnTimes:   add.NewHistogram(times("crows_turn_duration_seconds", "From a turn's opening to its message.")),
		callTimes:   add.NewHistogramVec(times("crows_model_call_duration_seconds", "How long model calls took."), []string{"provider", "model"}),
		threadTimes: add.NewHistogramVec(times("crows_thread_duration_seconds", "From a person's request until it was settled."), []string{"mode"}),
	}
	// rate() cannot see a series' first event unless the series was there at 0.
	for _, outcome := range []string{
		string(crows.Deliver), string(crows.StallModelError), string(crows.StallTimeout), string(crows.StallBudget), string(crows.StallNoModel),
	} {
		o.turns.WithLabelValues(outcome)
	}
	return o
}

// Metrics gives the handler for /metrics, which checks nobody's rights. openTurns is thread.View.Backlog.
func (o *Observer) Metrics(openTurns func(context.Context) (int, error)) http.Handler {
	stored := prometheus.NewRegistry()
	stored.MustRegister(backlog(openTurns))
	return promhttp.HandlerFor(prometheus.Gatherers{o.registry, stored}, promhttp.HandlerOpts{})
}

// backlog reads the store at each scrape. While the store is down it is left out, so that the
// other metrics still arrive.
type backlog func(context.Context) (int, error)

var backlogDesc = prometheus.NewDesc("crows_open_turns", "Turns that are owed, on all servers of this store together.", nil, nil)

func (backlog) Describe(descs chan<- *prometheus.Desc) { descs <- backlogDesc }

func (count backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if open, err := count(ctx); err == nil {
		out <- prometheus.MustNewConstMetric(backlogDesc, prometheus.GaugeValue, float64(open))
	}
}
