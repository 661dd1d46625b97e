package mcpserver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
)

const sessionHeader = "Mcp-Session-Id"

// Handler serves streamable HTTP to requests that a Gate has admitted, each as its own caller.
// It keeps no session, so none can outlive a token, and any server of a cluster takes any request.
func Handler(version string) http.Handler {
	// Inferring the tools' schemas is left until a client comes.
	server := sync.OnceValue(func() *mcp.Server { return newServer(version, &toolset{reach: reachCaller, client: requestOf}) })
	return &door{inner: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server() }, &mcp.StreamableHTTPOptions{
		Stateless: true,
		// Behind a proxy the Host is public, and a page that rebinds a name to this port has no token.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1, // the door bounds it
	})}
}

// door adds cancelling to the SDK's stateless handler. Clients before protocol 2026-07-28 cancel in
// a request of its own, by an id that is unique only to that client. So each is given a random
// label as its session id, which grants nothing and is stored nowhere.
type door struct {
	inner    http.Handler
	inFlight sync.Map // of callKey to *context.CancelFunc
}

type callKey struct{ who, label, id string }

type requestKey struct{}

func requestOf(ctx context.Context) context.Context { return ctx.Value(requestKey{}).(context.Context) }

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	view := auth.View(r.Context())
	body, err := inflight.PostLimit(view.Limits()).Read(r)
	if err == nil {
		err = inflight.Expect(r.Context(), 0) // a caller who leaves their replies unread gets no more
	}
	if err != nil {
		problem.Write(w, err)
		return
	}
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ RequestID json.RawMessage }
	}
	_ = json.Unmarshal(body, &message) // the SDK says what is wrong with it

	request, cancel := context.WithCancel(r.Context())
	defer cancel()
	switch label := r.Header.Get(sessionHeader); {
	case message.Method == "initialize":
		w.Header().Set(sessionHeader, rand.Text())
	case label == "":
	case message.Method == "tools/call":
		key := callKey{view.Who, label, string(message.ID)}
		d.inFlight.Store(key, &cancel)
		defer d.inFlight.CompareAndDelete(key, &cancel)
	case message.Method == "notifications/cancelled":
		if cancel, ok := d.inFlight.Load(callKey{view.Who, label, string(message.Params.RequestID)}); ok {
			(*cancel.(*context.CancelFunc))()
		}
	}

	w.Header().Set("X-Accel-Buffering", "no")
	r = r.WithContext(context.WithValue(r.Context(), requestKey{}, request))
	r.Body = inflight.Replay(body)
	d.inner.ServeHTTP(w, r)
}

func reachCaller(ctx context.Context, _ bool) (Visit, error) {
	return Visit{Flock: local{auth.View(ctx)}, Leave: func() {}}, nil
}

// local is a flock in this process.
type local struct{ view *house.View }

func (l local) Nests(ctx context.Context) ([]crows.Nest, error) {
	return l.view.Catalog.Nests(ctx)
}

func (l local) Members(ctx context.Context, nest string) ([]catalog.Member, error) {
	return l.view.Catalog.Members(ctx, nest)
}

func (l local) Workflows(ctx context.Context) ([]record.Workflow, error) {
	return l.view.Catalog.Workflows(ctx)
}

func (l local) Search(ctx context.Context, query, nest string, limit int) ([]crows.Message, error) {
	return l.view.Log.Search(ctx, query, nest, limit)
}

func (l local) Passages(ctx context.Context, nest, query string, limit int) ([]crows.Passage, error) {
	return l.view.Library.Passages(ctx, nest, query, limit)
}

func (l local) Post(ctx context.Context, nest string, post crows.Post) (crows.Thread, error) {
	return l.view.Posts.Post(ctx, nest, post)
}

func (l local) Thread(ctx context.Context, nest, id string) (crows.Thread, error) {
	return l.view.Threads.Thread(ctx, nest, id)
}

func (l local) Wait(ctx context.Context, nest, id string) (crows.Thread, error) {
	return l.view.Watch.Wait(ctx, nest, id)
}

func (l local) Cancel(ctx context.Context, nest, id string) (crows.Thread, error) {
	return l.view.Threads.Cancel(ctx, nest, id)
}

func (l local) Decide(ctx context.Context, id string, d crows.Decision) error {
	return l.view.Approvals.Decide(ctx, id, d)
}

func (l local) Follow(ctx context.Context, nest string, after int64, watch func(crows.Event) error) error {
	events, err := l.view.Watch.Subscribe(ctx, nest, after)
	if err != nil {
		return err
	}
	defer events.Close()
	for {
		event, err := events.Next(ctx)
		if err == nil {
			err = watch(event)
		}
		if err != nil {
			return err
		}
	}
}
