package openai

import (
	"cmp"
	"encoding/json"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/model"
	"crows.example/crows/internal/rules/words"
)

// leastOutputTokens is the lowest limit that the API takes.
const leastOutputTokens = 16

type responsesRequest struct {
	Model           string     `json:"model"`
	Instructions    string     `json:"instructions,omitempty"`
	Input           []item     `json:"input"`
	Stream          bool       `json:"stream"`
	Store           bool       `json:"store"` // left out, the provider would keep the conversation
	MaxOutputTokens int        `json:"max_output_tokens,omitempty"`
	Temperature     *float64   `json:"temperature,omitempty"`
	Tools           []flatTool `json:"tools,omitempty"`
	Reasoning       reasoning  `json:"reasoning,omitzero"`
	Text            struct {
		Format *format `json:"format"`
	} `json:"text,omitzero"`
}

// item is a piece of the input. Its type says which fields it has.
type item struct {
	Type string `json:"type"`

	Role    crows.Role `json:"role,omitempty"`
	Content any        `json:"content,omitempty"` // a string, or parts where there is an image
	Phase   string     `json:"phase,omitempty"`

	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`

	ID               string          `json:"id,omitempty"`
	Summary          json.RawMessage `json:"summary,omitempty"`
	EncryptedContent string          `json:"encrypted_content,omitempty"`
}

func (i item) isReasoning() bool { return i.Type == "reasoning" }

type inputPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

type flatTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	Strict      bool            `json:"strict"` // left out, every argument would become required
}

// keptItems is a crows.Reply's Opaque: its items in order. Reasoning must be sent back whole and
// in its place; the others have only their type and phase, since the chat's turn holds the rest.
type keptItems struct {
	Items []item `json:"items"`
}

func responses(call crows.Call) model.Request {
	r := &responsesRequest{Model: call.Model, Instructions: call.System, Stream: true, Temperature: call.Temperature}
	if call.MaxTokens > 0 {
		r.MaxOutputTokens = max(call.MaxTokens, leastOutputTokens)
	}
	for _, turn := range call.Chat {
		r.Input = append(r.Input, withReasoning(items(turn), turn.Opaque)...)
	}
	for _, t := range call.Tools {
		r.Tools = append(r.Tools, flatTool{Type: "function", Name: t.Name, Description: t.Description, Parameters: model.Schema(t)})
	}
	newReader := func(x *model.Exchange) model.Reader { return &responsesReading{x: x} }
	return model.Request{Path: "responses", Body: r, Extras: r.addExtras(call), MaxTokens: &r.MaxOutputTokens, NewReader: newReader}
}

// addExtras sets the schema and the effort, and gives all that the request can do without.
func (r *responsesRequest) addExtras(call crows.Call) (extras []model.Extra) {
	if slices.ContainsFunc(r.Input, item.isReasoning) {
		// Reasoning is sealed for one model and account, and either may have changed since.
		extras = append(extras, model.Extra{
			Signs: []string{"encrypted_content", "encrypted content", "of type 'reasoning'", "item with id"},
			Drop:  func() { r.Input = slices.DeleteFunc(r.Input, item.isReasoning) },
		})
	}
	if len(call.Schema) > 0 {
		r.Text.Format = formatOf(call)
		r.Text.Format.Type = "json_schema"
		extras = append(extras, model.StructuredOutput(call.Schema, func() { r.Text.Format = nil }))
	}
	if call.Effort == "" {
		return extras
	}
	r.Reasoning.Effort = call.Effort
	if call.StreamReasoning != nil && call.Effort != "none" {
		r.Reasoning.Summary = "auto" // only a verified organisation may have one
		extras = append(extras, model.Extra{Name: "summary", Signs: []string{"summar"}, Drop: func() { r.Reasoning.Summary = "" }})
	}
	return append(extras, effort(call, func() { r.Reasoning = reasoning{} }))
}

func items(turn crows.ChatTurn) (items []item) {
	for _, result := range turn.ToolResults {
		items = append(items, item{Type: "function_call_output", CallID: result.ID, Output: resultText(result)})
	}
	if model.HasImage(turn) {
		items = append(items, item{Type: "message", Role: turn.Role, Content: words.Each(turn.Parts, inputPartOf)})
	} else if text := turn.Text(); text != "" {
		items = append(items, item{Type: "message", Role: turn.Role, Content: text})
	}
	for _, c := range turn.ToolCalls {
		items = append(items, item{Type: "function_call", CallID: c.ID, Name: c.Name, Arguments: cmp.Or(c.Arguments, "{}")})
	}
	return items
}

func inputPartOf(p crows.Part) inputPart {
	if p.Image == nil {
		return inputPart{Type: "input_text", Text: p.Text}
	}
	return inputPart{Type: "input_image", ImageURL: dataURL(p), Detail: "auto"}
}

// withReasoning puts a reply's reasoning back among its other items, and its phase on its message.
func withReasoning(items []item, encoded json.RawMessage) []item {
	var kept keptItems
	if encoded == nil || json.Unmarshal(encoded, &kept) != nil { // it may be another brain's
		return items
	}
	var ordered, waiting []item // reasoning waits for what it led to, without which it is refused
	for _, place := range kept.Items {
		if place.isReasoning() {
			waiting = append(waiting, place)
		} else if i := slices.IndexFunc(items, func(it item) bool { return it.Type == place.Type }); i >= 0 {
			items[i].Phase = place.Phase
			ordered, waiting = append(append(ordered, waiting...), items[i]), nil
			items = slices.Delete(items, i, i+1)
		}
	}
	return append(ordered, items...)
}
