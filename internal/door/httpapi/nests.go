package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/messages"
)

func (a *api) nestRoutes() {
	serveList(a, op{id: "listNests", route: "GET /nests", summary: "List the nests that you may see"}, "nests", listNests)
	serve(a, op{id: "createNest", route: "POST /nests", summary: "Create a nest", status: http.StatusCreated, owner: true}, createNest)
	serve(a, op{id: "getNest", route: "GET /nests/{nest}", summary: "Get a nest"}, getNest)
	serve(a, op{id: "updateNest", route: "PATCH /nests/{nest}", summary: "Change the given fields of a nest (the owner only)"}, updateNest)
	serveEmpty(a, op{id: "deleteNest", route: "DELETE /nests/{nest}", summary: "Delete a nest and its messages (the owner only)"}, deleteNest)
	serveList(a, op{id: "listMarks", route: "GET /marks", summary: "Learn how far you have read each nest, and where you are mentioned"}, "marks", listMarks)
	serveEmpty(a, op{id: "markRead", route: "PUT /nests/{nest}/mark", summary: "Note that you have read a nest up to a seq"}, markRead)
	serveList(a, op{id: "listMembers", route: "GET /nests/{nest}/members", summary: "List Quill and a nest's members"}, "members", listMembers)
}

// nestForm is a new nest.
type nestForm crows.Nest

func (nestForm) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Required = []string{"name"}
	s.Properties["id"].ReadOnly, s.Properties["last_seq"].ReadOnly = true, true
	return s
}

// nestChange ignores id and last_seq, so that what GET gave can be sent back.
type nestChange struct {
	crows.NestPatch

	ID      int64 `json:"id,omitempty" readOnly:"true"`
	LastSeq int64 `json:"last_seq,omitempty" readOnly:"true"`
}

func listNests(ctx context.Context, view *house.View, _ *none) ([]crows.Nest, error) {
	return view.Catalog.Nests(ctx)
}

func createNest(ctx context.Context, view *house.View, in *struct{ Body nestForm }) (crows.Nest, error) {
	return view.Catalog.CreateNest(ctx, crows.Nest(in.Body))
}

func getNest(ctx context.Context, view *house.View, in *inNest) (crows.Nest, error) {
	return view.Catalog.Nest(ctx, in.Nest)
}

func updateNest(ctx context.Context, view *house.View, in *toNest[nestChange]) (crows.Nest, error) {
	return view.Catalog.UpdateNest(ctx, in.Nest, in.Body.NestPatch)
}

func deleteNest(ctx context.Context, view *house.View, in *inNest) error {
	return view.Catalog.DeleteNest(ctx, in.Nest)
}

func listMembers(ctx context.Context, view *house.View, in *inNest) ([]catalog.Member, error) {
	return view.Catalog.Members(ctx, in.Nest)
}

type markForm struct {
	Seq   int64  `json:"seq"`
	Topic string `json:"topic,omitempty" doc:"Without it, the main log."`
}

func listMarks(ctx context.Context, view *house.View, _ *none) ([]messages.Mark, error) {
	return view.Log.Marks(ctx)
}

func markRead(ctx context.Context, view *house.View, in *toNest[markForm]) error {
	return view.Log.MarkRead(ctx, in.Nest, in.Body.Topic, in.Body.Seq)
}

func (a *api) topicRoutes() {
	serveList(a, op{id: "listTopics", route: "GET /nests/{nest}/topics", summary: "List a nest's topics, the last used first"}, "topics", listTopics)
	serve(a, op{id: "createTopic", route: "POST /nests/{nest}/topics", summary: "Begin a topic, or a branch from a message", status: http.StatusCreated}, createTopic)
	serve(a, op{id: "getTopic", route: "GET /nests/{nest}/topics/{id}", summary: "Get a topic"}, getTopic)
	serve(a, op{id: "renameTopic", route: "PATCH /nests/{nest}/topics/{id}", summary: "Rename a topic"}, renameTopic)
	serveEmpty(a, op{id: "deleteTopic", route: "DELETE /nests/{nest}/topics/{id}", summary: "Delete a topic, and erase its messages"}, deleteTopic)
}

type topicPatch struct {
	Title string `json:"title"`
}

func listTopics(ctx context.Context, view *house.View, in *inNest) ([]crows.Topic, error) {
	return view.Topics.Topics(ctx, in.Nest)
}

func createTopic(ctx context.Context, view *house.View, in *toNest[*crows.NewTopic]) (crows.Topic, error) {
	return view.Topics.CreateTopic(ctx, in.Nest, orZero(in.Body))
}

func getTopic(ctx context.Context, view *house.View, in *atID) (crows.Topic, error) {
	return view.Topics.Topic(ctx, in.Nest, in.ID)
}

func renameTopic(ctx context.Context, view *house.View, in *toID[topicPatch]) (crows.Topic, error) {
	return view.Topics.RenameTopic(ctx, in.Nest, in.ID, in.Body.Title)
}

func deleteTopic(ctx context.Context, view *house.View, in *atID) error {
	return view.Topics.DeleteTopic(ctx, in.Nest, in.ID)
}

// orZero gives the value of a body that may be left out.
func orZero[T any](body *T) (value T) {
	if body != nil {
		return *body
	}
	return value
}
