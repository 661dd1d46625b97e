// Package openai is a crows.Brain for any server that speaks OpenAI's Chat Completions: OpenAI
// itself, Gemini, OpenRouter, DeepSeek, Ollama, llama.cpp, LM Studio, vLLM and others.
package openai

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/model"
)

// Config says where the model is. Nothing in it is taken from the environment.
type Config struct {
	// BaseURL usually ends in /v1. The default is OpenAI's own.
	BaseURL string
	// APIKey goes to BaseURL's host alone. Local servers need none.
	APIKey string
	// MaxTokensField is "max_tokens" or "max_completion_tokens": the name that the server knows a
	// reply's limit by. The default is the second for OpenAI and Azure, and the first elsewhere.
	MaxTokensField string
	// IdleTimeout is how long a reply may make no progress; its first piece may take five times as
	// long. The default is two minutes.
	IdleTimeout time.Duration
}

// Brain calls one server. It is safe for concurrent use.
type Brain struct {
	server          model.Server
	completionLimit bool // max_completion_tokens, not max_tokens
}

// New gives a brain. It contacts nobody.
func New(config Config) *Brain {
	config.BaseURL = cmp.Or(config.BaseURL, "https://api.openai.com/v1")
	return &Brain{
		server:          model.Server{BaseURL: config.BaseURL, Key: config.APIKey, IdleTimeout: config.IdleTimeout},
		completionLimit: config.MaxTokensField == "max_completion_tokens" || config.MaxTokensField == "" && runsOpenAIModels(config.BaseURL),
	}
}

func runsOpenAIModels(baseURL string) bool {
	u, err := url.Parse(baseURL)
	return err == nil && (strings.HasSuffix(u.Hostname(), ".openai.com") || strings.HasSuffix(u.Hostname(), ".openai.azure.com"))
}

// Think streams one reply. It fails with ctx's error or a *crows.Fault, and never tries again.
func (b *Brain) Think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	return b.server.Think(ctx, call, "chat/completions", b.request(call), newReading)
}

// Models gives the names of the server's models, in order.
func (b *Brain) Models(ctx context.Context) ([]string, error) { return b.server.Models(ctx, "models") }
