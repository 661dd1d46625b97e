package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

// ValueLimits are the keywords that narrow a value, which not every provider can enforce.
var ValueLimits = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems", "pattern", "format"}

// ReplySchema readies the schema of a reply for structured output: every object forbids other keys,
// as providers demand, and the keywords in omit are left out. Properties keep their order, in which
// a model writes them. It also reports whether OpenAI's strict mode takes the result. A schema whose
// meaning this could change is given back as it is.
func ReplySchema(schema json.RawMessage, omit ...string) (_ json.RawMessage, strict bool) {
	root, c := gjson.ParseBytes(schema), closer{omit: omit}
	closed := c.schema(root)
	if c.unsupported {
		return schema, false
	}
	return json.RawMessage(closed), !c.hasOptional && root.Get("type").Str == "object"
}

// closer copies a schema, and notes what it meets on the way.
type closer struct {
	omit                     []string
	unsupported, hasOptional bool
}

func (c *closer) schema(s gjson.Result) string {
	var members []string
	has := map[string]bool{}
	for key, value := range s.ForEach {
		has[key.Str] = true
		if copied := c.keyword(key.Str, value); copied != "" {
			members = append(members, key.Raw+":"+copied)
		}
	}
	isObject := strings.Contains(s.Get("type").Raw, `"object"`)
	refers := has["anyOf"] || has["$ref"]
	shapeless := !has["type"] && !has["enum"] && !has["const"] && !refers
	if shapeless || isObject != has["properties"] || isObject && refers || strings.Contains(s.Get("type").Raw, `"array"`) != has["items"] {
		c.unsupported = true
	}
	if isObject {
		properties, required := s.Get("properties").Map(), s.Get("required").Array()
		c.unsupported = c.unsupported || slices.ContainsFunc(required, func(name gjson.Result) bool { return !properties[name.Str].Exists() })
		c.hasOptional = c.hasOptional || len(required) < len(properties)
		members = append(members, `"additionalProperties":false`)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// keyword gives the copy of a keyword's value, or "" to leave the keyword out.
func (c *closer) keyword(name string, value gjson.Result) string {
	switch {
	case name == "$schema", slices.Contains(c.omit, name), name == "additionalProperties" && value.Type == gjson.False:
		return ""
	case name == "items":
		return c.schema(value)
	case name == "properties", name == "$defs":
		var parts []string
		for key, inner := range value.ForEach {
			parts = append(parts, key.Raw+":"+c.schema(inner))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case name == "anyOf":
		return "[" + strings.Join(words.Each(value.Array(), c.schema), ",") + "]"
	case !slices.Contains([]string{"type", "required", "enum", "const", "$ref", "title", "description"}, name) && !slices.Contains(ValueLimits, name):
		c.unsupported = true
	}
	return value.Raw
}

// StructuredOutput is the extra that asks for a reply of this schema. A refusal is remembered for
// the one schema, since it may be about no other.
func StructuredOutput(schema json.RawMessage, drop func()) Extra {
	return Extra{
		Name: fmt.Sprint("schema ", crc32.ChecksumIEEE(schema)),
		Signs: []string{"response_format", "text.format", "output_config.format", "output_config:", "schema", "structured output",
			"response mime", "json mode", "json_validate_failed", "grammar"},
		Drop: drop,
	}
}

// Schema gives a tool's schema, or one for no arguments, since providers insist on one.
func Schema(tool crows.Tool) json.RawMessage {
	if len(tool.Schema) == 0 || string(tool.Schema) == "null" {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Schema
}

// Arguments reads what came as one tool call's arguments, and gives those of one call or more.
// Servers put {} before or after the real ones, repeat them, encode them twice, and run the calls
// of one tool together. What is not JSON stays as it was written.
func Arguments(text string) []string {
	text = strings.TrimSpace(text)
	var inner string
	if json.Unmarshal([]byte(text), &inner) == nil && (inner == "" || json.Valid([]byte(inner))) { // null too
		text = inner
	}
	var found []string
	var last string
	for values := json.NewDecoder(strings.NewReader(text)); int(values.InputOffset()) < len(text) && len(found) <= MaxToolCalls; {
		var value json.RawMessage
		var compact bytes.Buffer
		if values.Decode(&value) != nil || value[0] != '{' || json.Compact(&compact, value) != nil {
			return []string{text}
		}
		if compact.String() != "{}" && compact.String() != last {
			found, last = append(found, string(value)), compact.String()
		}
	}
	if found == nil {
		return []string{"{}"}
	}
	return found
}

// toolCalls gives the calls that can be run: not the one that a truncated reply ended in, and each
// with an id of its own or none.
func (x *Exchange) toolCalls(reply crows.Reply) (calls []crows.ToolCall) {
	ids := map[string]bool{}
	for i, c := range reply.ToolCalls {
		for _, arguments := range Arguments(c.Arguments) {
			unwritten := i == len(reply.ToolCalls)-1 && strings.TrimSpace(c.Arguments) == ""
			if reply.Truncated && (unwritten || !json.Valid([]byte(arguments))) || len(calls) == MaxToolCalls {
				continue
			}
			if ids[c.ID] {
				c.ID = ""
			}
			ids[c.ID] = true
			calls = append(calls, crows.ToolCall{ID: c.ID, Name: x.shown.redact(c.Name), Arguments: x.shown.redact(arguments)})
		}
	}
	return calls
}
