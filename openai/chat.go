package openai

import (
	"cmp"
	"encoding/json"

	"crows.example/crows"
	"crows.example/crows/internal/model"
	"crows.example/crows/internal/rules/words"
)

// chatRequest holds only what every server takes: some answer 400 to a field that they do not know.
type chatRequest struct {
	Model               string        `json:"model"`
	Messages            []message     `json:"messages"`
	Stream              bool          `json:"stream"`
	StreamOptions       streamOptions `json:"stream_options,omitzero"`
	MaxTokens           int           `json:"max_tokens,omitempty"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitempty"`
	Temperature         *float64      `json:"temperature,omitempty"`
	Tools               []tool        `json:"tools,omitempty"`
	ReasoningEffort     string        `json:"reasoning_effort,omitempty"`
	Reasoning           reasoning     `json:"reasoning,omitzero"` // OpenRouter
	ResponseFormat      *format       `json:"response_format,omitempty"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type message struct {
	Role       string     `json:"role"`
	Content    any        `json:"content"` // a string, or parts where there is an image
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	thoughts
}

// thoughts is the reasoning that must be sent back beside the tool calls that it led to.
type thoughts struct {
	ReasoningContent *string          `json:"reasoning_content,omitempty"` // DeepSeek
	ReasoningDetails []map[string]any `json:"reasoning_details,omitempty"` // OpenRouter
}

// opaque is a crows.Reply's Opaque.
type opaque struct {
	thoughts
	ExtraContent []json.RawMessage `json:"extra_content,omitempty"` // Gemini's signatures, by tool call
}

type part struct {
	Type     string   `json:"type"`
	Text     string   `json:"text,omitempty"`
	ImageURL imageURL `json:"image_url,omitzero"`
}

type imageURL struct {
	URL string `json:"url"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type toolCall struct {
	ID           string          `json:"id"`
	Type         string          `json:"type"`
	Function     function        `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   string          `json:"arguments,omitempty"`
}

func (b *Brain) chat(call crows.Call) model.Request {
	r := &chatRequest{
		Model:         call.Model,
		Messages:      make([]message, 0, len(call.Chat)+1),
		Stream:        true,
		StreamOptions: streamOptions{IncludeUsage: true},
		Temperature:   call.Temperature,
	}
	limit := &r.MaxTokens
	if b.completionLimit {
		limit = &r.MaxCompletionTokens
	}
	*limit = call.MaxTokens
	if call.System != "" {
		r.Messages = append(r.Messages, message{Role: "system", Content: call.System})
	}
	for _, turn := range call.Chat {
		r.Messages = appendTurn(r.Messages, turn)
	}
	for _, t := range call.Tools {
		r.Tools = append(r.Tools, tool{"function", function{Name: t.Name, Description: t.Description, Parameters: model.Schema(t)}})
	}
	if b.nestedEffort {
		r.Reasoning.Effort = call.Effort
	} else {
		r.ReasoningEffort = call.Effort
	}
	// Mistral has refused to be asked for the usage, which it sends anyway.
	extras := []model.Extra{{Name: "usage", Signs: []string{"stream_options"}, Drop: func() { r.StreamOptions = streamOptions{} }}}
	if len(call.Tools) > 0 {
		extras = append(extras, model.Extra{Name: "turns without reasoning", Signs: []string{"reasoning_content"}, Drop: r.fillReasoning})
	}
	if len(call.Schema) > 0 && (len(call.Tools) == 0 || !b.schemaBlocksTools) {
		r.ResponseFormat = &format{Type: "json_schema", Nested: formatOf(call)}
		extras = append(extras, model.StructuredOutput(call.Schema, func() { r.ResponseFormat = nil }))
	}
	if call.Effort != "" {
		extras = append(extras, effort(call, func() { r.ReasoningEffort, r.Reasoning = "", reasoning{} }))
	}
	newReader := func(x *model.Exchange) model.Reader {
		return &chatReading{x: x, tools: toolCalls{x: x, offered: call.Tools}}
	}
	return model.Request{Path: "chat/completions", Body: r, Extras: extras, MaxTokens: limit, NewReader: newReader}
}

// fillReasoning gives every assistant's turn a reasoning_content. Beside tools, DeepSeek refuses a
// turn without one, and the nest's history keeps none. Other servers refuse the field itself.
func (r *chatRequest) fillReasoning() {
	for i, m := range r.Messages {
		if m.Role == string(crows.Assistant) && (m.ReasoningContent == nil || *m.ReasoningContent == "") {
			r.Messages[i].ReasoningContent = new(" ")
		}
	}
}

func appendTurn(messages []message, turn crows.ChatTurn) []message {
	if len(turn.ToolResults) > 0 {
		for _, result := range turn.ToolResults {
			messages = append(messages, message{Role: "tool", ToolCallID: result.ID, Content: resultText(result)})
		}
		return messages
	}
	m := message{Role: string(turn.Role), Content: content(turn)}
	var kept opaque
	if turn.Opaque != nil && json.Unmarshal(turn.Opaque, &kept) == nil { // it may be another brain's
		m.thoughts = kept.thoughts
	}
	for i, c := range turn.ToolCalls {
		call := toolCall{ID: c.ID, Type: "function", Function: function{Name: c.Name, Arguments: cmp.Or(c.Arguments, "{}")}}
		if i < len(kept.ExtraContent) && isSet(kept.ExtraContent[i]) {
			call.ExtraContent = kept.ExtraContent[i]
		}
		m.ToolCalls = append(m.ToolCalls, call)
	}
	return append(messages, m)
}

// content is a plain string where it can be, since some servers take nothing else.
func content(turn crows.ChatTurn) any {
	if !model.HasImage(turn) {
		return turn.Text()
	}
	return words.Each(turn.Parts, func(p crows.Part) part {
		if p.Image == nil {
			return part{Type: "text", Text: p.Text}
		}
		return part{Type: "image_url", ImageURL: imageURL{dataURL(p)}}
	})
}

func isSet(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }
