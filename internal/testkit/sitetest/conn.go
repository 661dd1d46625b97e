package sitetest

import (
	"bufio"
	"context"
	"iter"
	"net"
	"net/http"
	"strings"
	"testing"
)

// serveInMemory gives a client whose every connection is a pipe to this handler. A pipe has no
// buffer, so a reader that stops is stuck at once.
func serveInMemory(t testing.TB, handler http.Handler) *http.Client {
	pipes := listener{make(chan net.Conn), make(chan struct{})}
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(pipes) }() // it ends with ErrServerClosed
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		select {
		case pipes.conns <- far:
			return near, nil
		case <-pipes.closed:
			return nil, net.ErrClosed
		}
	}}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		server.Close()
	})
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

type listener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l listener) Close() error { close(l.closed); return nil }
func (listener) Addr() net.Addr { return &net.TCPAddr{} }

// Event is a server-sent event, or a comment.
type Event struct{ Name, ID, Data, Comment string }

// Events reads a stream. A loop over it that is left can be taken up by another.
func (r *Reply) Events() iter.Seq[Event] {
	lines := bufio.NewScanner(r.Body)
	return func(yield func(Event) bool) {
		var event Event
		for lines.Scan() {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); {
			case lines.Text() == "":
				if !yield(event) {
					return
				}
				event = Event{}
			case field == "":
				event.Comment = value
			case field == "event":
				event.Name = value
			case field == "id":
				event.ID = value
			case field == "data":
				event.Data = value
			}
		}
	}
}
