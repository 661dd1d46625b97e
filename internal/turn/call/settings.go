package call

import (
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
)

// Settings are all that calls go by. They are swapped whole, so that nothing sees half of a change.
type Settings struct {
	Limits    record.Limits
	Providers []Provider // the first serves the crows that name none
	Prices    map[string]Price
	Tools     map[string][]record.RunnableTool
	Embedding Embedding
	DryRun    bool
}

// Check refuses senseless providers and tools.
func (s *Settings) Check() error {
	for _, p := range s.Providers {
		if _, err := Checked(p, s.Limits); err != nil {
			return err
		}
	}
	for name, tools := range s.Tools {
		if err := checkTools(name, tools); err != nil {
			return err
		}
	}
	return s.checkEmbedding()
}

// Embedding names a model by which documents and history are also searched for their meaning. With no
// Model, words alone serve.
type Embedding struct {
	Provider string // whose Brain is an Embedder; "" is the first
	Model    string
}

func (s *Settings) checkEmbedding() error {
	if s.Embedding.Model == "" {
		return nil
	}
	p, found := s.provider(record.Crow{Provider: s.Embedding.Provider})
	if !found {
		return refusal.New(refusal.Invalid, "the embedding model's provider %q is not configured; add it, or name another", s.Embedding.Provider)
	}
	if _, ok := p.Brain.(brain.Embedder); !ok {
		return refusal.New(refusal.Invalid, "the provider %s makes no embeddings; name another for the embedding model", within(p, s.Limits).Name)
	}
	return nil
}

// Embedder gives the provider of the embedding model, with that as its Model. Without one, the Model is "".
func (s *Settings) Embedder() (p Provider) {
	if s.Embedding.Model == "" || s.DryRun {
		return p
	}
	p, _ = s.provider(record.Crow{Provider: s.Embedding.Provider})
	p.Model = s.Embedding.Model
	return within(p, s.Limits)
}

func checkTools(name string, tools []record.RunnableTool) error {
	if words.Blank(name) || strings.Contains(name, "/") {
		return refusal.New(refusal.Invalid, "%q cannot name some tools, since crows list them as name/tool; give a name without a /", name)
	}
	for i, tool := range tools {
		switch {
		case words.Blank(tool.Name) || tool.Run == nil:
			return refusal.New(refusal.Invalid, "tool %d of %s lacks a Name or a Run; set both", i+1, name)
		case slices.ContainsFunc(tools[:i], func(t record.RunnableTool) bool { return t.Name == tool.Name }):
			return refusal.New(refusal.Invalid, "%s has two tools named %s; rename one", name, tool.Name)
		case tool.Schema != nil && !json.Valid(tool.Schema):
			return refusal.New(refusal.Invalid, "the Schema of %s/%s is not JSON; mend it, or leave it out", name, tool.Name)
		}
	}
	return nil
}
