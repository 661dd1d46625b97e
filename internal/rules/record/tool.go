package record

import (
	"context"
	"encoding/json"
	"errors"
)

// RunnableTool is a tool that a flock can offer to a crow's model, and run for it.
type RunnableTool struct {
	Name        string
	Description string          // tells the model when to use it
	Schema      json.RawMessage // JSON Schema of its arguments; nil: it takes none
	AutoApprove bool            // it runs without waiting for the owner
	// Run is called at most once for each of a model's calls, even across a crash. It is called
	// concurrently, and must return soon after ctx ends. The model reads an error's text.
	Run func(ctx context.Context, in ToolInput) (ToolOutput, error)
}

// ErrOutcomeUnknown is in the error of a tool that was sent its call, and did not say what came of it.
var ErrOutcomeUnknown = errors.New("whether the tool ran is unknown")

// ToolInput is one call of a tool.
type ToolInput struct {
	Arguments json.RawMessage // a JSON object, which may not fit the schema
	Nest      string
	Crow      string
	Person    string // who asked
}

// ToolOutput is what a tool gives its crow.
type ToolOutput struct {
	Text string
	// Passages follow the text under numbers, so that the answer can cite them. Each needs a Path and
	// a Text. The last are left out if they do not fit.
	Passages []Passage
	// Files become attachments of the answer, by name.
	Files map[string][]byte

	// The nest's documents, by reference. Only built-in tools give these.
	Listing Listing
	Finds   []Find
	Query   *Query // whose result is its one passage
	Made    []File // by code, so they are attached as they are
	Edit    *Edit  // that the turn is to make
}
