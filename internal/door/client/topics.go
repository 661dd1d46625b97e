package client

import (
	"context"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

// Topics lists a nest's topics, the last used first.
func (c *Client) Topics(ctx context.Context, nest string) ([]crows.Topic, error) {
	return list[crows.Topic](ctx, c, route("nests", nest, "topics"), "topics")
}

// CreateTopic begins a topic, or a branch.
func (c *Client) CreateTopic(ctx context.Context, nest string, topic crows.NewTopic) (crows.Topic, error) {
	return call[crows.Topic](ctx, c, http.MethodPost, route("nests", nest, "topics"), topic)
}

// RenameTopic gives a topic a title.
func (c *Client) RenameTopic(ctx context.Context, nest, id, title string) (crows.Topic, error) {
	return call[crows.Topic](ctx, c, http.MethodPatch, route("nests", nest, "topics", id), map[string]string{"title": title})
}

// DeleteTopic erases a topic with all of its messages.
func (c *Client) DeleteTopic(ctx context.Context, nest, id string) error {
	return c.Do(ctx, http.MethodDelete, route("nests", nest, "topics", id), nil, nil)
}

// Again asks for an answer anew, without waiting for it.
func (c *Client) Again(ctx context.Context, nest, id string, choice record.Choice) (crows.Thread, error) {
	return call[crows.Thread](ctx, c, http.MethodPost, route("nests", nest, "messages", id, "again"), choice)
}

// Reasoning gives what a model thought on its way to a message.
func (c *Client) Reasoning(ctx context.Context, nest, id string) (string, error) {
	reply, err := call[struct{ Text string }](ctx, c, http.MethodGet, route("nests", nest, "messages", id, "reasoning"), nil)
	return reply.Text, err
}

// RenameCrow gives a crow a new name.
func (c *Client) RenameCrow(ctx context.Context, name, newName string) (crows.Crow, error) {
	return call[crows.Crow](ctx, c, http.MethodPost, route("crows", name, "rename"), map[string]string{"name": newName})
}
