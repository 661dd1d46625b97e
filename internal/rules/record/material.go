package record

import (
	"fmt"
	"iter"
)

// Coverage says how much of a nest's documents an answer's crow was given, tools' results included.
type Coverage struct {
	Documents int `json:"documents"` // that the nest had
	Excerpted int `json:"excerpted"` // of which it saw a part
	Whole     int `json:"whole"`     // of which it saw everything
}

// String says it for a person.
func (c Coverage) String() string {
	return fmt.Sprintf("Documents: %d read whole, %d in part, %d not read.", c.Whole, c.Excerpted, max(c.Documents-c.Whole-c.Excerpted, 0))
}

// Listing stands for a list of a nest's documents. It holds no path, so that a deleted document's
// leaves with it.
type Listing struct {
	Count  int    `json:"count"`
	Newest int64  `json:"newest"`           // the highest version among them
	Match  string `json:"match,omitempty"`  // what their paths fit
	Tokens int    `json:"tokens,omitempty"` // that the list may take
}

// Named says what a prompt had of the documents that its request names.
type Named struct {
	Passages      int     `json:"passages,omitempty"`       // so many of the prompt's, from the first, make up whole documents
	Unfit         int     `json:"unfit,omitempty"`          // how many documents did not fit whole
	Outlined      []int64 `json:"outlined,omitempty"`       // the versions of the first of those
	OutlineTokens int     `json:"outline_tokens,omitempty"` // that each of their outlines may take
}

// Uses yields the tool calls of some steps.
func Uses(steps []ToolStep) iter.Seq[ToolUse] {
	return func(yield func(ToolUse) bool) {
		for _, step := range steps {
			for _, use := range step.Uses {
				if !yield(use) {
					return
				}
			}
		}
	}
}

// Find is a document that holds some words. Like a Source, it has nothing of the document.
type Find struct {
	Times    int           `json:"times"`
	First    []PassageName `json:"first"`              // of the passages that hold them
	Passages int           `json:"passages,omitempty"` // how many do; 0 where there was no room to give places
}
