package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/model"
)

type toolCallDelta struct {
	Index        *int            `json:"index"`
	ID           string          `json:"id"`
	Function     functionDelta   `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content"`
}

type functionDelta struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

// arguments come as a piece of JSON in a string, or as the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(a))
	}
	*a = arguments(data)
	return nil
}

// toolCalls joins the pieces of a reply's tool calls, and of what must be sent back with them.
type toolCalls struct {
	x       *model.Exchange
	offered []crows.Tool
	calls   []*growingCall

	reasoning    *strings.Builder // nil unless it came as reasoning_content
	details      []map[string]any
	extraContent json.RawMessage // that came apart from any call
}

type growingCall struct {
	index        int
	id, name     string
	arguments    []byte
	extraContent json.RawMessage

	// Some servers send all the arguments so far in each piece.
	lastPiece  string
	startsOver bool // every piece so far began with the one before it
}

func (t *toolCalls) add(d *delta) {
	if d.ReasoningContent != nil {
		t.reasoning = cmp.Or(t.reasoning, new(strings.Builder))
		t.reasoning.WriteString(*d.ReasoningContent)
	}
	for _, encoded := range d.ReasoningDetails {
		var detail map[string]any
		if t.x.Keep(len(encoded)) && json.Unmarshal(encoded, &detail) == nil && detail != nil {
			t.addDetail(detail)
		}
	}
	if isSet(d.ExtraContent) && t.x.Keep(len(d.ExtraContent)) {
		t.extraContent = d.ExtraContent
	}
	for _, piece := range d.ToolCalls {
		if !t.x.Keep(len(piece.ID) + len(piece.Function.Name) + len(piece.ExtraContent)) {
			return
		}
		call := t.callFor(piece)
		if call == nil {
			if !t.x.TakeCall() {
				return
			}
			call = &growingCall{index: *cmp.Or(piece.Index, new(0)), startsOver: true}
			t.calls = append(t.calls, call)
		}
		t.grow(call, piece)
	}
}

func (t *toolCalls) grow(call *growingCall, piece toolCallDelta) {
	call.id = cmp.Or(call.id, piece.ID)
	if call.name == "" || t.continuesName(call, piece) {
		call.name += piece.Function.Name
	}
	if more := t.x.Take(string(piece.Function.Arguments)); more != "" {
		call.arguments = append(call.arguments, more...)
		call.startsOver, call.lastPiece = call.startsOver && strings.HasPrefix(more, call.lastPiece), more
	}
	if isSet(piece.ExtraContent) {
		call.extraContent = piece.ExtraContent
	}
}

// callFor gives the call that a piece belongs to, or nil if it starts one. The index says so at
// OpenAI. Others leave it out, repeat it or count pieces with it, and do the same with the id.
func (t *toolCalls) callFor(piece toolCallDelta) *growingCall {
	var inPlace *growingCall
	for _, call := range t.calls {
		placed := piece.Index == nil || *piece.Index == call.index
		named := piece.ID != "" && call.id == piece.ID
		if placed && (named || inPlace == nil || piece.ID == "" || inPlace.id != piece.ID) {
			inPlace = call
		}
	}
	switch {
	case inPlace != nil && !t.startsNextCall(inPlace, piece):
		return inPlace
	case inPlace == nil && piece.Function.Name == "" && len(t.calls) > 0:
		last := t.calls[len(t.calls)-1]
		if piece.ID == last.id && piece.ID != "" || piece.ID == "" && piece.Function.Arguments != "" {
			return last
		}
	}
	return nil
}

// startsNextCall reports whether a piece in a call's place starts the next call. Calls of one tool
// that nothing tells apart grow as one, and model.Arguments parts them.
func (t *toolCalls) startsNextCall(c *growingCall, piece toolCallDelta) bool {
	switch {
	case piece.Function.Name == "" || c.name == "" || t.continuesName(c, piece):
		return false
	case piece.Function.Name != c.name:
		return true
	default:
		written := bytes.TrimSpace(c.arguments)
		halfWritten := len(written) > 0 && (written[len(written)-1] != '}' || !json.Valid([]byte(model.Arguments(string(written))[0])))
		return piece.ID != "" && c.id != "" && piece.ID != c.id && !halfWritten
	}
}

// continuesName reports whether a piece holds the next part of an offered tool's name.
func (t *toolCalls) continuesName(c *growingCall, piece toolCallDelta) bool {
	if piece.Function.Name == "" || len(c.arguments) > 0 || piece.ID != "" && piece.ID != c.id {
		return false
	}
	isWhole := func(tool crows.Tool) bool { return tool.Name == piece.Function.Name }
	goesOn := func(tool crows.Tool) bool { return strings.HasPrefix(tool.Name, c.name+piece.Function.Name) }
	return !slices.ContainsFunc(t.offered, isWhole) && slices.ContainsFunc(t.offered, goesOn)
}

// lost reports whether a call was begun or announced, and none can be made.
func (t *toolCalls) lost(announced bool) bool {
	named := slices.ContainsFunc(t.calls, func(c *growingCall) bool { return c.name != "" })
	begun := slices.ContainsFunc(t.calls, func(c *growingCall) bool { return len(c.arguments) > 0 })
	return !named && len(t.offered) > 0 && (announced || begun)
}

func (t *toolCalls) finish(truncated bool) ([]crows.ToolCall, json.RawMessage) {
	var calls []crows.ToolCall
	var extras []json.RawMessage
	for _, call := range t.calls {
		if call.startsOver && !truncated && !json.Valid(call.arguments) && json.Valid([]byte(call.lastPiece)) {
			call.arguments = []byte(call.lastPiece)
		}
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

// textOf gives the readable part of OpenRouter's reasoning details.
func textOf(details []json.RawMessage) string {
	var text strings.Builder
	for _, detail := range details {
		text.WriteString(cmp.Or(gjson.GetBytes(detail, "text").Str, gjson.GetBytes(detail, "summary").Str))
	}
	return text.String()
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
