package observe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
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

// collector takes spans by OTLP over HTTP, as JSON. OpenTelemetry's own exporters would link gRPC
// into every server, and wake on a timer, to send these three kinds of finished span.
type collector struct {
	url      string
	headers  map[string]string
	service  service
	resource []attribute
	client   *http.Client
}

// readCollector reads OpenTelemetry's standard variables. It gives nil if they name no endpoint.
func readCollector(getenv func(string) string, version string) (*collector, error) {
	// setting prefers the variable for traces alone to the one for all signals.
	setting := func(key string) (name, value string) {
		if name = "OTEL_EXPORTER_OTLP_TRACES_" + key; getenv(name) == "" {
			name = "OTEL_EXPORTER_OTLP_" + key
		}
		return name, strings.TrimSpace(getenv(name))
	}
	if strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") || getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	name, endpoint := setting("ENDPOINT")
	if endpoint == "" {
		return nil, nil
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s is not an HTTP address; set it to one like http://127.0.0.1:4318, or unset it", name)
	}
	if name == "OTEL_EXPORTER_OTLP_ENDPOINT" {
		address = address.JoinPath("v1/traces")
	}
	if name, protocol := setting("PROTOCOL"); protocol == "grpc" {
		return nil, fmt.Errorf("%s is grpc, but Crows sends spans over HTTP; set it to http/json and use the collector's HTTP port (4318), or set OTEL_TRACES_EXPORTER=none", name)
	}
	headers, err := pairs(setting("HEADERS"))
	if err != nil {
		return nil, err
	}
	resource, err := pairs("OTEL_RESOURCE_ATTRIBUTES", getenv("OTEL_RESOURCE_ATTRIBUTES"))
	if err != nil {
		return nil, err
	}
	resource["service.name"] = cmp.Or(getenv("OTEL_SERVICE_NAME"), resource["service.name"], "crows")
	resource["service.version"] = cmp.Or(resource["service.version"], version)

	c := &collector{url: address.String(), headers: headers, service: service(resource["service.name"])}
	for _, key := range slices.Sorted(maps.Keys(resource)) {
		c.resource = append(c.resource, text(key, resource[key]))
	}
	c.client = &http.Client{
		Timeout: 10 * time.Second,
		// A redirect would carry the headers' keys to an address that nobody chose.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

// pairs reads a variable like a=1,b=two%20words. Its error leaves out the value, which may be a key.
func pairs(name, list string) (map[string]string, error) {
	found := map[string]string{}
	for pair := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, escaped, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if key = strings.TrimSpace(key); !ok || key == "" || err != nil {
			return nil, fmt.Errorf("%s cannot be read; write it as name=value,name=value, with %%2C for a comma and %%25 for a percent sign", name)
		}
		found[key] = value
	}
	return found, nil
}

func (c *collector) send(ctx context.Context, spans []span) error {
	type object = map[string]any
	body, err := json.Marshal(object{"resourceSpans": []object{{
		"resource":   object{"attributes": c.resource},
		"scopeSpans": []object{{"scope": object{"name": "crows"}, "spans": spans}},
	}}})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4096) // so that the connection is used again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}
