// Package openai is a crows.Brain for any server that speaks OpenAI's Chat Completions or
// Responses: OpenAI itself, Azure, Gemini, OpenRouter, Ollama, llama.cpp, vLLM and many others.
package openai

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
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
	// API is "chat" or "responses". The default is the second at OpenAI's and Azure's own hosts,
	// whose reasoning models take tools nowhere else, and the first elsewhere.
	API string
	// EffortField is "reasoning_effort" or "reasoning": where Chat Completions takes a call's Effort.
	// The default is the second at OpenRouter, and the first elsewhere.
	EffortField string
	// SchemaBlocksTools says that a model on this server cannot call a tool while its reply is bound
	// to a schema, as on Ollama and vLLM. A Chat Completions call with Tools then goes without its Schema.
	SchemaBlocksTools bool
}

// Brain calls one server. It is safe for concurrent use.
type Brain struct {
	server            model.Server
	completionLimit   bool // max_completion_tokens, not max_tokens
	nestedEffort      bool // reasoning.effort, not reasoning_effort
	schemaBlocksTools bool
}

// New gives a brain. It contacts nobody.
func New(config Config) *Brain {
	config.BaseURL = cmp.Or(config.BaseURL, "https://api.openai.com/v1")
	openAIs := isAt(config.BaseURL, "openai.com", "openai.azure.com", "services.ai.azure.com", "cognitiveservices.azure.com")
	// Azure's older addresses, which name a deployment, have no Responses.
	useResponses := config.API == "responses" || config.API == "" && openAIs && !strings.Contains(config.BaseURL, "/deployments/")
	return &Brain{
		server:            model.New(model.Server{BaseURL: config.BaseURL, Key: config.APIKey, ResponsesAPI: useResponses, IdleTimeout: config.IdleTimeout}),
		completionLimit:   config.MaxTokensField == "max_completion_tokens" || config.MaxTokensField == "" && isAt(config.BaseURL, "openai.com", "openai.azure.com"),
		nestedEffort:      config.EffortField == "reasoning" || config.EffortField == "" && isAt(config.BaseURL, "openrouter.ai"),
		schemaBlocksTools: config.SchemaBlocksTools,
	}
}

// isAt reports whether an address is in one of these domains.
func isAt(baseURL string, domains ...string) bool {
	u, err := url.Parse(baseURL)
	return err == nil && slices.ContainsFunc(domains, func(domain string) bool {
		return strings.HasSuffix("."+strings.ToLower(u.Hostname()), "."+domain)
	})
}

// WithHeaders gives a brain like b that sends these headers with every request. Their values are
// kept as secret as the key.
func (b *Brain) WithHeaders(headers map[string]string) *Brain {
	like := *b
	like.server = b.server.WithHeaders(headers)
	return &like
}

// Think streams one reply. It fails with ctx's error or a *crows.Fault, and asks again only to
// leave out what the server refuses and a call can do without, such as its Effort or its Schema.
func (b *Brain) Think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	return b.server.Think(ctx, call, b.request(call))
}

func (b *Brain) request(call crows.Call) model.Request {
	if b.server.ResponsesAPI {
		return responses(call)
	}
	return b.chat(call)
}

// Models gives the names of the server's models, in order.
func (b *Brain) Models(ctx context.Context) ([]string, error) { return b.server.Models(ctx, "models") }

type reasoning struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// format asks for structured output. Responses takes its fields flat, and Chat Completions nested.
type format struct {
	Type   string          `json:"type,omitempty"`
	Name   string          `json:"name,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
	Strict bool            `json:"strict,omitempty"`
	Nested *format         `json:"json_schema,omitempty"`
}

func formatOf(call crows.Call) *format {
	schema, strict := model.ReplySchema(call.Schema)
	return &format{Name: "reply", Schema: schema, Strict: strict}
}

// effort is a call's Effort, which models without reasoning refuse, and others for some values.
func effort(call crows.Call, drop func()) model.Extra {
	return model.Extra{Name: "effort " + call.Effort, Signs: []string{"effort", "reasoning", "thinking", "think value"}, Drop: drop}
}

func resultText(result crows.ToolResult) string {
	text := cmp.Or(result.Text, "(no output)")
	if result.Failed {
		return "Error: " + text // neither format has a flag for it
	}
	return text
}

func dataURL(image crows.Part) string {
	return "data:" + image.ImageType + ";base64," + base64.StdEncoding.EncodeToString(image.Image)
}
