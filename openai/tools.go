package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows"
)

type toolCallDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"` // a piece of JSON in a string, or the object itself
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content"`
}

func (d toolCallDelta) arguments() (text string) {
	if json.Unmarshal(d.Function.Arguments, &text) != nil {
		return string(d.Function.Arguments)
	}
	return text
}

// toolCalls joins the pieces of a reply's tool calls, and of what must be sent back with them.
type toolCalls struct {
	calls []*growingCall

	reasoning    *strings.Builder // nil unless it came as reasoning_content
	details      []map[string]any
	extraContent json.RawMessage // that came apart from any call
}

type growingCall struct {
	index        int
	id, name     string
	arguments    []byte
	extraContent json.RawMessage
}

func (t *toolCalls) add(d *delta) {
	if d.ReasoningContent != nil {
		t.reasoning = cmp.Or(t.reasoning, new(strings.Builder))
		t.reasoning.WriteString(*d.ReasoningContent)
	}
	for _, detail := range d.ReasoningDetails {
		t.addDetail(detail)
	}
	if isSet(d.ExtraContent) {
		t.extraContent = d.ExtraContent
	}
	for _, piece := range d.ToolCalls {
		call := t.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		call.arguments = append(call.arguments, piece.arguments()...)
		if isSet(piece.ExtraContent) {
			call.extraContent = piece.ExtraContent
		}
	}
}

// callFor gives the call that a piece belongs to. The index says so at OpenAI; Gemini leaves it
// out or repeats it, and may leave out the id too.
func (t *toolCalls) callFor(piece toolCallDelta) *growingCall {
	for _, call := range slices.Backward(t.calls) {
		if piece.Index != nil && *piece.Index != call.index {
			continue
		}
		if call.isFollowedBy(piece) {
			break
		}
		return call
	}
	call := new(growingCall)
	if piece.Index != nil {
		call.index = *piece.Index
	}
	t.calls = append(t.calls, call)
	return call
}

// isFollowedBy reports whether a piece starts the next call.
func (c *growingCall) isFollowedBy(piece toolCallDelta) bool {
	switch {
	case piece.Function.Name == "" || c.name == "":
		return false
	case piece.ID != "" && c.id != "":
		return piece.ID != c.id
	default:
		return piece.Function.Name != c.name || json.Valid(c.arguments) && strings.TrimSpace(piece.arguments()) != ""
	}
}

// addDetail joins the pieces of one block of reasoning, whose signature covers the whole.
func (t *toolCalls) addDetail(piece map[string]any) {
	kind, _ := piece["type"].(string)
	field := strings.TrimPrefix(kind, "reasoning.")
	if n := len(t.details); n > 0 && (field == "text" || field == "summary") {
		last := t.details[n-1]
		lastIndex, _ := last["index"].(float64)
		if index, _ := piece["index"].(float64); last["type"] == kind && index == lastIndex {
			before, _ := last[field].(string)
			more, _ := piece[field].(string)
			for key, value := range piece {
				if value != nil && value != "" {
					last[key] = value
				}
			}
			last[field] = before + more
			return
		}
	}
	t.details = append(t.details, piece)
}

func (t *toolCalls) finish() ([]crows.ToolCall, json.RawMessage) {
	var calls []crows.ToolCall
	var extras []json.RawMessage
	for _, call := range t.calls {
		if call.name != "" {
			calls = append(calls, crows.ToolCall{ID: call.id, Name: call.name, Arguments: string(call.arguments)})
			extras = append(extras, call.extraContent)
		} else if call.extraContent != nil {
			t.extraContent = call.extraContent
		}
	}
	if len(calls) == 0 {
		return nil, nil
	}
	if extras[0] == nil {
		extras[0] = t.extraContent // Gemini looks for a step's signature on its first call
	}
	kept := opaque{thoughts: thoughts{ReasoningDetails: t.details}}
	if slices.ContainsFunc(extras, isSet) {
		kept.ExtraContent = extras
	}
	if t.reasoning != nil {
		kept.ReasoningContent = new(t.reasoning.String())
	}
	encoded, err := json.Marshal(kept)
	if err != nil || string(encoded) == "{}" {
		return calls, nil
	}
	return calls, encoded
}
