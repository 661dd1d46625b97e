// Package anthropic is a crows.Brain for Anthropic's Messages API, with prompt caching.
package anthropic

import (
	"cmp"
	"context"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/model"
)

// Config says where the model is. Nothing in it is taken from the environment or from a profile.
type Config struct {
	// BaseURL has no /v1. The default is Anthropic's own.
	BaseURL string
	// APIKey goes to BaseURL's host alone.
	APIKey string
	// IdleTimeout is how long a reply may make no progress; its first piece may take five times as
	// long. The default is two minutes.
	IdleTimeout time.Duration
}

// Brain calls one server. It is safe for concurrent use.
type Brain struct {
	server model.Server
}

// New gives a brain. It contacts nobody.
func New(config Config) *Brain {
	config.BaseURL = cmp.Or(config.BaseURL, "https://api.anthropic.com")
	return &Brain{model.New(model.Server{BaseURL: config.BaseURL, Key: config.APIKey, MessagesAPI: true, IdleTimeout: config.IdleTimeout})}
}

// WithHeaders gives a brain like b that sends these headers with every request. Their values are
// kept as secret as the key.
func (b *Brain) WithHeaders(headers map[string]string) *Brain {
	return &Brain{b.server.WithHeaders(headers)}
}

// Think streams one reply. It fails with ctx's error or a *crows.Fault, and asks again only to
// leave out what the API refuses and a call can do without, such as its Effort or its Schema. A
// call's Temperature is never sent, since the API refuses one.
func (b *Brain) Think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	return b.server.Think(ctx, call, newRequest(call))
}

// Models gives the names of the models that the key may use, in order.
func (b *Brain) Models(ctx context.Context) ([]string, error) {
	return b.server.Models(ctx, "v1/models?limit=1000")
}
