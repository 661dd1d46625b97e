package openaiapi

import (
	"encoding/json"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/words"
)

// responseFormat is the shape in which a client wants its answer.
type responseFormat struct {
	Type       string `json:"type"`
	JSONSchema struct {
		Schema json.RawMessage `json:"schema"`
	} `json:"json_schema"`
}

// ask has an aside give its answer in the format. Where that cannot be checked as fields, as with a schema
// that refers to itself or in a conspiracy, its crows are still told it.
func (f responseFormat) ask(aside *asides.Aside) error {
	switch f.Type {
	case "", "text":
		return nil
	case "json_object", "json_schema":
	default:
		return invalid("response_format has the type %.40q; use text, json_object or json_schema", f.Type)
	}
	if aside.Post.Workflow != "" { // its steps say what they answer with
		return nil
	}
	direct := aside.Post.Mode != crows.Conspiracy
	wanted, err := fields.FromSchema(f.JSONSchema.Schema)
	if err != nil || !direct {
		told := "Answer with one JSON object and nothing else."
		if f.JSONSchema.Schema != nil {
			told += " It fits the JSON Schema " + string(f.JSONSchema.Schema)
		}
		wanted, aside.Instructions = crows.Fields{}, words.Paragraphs(aside.Instructions, told)
	}
	if direct {
		aside.Post.Fields = wanted
	}
	return nil
}
