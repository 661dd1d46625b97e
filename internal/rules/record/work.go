package record

import (
	"encoding/json"
	"slices"
)

// Work is what a turn resumes from after a crash. It is empty for a plain turn.
type Work struct {
	Failures      int        `json:"failures,omitempty"`        // failed calls since the last good one
	Overflows     int        `json:"overflows,omitempty"`       // each halves the history
	NoImages      bool       `json:"blind,omitempty"`           // the model turned down images
	NoTools       bool       `json:"no_tools,omitempty"`        // the model turned down tools
	NoHeader      bool       `json:"mute,omitempty"`            // a reply was empty, so it is not asked for a header
	OnlyReasoned  bool       `json:"brooded,omitempty"`         // a reply was all reasoning, up to its limit
	PlanFault     string     `json:"unsound,omitempty"`         // why a plan went back to Quill
	AskedForQuery bool       `json:"asked_for_query,omitempty"` // which happens once
	Steps         []ToolStep `json:"steps,omitempty"`
	// Layout is of the call that made the newest step. Later calls only append to it while they can.
	Layout   *Layout   `json:"layout,omitempty"`
	Rankings []Ranking `json:"rankings,omitempty"`

	// In a workflow, each turn of a step or an item hands these on to the next.
	Item  Item   `json:"item,omitzero"`
	Folds []Fold `json:"folds,omitempty"`

	Choice Choice `json:"choice,omitzero"` // for an answer that is asked for again
	// What the turn's message will say of its calls.
	Model    string `json:"model,omitempty"`
	Reasoned bool   `json:"reasoned,omitempty"`
	Files    []File `json:"files,omitempty"` // that its tools have saved
}

// AddStep notes a good reply that the model is asked again after, with the layout of the call that it answers.
func (w *Work) AddStep(step ToolStep, layout Layout) {
	w.Steps, w.Layout, w.Failures = append(w.Steps, step), &layout, 0
}

// Choice is a model to ask in place of a crow's own.
type Choice struct {
	Provider string `json:"provider,omitempty"` // empty: the crow's
	Model    string `json:"model,omitempty"`    // empty: the chosen provider's, or else the crow's
}

// For gives a crow that thinks with the chosen model.
func (c Choice) For(crow Crow) Crow {
	if c.Provider != "" {
		crow.Provider, crow.Model = c.Provider, ""
	}
	if c.Model != "" {
		crow.Model = c.Model
	}
	return crow
}

// ToolStep is a reply that the model is asked again after: one that called tools, or one that went
// back with its flaws.
type ToolStep struct {
	Text   string          `json:"text,omitempty"`
	Opaque json.RawMessage `json:"opaque,omitempty"`
	Uses   []ToolUse       `json:"uses"`
	Flaws  []Flaw          `json:"flaws,omitempty"`
	// Prompted says that its one call is a query which the crow was asked for.
	Prompted bool `json:"prompted,omitempty"`
}

// UseState is where a tool call stands.
type UseState string

// The states of a tool call.
const (
	Asking  UseState = "asking"
	Allowed UseState = "allowed"
	Running UseState = "running" // stored before the tool runs, so that it never runs twice
	Done    UseState = "done"
)

// ToolUse is one tool call and its outcome.
type ToolUse struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"` // as offered to the model
	Tool      string   `json:"tool"` // server/tool
	Arguments string   `json:"arguments"`
	State     UseState `json:"state"`
	Result    string   `json:"result,omitempty"`
	Failed    bool     `json:"failed,omitempty"`
	Decided   bool     `json:"decided,omitempty"` // by the owner
	Denied    bool     `json:"denied,omitempty"`
	Unknown   bool     `json:"unknown,omitempty"` // it was cut off while it ran

	// The passages and documents that follow the result. Only those from outside the nest are kept with their text.
	Sources      Sources   `json:"sources,omitempty"`
	Outside      []Passage `json:"outside,omitempty"`
	Listing      Listing   `json:"listing,omitzero"`
	Finds        []Find    `json:"finds,omitempty"`
	Query        *Query    `json:"query,omitempty"`         // whose result is its source
	SourceTokens int       `json:"source_tokens,omitempty"` // what they weigh in a prompt
}

// Ranking is one crow's order of the others' answers, best first. Order is empty if the crow's reply could not be
// read.
type Ranking struct {
	Crow  string   `json:"crow"`
	Order []string `json:"order,omitempty"`
}

// AwaitsApproval reports whether a tool call of the newest step waits for the owner.
func (w Work) AwaitsApproval() bool {
	return slices.ContainsFunc(w.LastUses(), func(u ToolUse) bool { return u.State == Asking })
}

// LastUses gives the tool calls of the newest step. Those of earlier steps are all done.
func (w Work) LastUses() []ToolUse {
	if len(w.Steps) == 0 {
		return nil
	}
	return w.Steps[len(w.Steps)-1].Uses
}

// MayHaveRun reports whether nobody knows what came of a call. Ask it only of a call that no worker is running.
func (u ToolUse) MayHaveRun() bool { return u.Unknown || u.State == Running }
