package client

import (
	"context"
	"net"
	"net/http"
	"time"
)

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
