package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
)

func (a *api) threadRoutes() {
	serve(a, op{id: "postMessage", route: "POST /nests/{nest}/messages", summary: "Post a message, and get its thread", status: http.StatusCreated}, postMessage)
	serve(a, op{id: "planMessage", route: "POST /nests/{nest}/plan", summary: "Learn who would answer a post; nothing is stored"}, planMessage)
	serve(a, op{id: "getThread", route: "GET /nests/{nest}/messages/{id}", summary: "Get the thread that a message is part of", room: inflight.PageBytes}, onThread(thread.View.Thread))
	serve(a, op{id: "cancelThread", route: "POST /nests/{nest}/messages/{id}/cancel", summary: "Stop a thread", room: inflight.PageBytes}, onThread(thread.View.Cancel))
	serve(a, op{id: "retryThread", route: "POST /nests/{nest}/messages/{id}/retry", summary: "Give a thread's stalled turns another try", room: inflight.PageBytes}, onThread(thread.View.Retry))
	serve(a, op{id: "askAgain", route: "POST /nests/{nest}/messages/{id}/again", summary: "Ask for an answer again, also of another model"}, askAgain)
	serve(a, op{id: "keepVersion", route: "POST /nests/{nest}/messages/{id}/keep", summary: "Have later prompts take this version of a message", room: inflight.PageBytes}, onThread(thread.View.Keep))
	serve(a, op{id: "reviseDraft", route: "POST /nests/{nest}/messages/{id}/revise", summary: "Have a settled workflow's draft written again, with a note"}, reviseDraft)
	serve(a, op{id: "getReasoning", route: "GET /nests/{nest}/messages/{id}/reasoning", summary: "Get what a model thought on its way to a message"}, getReasoning)
	serveList(a, op{id: "getTrace", route: "GET /nests/{nest}/messages/{id}/trace", summary: "Get a thread's model calls", room: inflight.PageBytes}, "calls", getTrace)
}

func postMessage(ctx context.Context, view *house.View, in *struct {
	Nest string `path:"nest"`
	Wait wait   `query:"wait"`
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"The same key in the same nest gives the first thread again."`
	Body crows.Post
}) (crows.Thread, error) {
	in.Body.Key, in.Body.Wait = in.Key, in.Wait.Duration
	return view.Posts.Post(ctx, in.Nest, in.Body)
}

// unsentPost is a post that may have no text yet.
type unsentPost crows.Post

func (unsentPost) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Required, s.Properties["kind"] = nil, postedKinds()
	return s
}

func planMessage(ctx context.Context, view *house.View, in *toNest[unsentPost]) (crows.Plan, error) {
	return view.Posts.Plan(ctx, in.Nest, crows.Post(in.Body))
}

type atThread struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	Wait wait   `query:"wait"`
}

type toThread[B any] struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	Wait wait   `query:"wait"`
	Body B
}

// onThread makes a handler that acts on a thread and then waits for it.
func onThread(act func(thread.View, context.Context, string, string) (crows.Thread, error)) handler[atThread, crows.Thread] {
	return func(ctx context.Context, view *house.View, in *atThread) (crows.Thread, error) {
		thread, err := act(view.Threads, ctx, in.Nest, in.ID)
		return in.Wait.settle(ctx, view, in.Nest, thread, err)
	}
}

// settle gives the thread once it has settled, or as it stands when the wait is over.
// It takes the results of the call that changed the thread, and passes an error on.
func (w *wait) settle(ctx context.Context, view *house.View, nest string, thread crows.Thread, err error) (crows.Thread, error) {
	if err != nil || thread.Settled || w.Duration == 0 {
		return thread, err
	}
	inflight.Pause(ctx)
	ctx, cancel := context.WithTimeout(ctx, w.Duration)
	defer cancel()
	return view.Watch.Wait(ctx, nest, thread.Message.ID)
}

func askAgain(ctx context.Context, view *house.View, in *toThread[*record.Choice]) (crows.Thread, error) {
	thread, err := view.Threads.Again(ctx, in.Nest, in.ID, orZero(in.Body))
	return in.Wait.settle(ctx, view, in.Nest, thread, err)
}

type revision struct {
	Note string `json:"note" doc:"What is to change."`
}

func reviseDraft(ctx context.Context, view *house.View, in *toThread[revision]) (crows.Thread, error) {
	thread, err := view.Threads.Revise(ctx, in.Nest, in.ID, in.Body.Note)
	return in.Wait.settle(ctx, view, in.Nest, thread, err)
}

type reasoning struct {
	Text string `json:"text"`
}

func getReasoning(ctx context.Context, view *house.View, in *atID) (reasoning, error) {
	text, err := view.Reports.Reasoning(ctx, in.Nest, in.ID)
	return reasoning{text}, err
}

func getTrace(ctx context.Context, view *house.View, in *atID) ([]crows.TracedCall, error) {
	return view.Reports.Trace(ctx, in.Nest, in.ID)
}
