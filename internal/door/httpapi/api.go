// Package httpapi is the JSON API under /api/v1. It translates; the flock decides.
package httpapi

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
)

const root = "/api/v1"

// Options are what the API needs. Only Flock must be set.
type Options struct {
	Flock     *crows.Flock // the owner's view
	PublicURL string       // the address that people use, if a proxy stands before this one
	Version   string
	DryRun    bool
	Connector *config.Connector
	Follower  *follow.Follower
	Logger    *slog.Logger
}

type api struct {
	Options

	mux  *http.ServeMux
	huma huma.API
}

// New serves requests that a Gate has admitted, each as its own caller.
func New(o Options) http.Handler {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	a := &api{Options: o, mux: http.NewServeMux()}
	a.huma = humago.New(a.mux, huma.Config{
		OpenAPI:       newDocument(strings.TrimRight(o.PublicURL, "/")),
		Formats:       map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat},
		DefaultFormat: "application/json",
	})
	a.crowRoutes()
	a.nestRoutes()
	a.threadRoutes()
	a.messageRoutes()
	a.libraryRoutes()
	a.topicRoutes()
	a.workflowRoutes()
	a.eventRoutes()
	a.peopleRoutes()
	a.unattendedRoutes()
	a.ownerRoutes()
	a.providerRoutes()
	a.documentRoutes()
	allowNewFields(a.huma.OpenAPI())
	a.mux.HandleFunc("/", a.noRoute)
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The mux would redirect /nests//messages, a script's unset variable, to some other route.
	if escaped := r.URL.EscapedPath(); path.Clean(escaped) != escaped {
		problem.Write(w, noSuchRoute(r))
		return
	}
	a.mux.ServeHTTP(w, r)
}

// noRoute stands in for the mux's own 404 and 405, which are plain text.
func (a *api) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		problem.Write(w, noSuchRoute(r))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	problem.Write(w, problem.New(problem.MethodNotAllowed, "%q does not take %s; use %s", r.URL.Path, r.Method, strings.Join(allowed, " or ")))
}

func noSuchRoute(r *http.Request) error {
	return problem.New(crows.CodeNotFound, "there is no route %q; GET %s/openapi.json lists the routes", r.URL.Path, root)
}

// op describes a route.
type op struct {
	id      string // its name in generated clients
	route   string // the method, and the path under root
	summary string
	status  int // on success, if not 200 or 204
	// owner turns others away before their body is read. Routes under a nest leave it to the
	// flock, which hides a nest from strangers before it forbids anything.
	owner bool
	// limit bounds its body, if that is not a post's.
	limit func(record.Limits) inflight.Limit
	// room is what a request without a body needs for its reply, if that may be large.
	room int64
	// response describes its 200, if the handler's type cannot.
	response *huma.Response
}

// handler is a route's work. It gets the flock as the caller sees it.
type handler[In, Out any] func(ctx context.Context, view *house.View, in *In) (Out, error)

type (
	none         struct{}
	reply[T any] struct{ Body T }
	// writer is the reply of a route that writes its own response.
	writer = func(huma.Context)
)

// serve adds a route that answers with a body.
func serve[In, Out any](a *api, o op, handle handler[In, Out]) {
	huma.Register(a.huma, o.operation(), func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := handle(ctx, auth.View(ctx), in)
		if err != nil {
			return nil, a.refusal(o, err)
		}
		return &reply[Out]{out}, nil
	})
}

// serveList adds a route that answers with an object whose one field holds a list. The document
// names that object after its field: CrowList for crows.
func serveList[In, Item any](a *api, o op, field string, handle handler[In, []Item]) {
	object := reflect.StructOf([]reflect.StructField{{Name: "List", Type: reflect.TypeFor[[]Item](), Tag: reflect.StructTag(`json:"` + field + `"`)}})
	schema := a.huma.OpenAPI().Components.Schemas.Schema(object, true, strings.TrimSuffix(field, "s")+"List")
	o.response = &huma.Response{Content: map[string]*huma.MediaType{"application/json": {Schema: schema}}}
	serve(a, o, func(ctx context.Context, view *house.View, in *In) (any, error) {
		items, err := handle(ctx, view, in)
		body := reflect.New(object).Elem()
		body.Field(0).Set(reflect.ValueOf(items))
		return body.Interface(), err
	})
}

