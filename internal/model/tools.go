package model

import (
	"bytes"
	"encoding/json"
	"strings"

	"crows.example/crows"
)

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
		if inner == "" {
			return []string{"{}"}
		}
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
