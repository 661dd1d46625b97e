// Package observe turns a flock's work into Prometheus metrics and OpenTelemetry spans. It is
// never given a message's text.
package observe

import (
	"cmp"
	"context"
	"log/slog"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/plug"
)

// Options are what an Observer starts from.
type Options struct {
	Version string
	Getenv  func(string) string // for OpenTelemetry's own variables
	Logger  *slog.Logger
}

// Observer is a plug.Observer.
type Observer struct {
	metrics *metrics
	spans   *exporter // nil while no endpoint is set
	service service
}

var _ plug.Observer = (*Observer)(nil)

// New gives an observer. It contacts nobody unless an OTLP endpoint is set, and then only once
// there are spans to send.
func New(o Options) (*Observer, error) {
	observer := &Observer{metrics: newMetrics(o.Version)}
	to, err := readCollector(o.Getenv, o.Version)
	if to != nil {
		observer.service = to.service
		observer.spans = newExporter(to, cmp.Or(o.Logger, slog.Default()))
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
func (o *Observer) Queued(change int) { o.metrics.queued.Add(float64(change)) }

// Flying counts calls that hold one.
func (o *Observer) Flying(change int) { o.metrics.flying.Add(float64(change)) }

// CallEnded records a model call.
func (o *Observer) CallEnded(call plug.Call) {
	o.metrics.countCall(call)
	if o.spans != nil && call.Turn.Room != 0 { // a provider's test belongs to no thread
		o.spans.add(o.service.callSpan(call))
	}
}

// TurnEnded records a turn.
func (o *Observer) TurnEnded(turn record.EndedTurn) {
	o.metrics.turns.WithLabelValues(turn.Outcome).Inc()
	o.metrics.turnTimes.Observe(turn.End.Sub(turn.Start).Seconds())
	if o.spans != nil {
		o.spans.add(o.service.turnSpan(turn))
	}
}

// ThreadSettled records a thread.
func (o *Observer) ThreadSettled(thread record.SettledThread) {
	o.metrics.threadTimes.WithLabelValues(thread.Mode).Observe(thread.End.Sub(thread.Start).Seconds())
	if o.spans != nil {
		o.spans.add(o.service.threadSpan(thread))
	}
}