// serveEmpty adds a route that answers with 204.
func serveEmpty[In any](a *api, o op, handle func(context.Context, *house.View, *In) error) {
	huma.Register(a.huma, o.operation(), func(ctx context.Context, in *In) (*none, error) {
		if err := handle(ctx, auth.View(ctx), in); err != nil {
			return nil, a.refusal(o, err)
		}
		return nil, nil
	})
}

func (o op) operation() huma.Operation {
	method, path, _ := strings.Cut(o.route, " ")
	operation := huma.Operation{
		OperationID:     o.id,
		Method:          method,
		Path:            root + path,
		Summary:         o.summary,
		DefaultStatus:   o.status,
		MaxBodyBytes:    -1, // admit has read the body by then
		BodyReadTimeout: -1,
	}
	if o.response != nil {
		operation.Responses = map[string]*huma.Response{"200": o.response}
	}
	if o.owner {
		operation.Description = "For the owner only."
	}
	operation.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		if err := o.admit(r, ctx.Operation().RequestBody != nil); err != nil {
			problem.Write(w, err)
			return
		}
		next(ctx)
	}}
	return operation
}

// admit checks who is calling, reads the body, and waits for room for the reply.
func (o op) admit(r *http.Request, takesBody bool) error {
	view := auth.View(r.Context())
	switch {
	case o.owner && view.Who != crows.Owner:
		return problem.OwnerOnly
	case !takesBody:
		return inflight.Expect(r.Context(), cmp.Or(o.room, inflight.ReplyBytes))
	case o.limit == nil:
		o.limit = inflight.PostLimit
	}
	body, err := o.limit(view.Limits()).Read(r)
	if err != nil {
		return err
	}
	r.Body = inflight.Replay(body)
	r.Header.Del("Content-Type") // a body is JSON whatever it is labelled: curl -d calls it a form
	return inflight.Expect(r.Context(), 0)
}

// refusal gives err as a problem, and logs those that the owner must hear of.
func (a *api) refusal(o op, err error) error {
	p := problem.Of(err)
	if p.Code == problem.Internal || p.Code == crows.CodeDiskFull {
		a.Logger.Error("a request failed", "route", o.route, "error", err)
	}
	return p
}

type named struct {
	Name string `path:"name"`
}

type inNest struct {
	Nest string `path:"nest" doc:"Its name, or @ and its id."`
}

// toNamed and toNest are requests that carry a body.
type toNamed[B any] struct {
	Name string `path:"name"`
	Body B
}

type toNest[B any] struct {
	Nest string `path:"nest"`
	Body B
}

// atID names a message or a topic of a nest, and toID carries a body for one.
type atID struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
}

type toID[B any] struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	Body B
}

// wait is how long a request may be held until its thread has settled.
type wait struct{ time.Duration }

func (w *wait) UnmarshalText(text []byte) (err error) {
	w.Duration, err = wire.ParseWait(string(text))
	return err
}

func (wait) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type:        huma.TypeString,
		Description: "Hold the reply until the thread has settled, for this long and at most 10m.",
		Examples:    []any{"30s"},
	}
}

// cursor is a seq that may be left out, which is not the same as 0.
type cursor struct {
	seq int64
	set bool
}

func (c *cursor) Receiver() reflect.Value    { return reflect.ValueOf(&c.seq).Elem() }
func (c *cursor) OnParamSet(set bool, _ any) { c.set = set }

func (cursor) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeInteger, Format: "int64", Minimum: new(0.0)}
}

func (c cursor) pointer() *int64 {
	if !c.set {
		return nil
	}
	return &c.seq
}
