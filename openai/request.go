package openai

import (
	"cmp"
	"encoding/base64"
	"encoding/json"

	"crows.example/crows"
	"crows.example/crows/internal/model"
)

type reasoning struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// format asks for structured output. Responses takes its fields flat, and Chat Completions nested.
type format struct {
	Type   string          `json:"type,omitempty"`
	Name   string          `json:"name,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
	Strict bool            `json:"strict,omitempty"`
	Nested *format         `json:"json_schema,omitempty"`
}

func formatOf(call crows.Call) *format {
	schema, strict := model.ReplySchema(call.Schema)
	return &format{Name: "reply", Schema: schema, Strict: strict}
}

// effort is a call's Effort, which models without reasoning refuse, and others for some values.
func effort(call crows.Call, drop func()) model.Extra {
	return model.Extra{Name: "effort " + call.Effort, Signs: []string{"effort", "reasoning", "thinking", "think value"}, Drop: drop}
}

func resultText(result crows.ToolResult) string {
	text := cmp.Or(result.Text, "(no output)")
	if result.Failed {
		return "Error: " + text // neither format has a flag for it
	}
	return text
}

func dataURL(image crows.Part) string {
	return "data:" + image.ImageType + ";base64," + base64.StdEncoding.EncodeToString(image.Image)
}
