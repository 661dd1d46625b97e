package httpapi

import (
	"context"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/nest/house"
)

func (a *api) topicRoutes() {
	serve(a, op{id: "listTopics", route: "GET /nests/{nest}/topics", summary: "List a nest's topics, the last used first"}, listTopics)
	serve(a, op{id: "createTopic", route: "POST /nests/{nest}/topics", summary: "Begin a topic, or a branch from a message", status: http.StatusCreated}, createTopic)
	serve(a, op{id: "getTopic", route: "GET /nests/{nest}/topics/{id}", summary: "Get a topic"}, getTopic)
	serve(a, op{id: "renameTopic", route: "PATCH /nests/{nest}/topics/{id}", summary: "Rename a topic"}, renameTopic)
	serveEmpty(a, op{id: "deleteTopic", route: "DELETE /nests/{nest}/topics/{id}", summary: "Delete a topic, and erase its messages"}, deleteTopic)
}

type topicList struct {
	Topics []crows.Topic `json:"topics"`
}

type topicPatch struct {
	Title string `json:"title"`
}

func listTopics(ctx context.Context, view *house.View, in *inNest) (topicList, error) {
	topics, err := view.Topics.Topics(ctx, in.Nest)
	return topicList{topics}, err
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
