package reply

import (
	"testing"

	"crows.example/crows/internal/testkit/want"
)

func TestToolCallsAsSmallModelsWriteThem(t *testing.T) {
	oslo := []ToolCall{{"weather", `{"city":"Oslo"}`}}
	for text, calls := range map[string][]ToolCall{
		`{"name":"weather","arguments":{"city":"Oslo"}}`:                                      oslo,
		"```json\n" + `[{"name":"weather","parameters":{"city":"Oslo"}}]` + "\n```":           oslo,
		`{"function":{"name":"weather","arguments":"{\"city\":\"Oslo\"}"}}`:                   oslo,
		"Let me look.\n<tool_call>\n" + `{"name":"weather","arguments":{"city":"Oslo"}}`:      oslo,
		`<|tool_call|>[{"name":"weather","arguments":{"city":"Oslo"}}]`:                       oslo,
		`[TOOL_CALLS]weather[ARGS]{"city":"Oslo"}`:                                            oslo,
		`<function=weather>{"city":"Oslo"}</function>`:                                        oslo,
		"<tool_call><function=weather><parameter=city>\nOslo\n</parameter></function>":        oslo,
		`{"name":"weather","parameters":{"city":"Oslo"}}` + "\n\nThis will look it up.":       oslo,
		`<tool_call>{"name":"a"}</tool_call><tool_call>{"name":"b"}</tool_call>`:              {{Name: "a"}, {Name: "b"}},
		`<tool_call>{"name":"weather","argu`:                                                  {{}},
		`{"name":"Ada","arguments":["a","b"]}`:                                                nil,
		`{"name":"weather","arguments":{}} is what you would send.`:                           nil,
		"Qwen writes `<tool_call>`, as in:\n```\n<tool_call>{\"name\":\"weather\"}\n```\nSo.": nil,
		"[1] says so": nil,
	} {
		want.Equal(t, text, ToolCalls(text, []string{"weather"}), calls)
	}
}
