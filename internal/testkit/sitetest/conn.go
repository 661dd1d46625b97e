package sitetest

import (
	"bufio"
	"context"
	"iter"
	"net"
	"net/http"
	"strings"
	"testing"

	"crows.example/crows/internal/door/client"
)

// serveInMemory gives a client whose every connection is a pipe to this handler.
func serveInMemory(t testing.TB, handler http.Handler) *http.Client {
	dial, stop := client.ServeOverPipes(handler)
	t.Cleanup(stop)
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }}
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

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
