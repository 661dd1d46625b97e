// Package brain is the contract between a flock and a model: what it is asked, what it replies and
// how it fails. The root package gives these their public names.
package brain

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// Brain is a model. Think makes one attempt at one reply: the flock does the queueing, retrying
// and counting. It is called concurrently, and must return soon after ctx ends.
//
// An error stalls the turn with its text, unless it is a *Fault that says otherwise. Half a reply
// is an error. Beside an error, the Reply may hold the text and tokens that were seen.
type Brain interface {
	Think(ctx context.Context, call Call) (Reply, error)
}

// BrainFunc makes a Brain of a function.
type BrainFunc func(ctx context.Context, call Call) (Reply, error) //nolint:revive // users know it as crows.BrainFunc, and their compiler shows this name

// Think calls f.
func (f BrainFunc) Think(ctx context.Context, call Call) (Reply, error) { return f(ctx, call) }

// Embedder is a Brain that also turns texts into vectors. Embed makes one attempt, gives a vector
// for each text in order, and fails as Think does. It is called concurrently.
type Embedder interface {
	Embed(ctx context.Context, model string, texts []string) (vectors [][]float32, inputTokens int64, err error)
}

// Call is what a brain is asked.
type Call struct {
	Crow   string // who is thinking
	Model  string
	System string
	// Chat starts and ends with the user, alternates roles, and holds no blank text.
	Chat      []ChatTurn
	MaxTokens int
	// FallbackTokens, if it is less, replaces MaxTokens where the provider has no room for that many.
	FallbackTokens int
	Temperature    *float64 // nil: the provider's own
	// Effort is how hard a model should reason, such as low or high; empty for its own choice. A
	// model that refuses it is asked without it.
	Effort string
	Tools  []Tool
	// Schema, if set, is a JSON Schema for the reply's text, which is sent as the provider's structured
	// output. A server that refuses it is asked without it, so the prompt must also say what is wanted.
	Schema json.RawMessage
	// Stream may be given the reply's text piece by piece, from one goroutine, until Think returns.
	// A flock always sets it.
	Stream func(text string)
	// StreamReasoning is the same for the reply's reasoning. It may be nil.
	StreamReasoning func(text string)
}

// Role is who speaks in a chat.
type Role string

// The roles of a chat. Everyone but the thinking crow speaks as the user, labelled in the text.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// ChatTurn is one side's turn in a chat. An assistant's turn with ToolCalls is followed by a user's
// turn that holds their ToolResults and nothing else.
type ChatTurn struct {
	Role        Role
	Parts       []Part
	ToolCalls   []ToolCall
	ToolResults []ToolResult
	Opaque      json.RawMessage // from the Reply that made the ToolCalls
}

// Text gives the turn's text parts as one text.
func (t ChatTurn) Text() string {
	texts := make([]string, 0, len(t.Parts))
	for _, part := range t.Parts {
		if part.Image == nil {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Part is a text or an image.
type Part struct {
	Text      string
	Image     []byte
	ImageType string // such as image/png
	// Stable marks the end of what the next call is likely to start with: the place for a
	// provider's cache mark.
	Stable bool
}

// Tool is something that a model may ask to have run.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // JSON Schema of its arguments
}

// ToolCall is a model's wish to run a tool.
type ToolCall struct {
	ID        string // the flock makes one up where it is empty
	Name      string
	Arguments string // as the model wrote them; in a Call, always a JSON object
}

// ToolResult is what came of a ToolCall.
type ToolResult struct {
	ID     string
	Text   string
	Failed bool
}

// Reply is a brain's whole answer.
type Reply struct {
	Text      string
	Reasoning string // what the provider sent apart from the text; it is never history
	Truncated bool   // the model hit its length limit
	ToolCalls []ToolCall
	// Opaque is JSON that the provider wants back with these ToolCalls, such as signed reasoning.
	Opaque json.RawMessage

	// Where both are 0, the flock estimates them.
	InputTokens, OutputTokens int64
	CachedTokens              int64 // the part of InputTokens that was read from a cache
	CacheWriteTokens          int64 // and the part that was written to one
}

// FaultKind says what the flock does about a failed call.
type FaultKind int

// The kinds of fault.
const (
	FaultFinal    FaultKind = iota // stall at once
	FaultPassing                   // try again, after a wait
	FaultOverflow                  // try again with half the history
	FaultRefused                   // the model declined: stall at once
	FaultNoImages                  // try again without images
	FaultNoTools                   // try again without tools
)

// Fault is a brain's error, sorted. People read its texts, so they must hold no key.
type Fault struct {
	Kind       FaultKind
	Message    string        // what happened, in the provider's words
	Advice     string        // what to do about it, as a sentence; may be empty
	RetryAfter time.Duration // the wait that the provider asked for
}

func (f *Fault) Error() string { return f.Message }
