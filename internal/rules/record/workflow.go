package record

import (
	"iter"
	"reflect"
	"strings"

	"crows.example/crows/internal/rules/fields"
)

// Step is one step of a workflow.
type Step struct {
	ID   string `json:"id,omitempty"`   // unique in its workflow
	Crow string `json:"crow,omitempty"` // empty: the member whose strengths suit the task best
	Task string `json:"task,omitempty"`

	After []string `json:"after,omitempty"` // the steps that it waits for, and sees the last drafts of
	Each  string   `json:"each,omitempty"`  // a step's ID or STEP.FIELD, for each item of that list; or attachments, documents, sections or rows
	// When maps each STEP.FIELD to the value that it must have, or to a list of such. Otherwise the step is unneeded.
	When   map[string]any `json:"when,omitempty"`
	Fields fields.Fields  `json:"fields,omitzero"` // what its answer's data must hold

	Reviewer  string `json:"reviewer,omitempty"`  // a member, or "any"
	Revisions *int   `json:"revisions,omitempty"` // how often a reviewer may send it back; nil: twice
	Confirm   bool   `json:"confirm,omitempty"`   // a person has the last word
	File      string `json:"file,omitempty"`      // each draft is also an attachment of this name
	Join      bool   `json:"join,omitempty"`      // code joins its items' drafts into that one file
}

// Keys yields each key that a step can have, with a pointer to its value. Whatever reads or writes
// steps goes by it, so that a new field needs no word there.
func (s *Step) Keys() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for field, value := range reflect.ValueOf(s).Elem().Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); !yield(key, value.Addr().Interface()) {
				return
			}
		}
	}
}

// Workflow is a saved workflow.
type Workflow struct {
	Name        string             `json:"name"`
	Description string             `json:"description,omitempty"`
	Inputs      map[string]*string `json:"inputs,omitempty"` // each {name} of its tasks and files, with its default; nil: required
	Steps       []Step             `json:"steps"`
	BuiltIn     bool               `json:"built_in,omitempty"` // it came with Crows, and is unchanged; set on reading
}

// Judgement is what a reviewer or a person says of a draft.
type Judgement string

// Outcome is how a step has ended.
type Outcome string
