package client

import (
	"context"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Topics lists a nest's topics, the last used first.
func (c *Client) Topics(ctx context.Context, nest string) ([]crows.Topic, error) {
	return list[crows.Topic](ctx, c, route("nests", nest, "topics"), "topics")
}

// TopicsNamed gives the topics that a person may mean by a name: the one with that ID, or else those with that title.
func TopicsNamed(topics []crows.Topic, name string) (found []crows.Topic) {
	for _, topic := range topics {
		if topic.ID == words.Key(name) {
			return []crows.Topic{topic}
		}
		if words.Same(topic.Title, name) {
			found = append(found, topic)
		}
	}
	return found
}

// CreateTopic begins a topic, or a branch.
func (c *Client) CreateTopic(ctx context.Context, nest string, topic crows.NewTopic) (crows.Topic, error) {
	return call[crows.Topic](ctx, c, http.MethodPost, route("nests", nest, "topics"), topic)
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
