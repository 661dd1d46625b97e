package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/rules/jsonsize"
)

const (
	// handshakeVersion is tried first: later versions open with a request that ends some older
	// servers, or that they never answer.
	handshakeVersion = "2025-11-25"

	maxTools         = 1000
	maxMessageBytes  = 16 << 20
	maxMessageValues = 250_000
)

var (
	errStarting = errors.New("it is still starting")
	errEnded    = errors.New("it ended")
)

// toolList is a server's tools by name. It is never changed once made.
type toolList map[string]*mcp.Tool

// link is one run of a child process, or one session with an HTTP server.
type link struct {
	server  *server
	holders int // guarded by server.mu
	close   context.CancelFunc
	began   time.Time

	ready   chan struct{} // closed once the fields below are set
	err     error
	session *mcp.ClientSession

	child  atomic.Pointer[child] // nil over HTTP
	listed atomic.Pointer[toolList]
	stale  atomic.Bool // the server said that its tools have changed
	ended  atomic.Bool
}

// open starts a link in the background, so that it belongs to no one turn.
func open(s *server) *link {
	life, cancel := context.WithCancel(s.box.life)
	l := &link{server: s, close: cancel, began: time.Now(), ready: make(chan struct{})}
	s.box.links.Go(func() {
		l.err = l.start(life)
		close(l.ready)
		if l.err == nil {
			s.box.links.Go(func() {
				_ = l.session.Wait() // the next request finds out why
				l.ended.Store(true)
				cancel()
			})
			<-life.Done()
		}
		// The child goes first: a session does not close while a request is stuck.
		if c := l.child.Load(); c != nil {
			c.stop()
		}
		if l.session != nil {
			_ = l.session.Close()
		}
	})
	return l
}

func (l *link) start(life context.Context) (err error) {
	defer recoverAsError(&err)
	if l.server.Unusable != nil {
		return l.server.Unusable
	}
	ctx, cancel := context.WithTimeout(life, startLimit)
	defer cancel()
	err = l.connect(ctx, handshakeVersion)
	// Over HTTP, a server that knows only later versions may refuse with a bare status.
	refused := refusalIn(err) != nil || err != nil && l.server.URL != ""
	if refused && l.connect(ctx, "" /* the latest */) == nil {
		err = nil
	}
	if err != nil {
		return err
	}
	_, err = l.list(ctx)
	return err
}

func (l *link) connect(ctx context.Context, version string) (err error) {
	s := l.server
	var transport mcp.Transport
	if s.URL != "" {
		transport = remote(s.URL, s.Headers)
	} else {
		c, err := spawn(s.Settings, func(line string) { s.box.log.Debug("tool server said", "server", s.name, "line", s.redact(line)) })
		if err != nil {
			return err
		}
		if earlier := l.child.Swap(c); earlier != nil {
			earlier.stop()
		}
		transport = c.transport()
	}
	client := mcp.NewClient(s.box.self, &mcp.ClientOptions{
		// Given no roots, a file server keeps to the folders in its arguments.
		Capabilities:           &mcp.ClientCapabilities{},
		MultiRoundTrip:         &mcp.MultiRoundTripOptions{Disabled: true}, // it would send a call again
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { l.stale.Store(true) },
	})
	l.session, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	return err
}

func (l *link) started() bool { return isClosed(l.ready) }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (l *link) gone() bool {
	c := l.child.Load()
	return l.ended.Load() || c != nil && isClosed(c.exited)
}

// tools waits for the start, and gives the server's tools as they are now.
func (l *link) tools(ctx context.Context, fresh bool) (toolList, error) {
	patience := l.server.box.patience
	if !l.started() {
		select {
		case <-l.ready:
		case <-time.After(time.Until(l.began.Add(patience))):
			return nil, errStarting
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	// Over HTTP only a request shows whether the session still exists, and a list is safe to repeat.
	mayHaveExpired := l.server.URL != "" && !fresh
	switch {
	case l.err != nil:
		return nil, l.err
	case l.gone():
		return nil, errEnded
	case l.stale.Swap(false) || mayHaveExpired:
		listed, err := within(ctx, patience, l.list)
		if err != nil {
			l.stale.Store(true)
		}
		return listed, err
	}
	return *l.listed.Load(), nil
}

func (l *link) list(ctx context.Context) (toolList, error) {
	listed, count := toolList{}, 0
	for tool, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if count++; count > maxTools {
			return nil, fmt.Errorf("it lists more than %d tools", maxTools)
		}
		if tool != nil && tool.Name != "" {
			listed[tool.Name] = tool
		}
	}
	l.listed.Store(&listed)
	return listed, nil
}

const maxRedirects = 3

// remote reaches a server over streamable HTTP. It keeps no stream open between calls.
func remote(address string, headers map[string]string) mcp.Transport {
	return &mcp.StreamableClientTransport{
		Endpoint:             address,
		HTTPClient:           &http.Client{Transport: withHeaders(headers), CheckRedirect: stayOnSite},
		DisableStandaloneSSE: true,
	}
}

// stayOnSite follows /mcp to /mcp/, but takes the headers to no address that the user did not choose.
func stayOnSite(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return errors.New("it redirects to " + next.URL.Scheme + "://" + next.URL.Host + ", which its url must name to be used")
	}
	if len(earlier) > maxRedirects {
		return errors.New("it redirects in a circle")
	}
	return nil
}

// withHeaders adds its headers to each request, and bounds each response.
type withHeaders map[string]string

func (headers withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = &boundedBody{Closer: response.Body, source: jsonsize.Reader(response.Body, maxMessageValues)}
	}
	return response, err
}

type boundedBody struct {
	io.Closer

	source io.Reader
	read   int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.read += n
	if b.read > maxMessageBytes || errors.Is(err, jsonsize.ErrTooMany) {
		return n, errOversized
	}
	return n, err
}
