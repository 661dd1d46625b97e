package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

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
