package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/model"
)

// maxCacheMarks is the API's limit for one request.
const maxCacheMarks = 4

type request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	System    []block   `json:"system,omitempty"`
	Messages  []message `json:"messages"`
	Tools     []tool    `json:"tools,omitempty"`
	Stream    bool      `json:"stream"`
	Output    output    `json:"output_config,omitzero"`
	Thinking  thinking  `json:"thinking,omitzero"`

	thinkingDropped bool // earlier thinking was refused, and is left out
}

type output struct {
	Effort string  `json:"effort,omitempty"`
	Format *format `json:"format,omitempty"`
}

type format struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

type thinking struct {
	Type    string `json:"type"`
	Display string `json:"display,omitempty"`
}

type message struct {
	Role    crows.Role `json:"role"`
	Content []block    `json:"content"`
}

// block is a piece of a message, in a request or a reply. Its type says which fields it has.
type block struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`

	Source *image `json:"source,omitempty"`

	Thinking  *string `json:"thinking,omitempty"` // required even where it is empty
	Signature string  `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string  `json:"tool_use_id,omitempty"`
	Content   []block `json:"content,omitempty"`
	IsError   bool    `json:"is_error,omitempty"`

	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

type image struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
	// Eager has arguments streamed as they are written. Held back, long ones look like a stalled reply.
	Eager bool `json:"eager_input_streaming,omitempty"`
}

// opaque is a crows.Reply's Opaque: its blocks in order. Thinking must be sent back unchanged and
// in its place; the other blocks have only their type, since the chat's turn holds the rest.
type opaque struct {
	Blocks []block `json:"blocks"`
	// ThinkingDropped says that this reply was asked for without the thinking of earlier steps. Its
	// own thinking is valid only with that same prompt, so later calls must leave theirs out too.
	ThinkingDropped bool `json:"afresh,omitempty"`
}

var cacheMark = json.RawMessage(`{"type":"ephemeral"}`)

func newRequest(call crows.Call) model.Request {
	// A limit of 0 would be obeyed.
	r := &request{Model: call.Model, MaxTokens: cmp.Or(call.MaxTokens, crows.DefaultGuardrails().MaxReplyTokens), Stream: true}
	if strings.TrimSpace(call.System) != "" {
		r.System = []block{{Type: "text", Text: call.System, CacheControl: cacheMark}}
	}
	for _, turn := range call.Chat {
		var kept opaque
		if turn.Opaque != nil && json.Unmarshal(turn.Opaque, &kept) != nil { // it may be another brain's
			kept = opaque{}
		}
		if kept.ThinkingDropped {
			r.dropThinking()
		}
		r.Messages = append(r.Messages, message{turn.Role, withThinking(content(turn), kept)})
	}
	for _, t := range call.Tools {
		r.Tools = append(r.Tools, tool{t.Name, t.Description, model.Schema(t), true})
	}
	keepLastMarks(r.Messages, maxCacheMarks-len(r.System))
	newReader := func(x *model.Exchange) model.Reader { return &reading{x: x, thinkingDropped: r.thinkingDropped} }
	return model.Request{Path: "v1/messages", Body: r, Extras: r.addExtras(call), MaxTokens: &r.MaxTokens, NewReader: newReader}
}

// addExtras sets the schema and the effort, and gives all that the request can do without.
func (r *request) addExtras(call crows.Call) (extras []model.Extra) {
	if slices.ContainsFunc(r.Messages, func(m message) bool { return slices.ContainsFunc(m.Content, block.isThinking) }) {
		// Thinking is bound to all that came before it, and refused once any of that has changed.
		extras = append(extras, model.Extra{
			Signs: []string{"bound to a different conversation", "signature", "`redacted_thinking` block"},
			Drop:  func() { r.dropThinking(); r.thinkingDropped = true },
		})
	}
	if len(r.Tools) > 0 {
		extras = append(extras, model.Extra{Name: "eager", Signs: []string{"eager_input_streaming"}, Drop: func() {
			for i := range r.Tools {
				r.Tools[i].Eager = false
			}
		}})
	}
	if len(call.Schema) > 0 {
		schema, _ := model.ReplySchema(call.Schema, model.ValueLimits...)
		r.Output.Format = &format{"json_schema", schema}
		extras = append(extras, model.StructuredOutput(call.Schema, func() { r.Output.Format = nil }))
	}
	if call.Effort == "" {
		return extras
	}
	r.Output.Effort = call.Effort
	if call.Effort == "none" || call.Effort == "minimal" {
		r.Output.Effort = "low" // the least that it knows
	}
	instead := func(name string, next thinking) model.Extra {
		return model.Extra{Name: name, Signs: []string{"thinking"}, Drop: func() { r.Thinking = next }}
	}
	switch {
	case call.Effort == "none":
		// Models differ in the word that turns thinking off, and some always think.
		r.Thinking = thinking{Type: "between_tools"}
		extras = append(extras, instead("between_tools", thinking{Type: "disabled"}), instead("disabled", thinking{}))
	case call.Effort != "minimal" && call.StreamReasoning != nil:
		r.Thinking = thinking{"adaptive", "summarized"}
		extras = append(extras, instead("adaptive", thinking{}))
	}
	return append(extras, model.Extra{Name: "effort " + r.Output.Effort, Signs: []string{"effort", "output_config"}, Drop: func() { r.Output.Effort = "" }})
}

func (r *request) dropThinking() {
	for i, m := range r.Messages {
		r.Messages[i].Content = slices.DeleteFunc(m.Content, block.isThinking)
	}
}

func content(turn crows.ChatTurn) []block {
	var blocks []block
	for i, result := range turn.ToolResults {
		b := block{Type: "tool_result", ToolUseID: result.ID, IsError: result.Failed}
		if strings.TrimSpace(result.Text) != "" {
			b.Content = []block{{Type: "text", Text: result.Text}}
		}
		if i == len(turn.ToolResults)-1 {
			b.CacheControl = cacheMark // the next step starts with all of this one
		}
		blocks = append(blocks, b)
	}
	for _, part := range turn.Parts {
		switch {
		case part.Image != nil:
			blocks = append(blocks, block{Type: "image", Source: &image{"base64", part.ImageType, part.Image}})
		case strings.TrimSpace(part.Text) != "": // a blank block is refused
			blocks = append(blocks, block{Type: "text", Text: part.Text})
		}
		if part.Stable && len(blocks) > 0 {
			blocks[len(blocks)-1].CacheControl = cacheMark
		}
	}
	for _, c := range turn.ToolCalls {
		blocks = append(blocks, block{Type: "tool_use", ID: c.ID, Name: c.Name, Input: json.RawMessage(cmp.Or(c.Arguments, "{}"))})
	}
	return blocks
}

// withThinking puts a reply's thinking back among its other blocks.
func withThinking(blocks []block, kept opaque) []block {
	var ordered []block
	for _, place := range kept.Blocks {
		if place.isThinking() {
			ordered = append(ordered, place)
		} else if i := slices.IndexFunc(blocks, func(b block) bool { return b.Type == place.Type }); i >= 0 {
			ordered = append(ordered, blocks[i])
			blocks = slices.Delete(blocks, i, i+1)
		}
	}
	return append(ordered, blocks...)
}

func (b block) isThinking() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

func keepLastMarks(messages []message, marks int) {
	for _, m := range slices.Backward(messages) {
		for i, b := range slices.Backward(m.Content) {
			if b.CacheControl == nil {
				continue
			}
			if marks--; marks < 0 {
				m.Content[i].CacheControl = nil
			}
		}
	}
}
