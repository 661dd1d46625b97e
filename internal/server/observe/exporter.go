package observe

import (
	"context"
	"log/slog"
	"time"
)

const (
	queueSize = 4096 // spans beyond it are dropped: a slow collector must not slow a turn
	batchSize = 512
	gather    = time.Second // how long a batch's first span waits for more
)

// exporter sends spans in batches. With none to send, it has no timer running.
type exporter struct {
	to      *collector
	log     *slog.Logger
	queue   chan span
	closing chan struct{}
	abandon context.CancelFunc
	done    chan struct{}
}

func newExporter(to *collector, log *slog.Logger) *exporter {
	ctx, abandon := context.WithCancel(context.Background())
	e := &exporter{to: to, log: log, queue: make(chan span, queueSize), closing: make(chan struct{}), abandon: abandon, done: make(chan struct{})}
	go e.run(ctx)
	return e
}

func (e *exporter) add(s span) {
	select {
	case e.queue <- s:
	default:
	}
}

func (e *exporter) close(ctx context.Context) {
	defer context.AfterFunc(ctx, e.abandon)()
	close(e.closing)
	<-e.done
	e.abandon()
	e.to.client.CloseIdleConnections()
}

func (e *exporter) run(ctx context.Context) {
	defer close(e.done)
	failing := false
	for batch := e.next(); batch != nil; batch = e.next() {
		err := e.to.send(ctx, batch)
		if err != nil && !failing {
			e.log.Warn("spans are dropped until the collector takes them; check that OTEL_EXPORTER_OTLP_ENDPOINT is its HTTP port", "error", err)
		}
		failing = err != nil
	}
}

// next waits for a batch. It gives nil once the exporter is closing and has none left.
func (e *exporter) next() []span {
	var batch []span
	var due <-chan time.Time
	for len(batch) < batchSize {
		select {
		case s := <-e.queue:
			if batch = append(batch, s); due == nil {
				due = time.After(gather)
			}
		case <-due:
			return batch
		case <-e.closing:
			if len(e.queue) == 0 {
				return batch
			}
		}
	}
	return batch
}
