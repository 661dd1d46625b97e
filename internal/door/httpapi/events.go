package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/sse"
	"crows.example/crows/internal/nest/house"
)

func (a *api) eventRoutes() {
	// OpenAPI 3.1 has no way to tie a schema to an event's name, so words do that.
	data := &huma.Schema{Description: "The data of one event."}
	for _, value := range []any{crows.Message{}, crows.TurnStatus{}, crows.Delta{}} {
		data.AnyOf = append(data.AnyOf, a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(value), true, ""))
	}
	serve(a, op{
		id: "streamEvents", route: "GET /nests/{nest}/events", summary: "Follow a nest as server-sent events",
		response: &huma.Response{
			Description: "The events `message` (a Message; its id is its seq), `changed` (a Message), `turn` (a TurnStatus) and `delta` and `reasoning` (each a Delta).",
			Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: data}},
		},
	}, streamEvents)
}

// streamEvents subscribes before any header is sent, so a client that has the headers misses nothing.
func streamEvents(ctx context.Context, view *house.View, in *struct {
	Nest  string `path:"nest"`
	After cursor `query:"after" doc:"Start with the messages after this seq, not from now."`
	Last  cursor `header:"Last-Event-ID" doc:"As after, which it overrides."`
}) (writer, error) {
	after := crows.FromNow
	switch {
	case in.Last.set: // a browser reconnects with its first URL
		after = in.Last.seq
	case in.After.set:
		after = in.After.seq
	}
	subscription, err := view.Watch.Subscribe(ctx, in.Nest, after)
	return func(ctx huma.Context) {
		defer subscription.Close()
		subscription.WithReasoning()
		r, w := humago.Unwrap(ctx)
		stream := sse.Open(w)
		// Whatever ends the stream, a client that comes back resumes or learns why it cannot.
		for open := r.Method != http.MethodHead; open; {
			open = stream.Comment("alive") == nil && forward(r.Context(), subscription, stream)
		}
	}, err
}

// forward sends events for one pulse, and reports whether the stream goes on.
func forward(ctx context.Context, subscription *crows.Subscription, stream sse.Stream) bool {
	pulse, cancel := context.WithTimeout(ctx, sse.Pulse)
	defer cancel()
	// With a context that has ended, Next gives only what is there already.
	ready, end := context.WithCancel(ctx)
	end()
	for pulse.Err() == nil {
		event, err := subscription.Next(ready)
		if err != nil {
			if stream.Flush() != nil {
				return false
			}
			event, err = subscription.Next(pulse)
		}
		if err != nil {
			return ctx.Err() == nil && pulse.Err() != nil && crows.CodeOf(err) == ""
		}
		if queue(stream, event) != nil {
			return false
		}
	}
	return ctx.Err() == nil
}

func queue(stream sse.Stream, event crows.Event) error {
	switch {
	case event.Message != nil:
		return stream.Queue("message", strconv.FormatInt(event.Message.Seq, 10), event.Message)
	case event.Changed != nil:
		return stream.Queue("changed", "", event.Changed)
	case event.Turn != nil:
		return stream.Queue("turn", "", event.Turn)
	case event.Reasoning != nil:
		return stream.Queue("reasoning", "", event.Reasoning)
	default:
		return stream.Queue("delta", "", event.Delta)
	}
}
