// Package client is the typed HTTP client that every command uses, whether the server is far away
// or a handler in the command's own process.
//
// A server's refusal comes back as a *crows.Error, so crows.CodeOf reads it as it would the flock's own.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

// Client is safe for concurrent use.
type Client struct {
	// OnOutage, if set, hears once of each failure that the client is trying to outlast.
	OnOutage func(cause string)

	outages rate.Sometimes // calls that fail together are one outage

	base  string
	token func() (string, error)
	http  *http.Client
	poll  time.Duration // how long one request of Wait may wait
}

// Dialer opens a connection to a server, wherever it is by now.
type Dialer func(ctx context.Context) (net.Conn, error)

// New gives a client of the server at baseURL, which may have a path.
func New(baseURL, token string) *Client {
	return newClient(baseURL, fixed(token), http.DefaultTransport.(*http.Transport).Clone())
}

// Dialing gives a client that reaches its server through dial alone, and never through a proxy.
// It asks for the token at each request, since a restarted server may want another.
func Dialing(baseURL string, token func() (string, error), dial Dialer) *Client {
	return newClient(baseURL, token, &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
	})
}

func fixed(token string) func() (string, error) {
	return func() (string, error) { return token, nil }
}

func newClient(baseURL string, token func() (string, error), transport *http.Transport) *Client {
	return &Client{base: strings.TrimRight(baseURL, "/"), token: token, poll: longPoll, outages: rate.Sometimes{Interval: 5 * time.Second}, http: &http.Client{
		Transport: transport,
		// Following a redirect would turn a POST into a GET, and seem to succeed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// URL gives the server's address.
func (c *Client) URL() string { return c.base }

// Close drops the connections that are not in use.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Do calls a route under /api/v1 once. It sends in and decodes the reply into out, as JSON; either
// may be nil.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) error {
	return c.do(ctx, method, path, nil, in, out)
}

func (c *Client) do(ctx context.Context, method, path string, header http.Header, in, out any) error {
	response, err := c.open(ctx, method, path, header, in)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return c.lost(ctx, err)
	}
	if file, ok := out.(*fileBytes); ok {
		*file = data
	} else if out != nil && decode(data, out) != nil {
		return c.stranger(response)
	}
	return nil
}

// decode keeps the very digits of a number that has no type of its own, as in a tool's arguments.
func decode(data []byte, out any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(out)
}

// open gives a 2xx response, whose body the caller closes, or an error.
func (c *Client) open(ctx context.Context, method, path string, header http.Header, in any) (*http.Response, error) {
	var body bytes.Buffer
	mediaType := "application/json"
	if file, ok := in.(fileBytes); ok {
		body, mediaType = *bytes.NewBuffer(file), "application/octet-stream"
	} else if in != nil {
		if err := words.JSONEncoder(&body).Encode(in); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+"/api/v1"+path, &body)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header.Clone()
	}
	token, err := c.token()
	if err != nil {
		return nil, c.lost(ctx, err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	if in != nil {
		request.Header.Set("Content-Type", mediaType)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.lost(ctx, err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, c.refusal(response)
	}
	return response, nil
}

// refusal reads an RFC 9457 problem.
func (c *Client) refusal(response *http.Response) error {
	var problem struct{ Code, Title, Detail string }
	err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem)
	switch {
	case err == nil && response.StatusCode == http.StatusUnauthorized:
		return &crows.Error{Code: crows.CodeUnauthorized, Message: fmt.Sprintf(
			"the server at %s does not know this token; set CROWS_TOKEN to the owner's, or to one from `crows person add`", c.base)}
	case err == nil && problem.Code != "":
		return &crows.Error{Code: crows.Code(problem.Code), Message: cmp.Or(problem.Detail, problem.Title, response.Status)}
	case response.StatusCode >= http.StatusBadGateway && response.StatusCode <= http.StatusGatewayTimeout:
		return &lostError{c.base, errors.New("its proxy answers " + response.Status)}
	case response.StatusCode == http.StatusRequestEntityTooLarge:
		return &crows.Error{Code: crows.CodeTooLarge, Message: fmt.Sprintf(
			"the proxy at %s refuses a request this large; send less, or raise the proxy's limit", c.base)}
	default:
		return c.stranger(response)
	}
}

func (c *Client) stranger(response *http.Response) error {
	if to, err := response.Location(); err == nil {
		return fmt.Errorf("%s redirects to %s://%s; set CROWS_URL to the server's own address", c.base, to.Scheme, to.Host)
	}
	return fmt.Errorf("%s does not answer as a Crows server does (%s); check CROWS_URL", c.base, response.Status)
}

// route joins a path's segments, escaping each. Dots are escaped too, or a nest named ".." would
// be read as a step up.
func route(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + strings.ReplaceAll(url.PathEscape(segment), ".", "%2E"))
	}
	return path.String()
}

func call[T any](ctx context.Context, c *Client, method, path string, in any) (T, error) {
	var out T
	err := c.Do(ctx, method, path, in, &out)
	return out, err
}

// list gets a route whose reply is an object with one list.
func list[T any](ctx context.Context, c *Client, path, field string) ([]T, error) {
	reply, err := call[map[string]json.RawMessage](ctx, c, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	var items []T
	if decode(reply[field], &items) != nil {
		return nil, fmt.Errorf("%s does not list %s as a Crows server does; check CROWS_URL", c.base, field)
	}
	return items, nil
}

// InProcess gives a client of a handler in this process. baseURL is only what the handler takes for
// its own address. Stop ends every request.
func InProcess(handler http.Handler, baseURL, token string) (c *Client, stop func()) {
	dial, stop := ServeOverPipes(handler)
	c = Dialing(baseURL, fixed(token), dial)
	c.poll = time.Second // no event tells the handler that another process has cancelled a thread
	return c, stop
}

// ServeOverPipes speaks real HTTP over pipes in memory, so streams and hanging up work as they do on
// a port, and none is opened. A pipe has no buffer, so a reader that stops is stuck at once.
func ServeOverPipes(handler http.Handler) (dial Dialer, stop func()) {
	closed, cancel := context.WithCancel(context.Background())
	listener := &pipeListener{conns: make(chan net.Conn), closed: closed.Done(), close: cancel}
	server := &http.Server{Handler: handler}
	go server.Serve(listener) //nolint:errcheck // it ends only by Close
	return listener.dial, func() {
		server.Close()
		listener.Close()
	}
}

type pipeListener struct {
	conns  chan net.Conn
	closed <-chan struct{}
	close  func()
}

func (l *pipeListener) dial(ctx context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.close()
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "crows"} }
