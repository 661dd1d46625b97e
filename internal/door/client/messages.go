package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/wait"
)

// MaxPage is the most messages that a server gives at once.
const MaxPage = 1000

const (
	// longPoll stays under the minute after which proxies commonly hang up on a silent request.
	longPoll = 30 * time.Second
	// silence is how long past its time a reply may be before the connection counts as dead.
	silence = 20 * time.Second
)

// Post stores a message without waiting for answers. If the connection is lost it sends the message
// again under the same idempotency key, so it is stored once.
func (c *Client) Post(ctx context.Context, nest string, post crows.Post) (thread crows.Thread, err error) {
	header := http.Header{"Idempotency-Key": {cmp.Or(post.Key, rand.Text())}}
	err = c.insist(ctx, func() error {
		return c.do(ctx, http.MethodPost, route("nests", nest, "messages"), header, post, &thread)
	})
	return thread, err
}

// Plan gives what Post would do, or its refusal, and stores nothing.
func (c *Client) Plan(ctx context.Context, nest string, post crows.Post) (crows.Plan, error) {
	return call[crows.Plan](ctx, c, http.MethodPost, route("nests", nest, "plan"), post)
}

// Aside runs one thread in a hidden nest until it is settled. Ending ctx cancels it.
func (c *Client) Aside(ctx context.Context, aside asides.Aside) (asides.AsideResult, error) {
	return call[asides.AsideResult](ctx, c, http.MethodPost, "/asides", aside)
}

// Thread gives the thread that a message is part of, as it stands.
func (c *Client) Thread(ctx context.Context, nest, id string) (crows.Thread, error) {
	return call[crows.Thread](ctx, c, http.MethodGet, route("nests", nest, "messages", id), nil)
}

// Wait gives a thread once it is settled, outlasting a lost connection or a restart.
func (c *Client) Wait(ctx context.Context, nest, id string) (crows.Thread, error) {
	path := route("nests", nest, "messages", id) + "?wait=" + c.poll.String()
	for {
		var thread crows.Thread
		err := c.insist(ctx, func() error {
			poll, cancel := context.WithTimeout(ctx, c.poll+silence)
			defer cancel()
			err := c.Do(poll, http.MethodGet, path, nil, &thread)
			if err != nil && poll.Err() != nil {
				return c.lost(ctx, errSilent)
			}
			return err
		})
		if err != nil || thread.Settled {
			return thread, err
		}
		// A server that is shutting down answers at once.
		if err := wait.For(ctx, firstPause); err != nil {
			return thread, err
		}
	}
}

// Cancel stops a thread, outlasting a lost connection.
func (c *Client) Cancel(ctx context.Context, nest, id string) (thread crows.Thread, err error) {
	err = c.insist(ctx, func() error {
		return c.Do(ctx, http.MethodPost, route("nests", nest, "messages", id, "cancel"), nil, &thread)
	})
	return thread, err
}

// Retry gives a thread's stalled turns another go.
func (c *Client) Retry(ctx context.Context, nest, id string) (crows.Thread, error) {
	return call[crows.Thread](ctx, c, http.MethodPost, route("nests", nest, "messages", id, "retry"), nil)
}

// Revise has a settled workflow's draft written again, with a note.
func (c *Client) Revise(ctx context.Context, nest, id, note string) (crows.Thread, error) {
	return call[crows.Thread](ctx, c, http.MethodPost, route("nests", nest, "messages", id, "revise"), map[string]string{"note": note})
}

// Pin puts a message in every prompt of its nest, or takes it out.
func (c *Client) Pin(ctx context.Context, nest, id string, pinned bool) error {
	method := http.MethodDelete
	if pinned {
		method = http.MethodPut
	}
	return c.Do(ctx, method, route("nests", nest, "messages", id, "pin"), nil, nil)
}

// Attachment gives the bytes of a message's file n, outlasting a lost connection.
func (c *Client) Attachment(ctx context.Context, nest, id string, n int) ([]byte, error) {
	var data fileBytes
	err := c.insist(ctx, func() error {
		return c.Do(ctx, http.MethodGet, route("nests", nest, "messages", id, "attachments", strconv.Itoa(n)), nil, &data)
	})
	return data, err
}

// Pins lists a nest's pinned messages.
func (c *Client) Pins(ctx context.Context, nest string) ([]crows.Message, error) {
	return list[crows.Message](ctx, c, route("nests", nest, "pins"), "messages")
}

// Erase removes a message's text and attachments for good.
func (c *Client) Erase(ctx context.Context, nest, id string) error {
	return c.Do(ctx, http.MethodDelete, route("nests", nest, "messages", id), nil, nil)
}

// Trace gives the model calls of a thread.
func (c *Client) Trace(ctx context.Context, nest, id string) ([]crows.TracedCall, error) {
	return list[crows.TracedCall](ctx, c, route("nests", nest, "messages", id, "trace"), "calls")
}

// Messages gives one page of a nest's log, oldest first, and whether there is more beyond it.
func (c *Client) Messages(ctx context.Context, nest string, page crows.Page) ([]crows.Message, bool, error) {
	query := url.Values{}
	if page.After != nil {
		query.Set("after", fmt.Sprint(*page.After))
	}
	if page.Before != nil {
		query.Set("before", fmt.Sprint(*page.Before))
	}
	if page.Topic != "" {
		query.Set("topic", page.Topic)
	}
	if page.Limit != 0 {
		query.Set("limit", strconv.Itoa(page.Limit))
	}
	reply, err := call[struct {
		Messages []crows.Message
		More     bool
	}](ctx, c, http.MethodGet, route("nests", nest, "messages")+"?"+query.Encode(), nil)
	return reply.Messages, reply.More, err
}

// Walk gives each message after a seq to visit, in order, and gives the last one's seq.
func (c *Client) Walk(ctx context.Context, nest string, after int64, visit func(crows.Message) error) (int64, error) {
	for {
		messages, more, err := c.Messages(ctx, nest, crows.Page{After: &after, Limit: MaxPage})
		if err != nil {
			return after, err
		}
		for _, message := range messages {
			if err := visit(message); err != nil {
				return after, err
			}
			after = message.Seq
		}
		if !more {
			return after, nil
		}
	}
}

// Search gives the newest messages that hold every word, oldest first. An empty nest means all, and
// a limit of 0 the server's own.
func (c *Client) Search(ctx context.Context, words, nest string, limit int) ([]crows.Message, error) {
	query := url.Values{"q": {words}}
	if nest != "" {
		query.Set("nest", nest)
	}
	if limit != 0 {
		query.Set("limit", strconv.Itoa(limit))
	}
	return list[crows.Message](ctx, c, "/search?"+query.Encode(), "messages")
}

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
