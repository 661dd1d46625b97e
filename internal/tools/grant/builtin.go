package grant

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"crows.example/crows/internal/rules/record"
)

// Argument is a text that a built-in tool takes.
type Argument struct {
	Name, Description string
	Optional          bool
}

// Simple makes a tool whose arguments are all texts. run gets them in order, and "" for one left out.
func Simple(name, description string, run func(ctx context.Context, values []string) (record.ToolOutput, error), arguments ...Argument) record.RunnableTool {
	properties, required := map[string]any{}, []string{}
	for _, a := range arguments {
		properties[a.Name] = map[string]string{"type": "string", "description": a.Description}
		if !a.Optional {
			required = append(required, a.Name)
		}
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required}) // text always encodes
	return record.RunnableTool{Name: name, Description: description, Schema: schema, Run: func(ctx context.Context, in record.ToolInput) (record.ToolOutput, error) {
		var given map[string]json.RawMessage
		if err := json.Unmarshal(in.Arguments, &given); err != nil {
			return record.ToolOutput{}, err
		}
		values := make([]string, len(arguments))
		for i, a := range arguments {
			raw, ok := given[a.Name]
			if !ok && !a.Optional {
				return record.ToolOutput{}, fmt.Errorf("the argument %q is missing; give %s", a.Name, strings.ToLower(a.Description[:1])+a.Description[1:])
			}
			if json.Unmarshal(raw, &values[i]) != nil { // models pass a page's number, or a JSON file's content, as it is
				values[i] = string(raw)
			}
		}
		return run(ctx, values)
	}}
}
