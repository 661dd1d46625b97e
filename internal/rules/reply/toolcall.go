package reply

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/markdown"
)

// ToolCall is a call that a model wrote into its text, as small ones do where their server does not
// read their template's form. Its Name is empty if it could not be read.
type ToolCall struct{ Name, Arguments string }

var (
	callMark = regexp.MustCompile(`(?i)<\|?(?:tool_calls?|function_calls?|python_tag)\|?>|\[TOOL_(?:CALLS|REQUEST)\]|<function=|<｜tool▁calls▁begin｜>`)
	// Llama and Qwen name the function in a tag, and Mistral before the arguments.
	namedCall = regexp.MustCompile(`(?s)<function=([\w.-]+)>(.*?)(?:</function>|$)|\[TOOL_CALLS\]([\w.-]+)(?:\[ARGS\])?(\{[^\n]*\})`)
	parameter = regexp.MustCompile(`(?s)<parameter=([\w.-]+)>\s*(.*?)\s*</parameter>`)
)

// ToolCalls gives the calls that a reply holds in place of an answer. A call is marked as a chat template
// marks it, outside code; or the reply starts with lines of JSON that name only tools that were offered.
func ToolCalls(body string, offered []string) []ToolCall {
	whole := strings.TrimSpace(body)
	if m := fenced.FindStringSubmatch(whole); m != nil && !strings.Contains(m[1], "```") {
		whole = strings.TrimSpace(m[1])
	}
	if !callMark.MatchString(markdown.HideCode(whole)) {
		calls, rest := jsonCalls(whole)
		inSentence := rest != "" && !strings.HasSuffix(strings.TrimSuffix(whole, rest), "\n")
		if inSentence || slices.ContainsFunc(calls, func(c ToolCall) bool { return !slices.Contains(offered, c.Name) }) {
			return nil
		}
		return calls
	}
	var calls []ToolCall
	for _, m := range namedCall.FindAllStringSubmatch(whole, -1) {
		calls = append(calls, ToolCall{m[1] + m[3], taggedArguments(m[2] + m[4])})
	}
	if calls != nil {
		return calls
	}
	for _, marked := range callMark.Split(whole, -1)[1:] {
		more, _ := jsonCalls(strings.TrimSpace(marked))
		calls = append(calls, more...)
	}
	if calls == nil {
		return []ToolCall{{}}
	}
	return calls
}

// jsonCalls reads the calls that a text starts with, as objects or lists of them, and gives the rest.
func jsonCalls(text string) (calls []ToolCall, rest string) {
	type written struct {
		Name, Tool                   string
		Arguments, Parameters, Input json.RawMessage
		Function                     *struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	for strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		var list []written
		var into any = &list
		if text[0] == '{' {
			list = make([]written, 1)
			into = &list[0]
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(into) != nil {
			break
		}
		for _, w := range list {
			if w.Function != nil {
				w.Name, w.Arguments = w.Function.Name, w.Function.Arguments
			}
			arguments := cmp.Or(string(w.Arguments), string(w.Parameters), string(w.Input))
			_ = json.Unmarshal([]byte(arguments), &arguments) // an object stays as it is, and a string gives the one in it
			calls = append(calls, ToolCall{cmp.Or(w.Name, w.Tool), arguments})
		}
		text = strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n,;")
	}
	return calls, text
}

// taggedArguments gives an object's JSON, also where each parameter has a tag.
func taggedArguments(text string) string {
	tagged := parameter.FindAllStringSubmatch(text, -1)
	if tagged == nil {
		return strings.TrimSpace(text)
	}
	object := map[string]any{}
	for _, m := range tagged {
		object[m[1]] = m[2]
		if json.Valid([]byte(m[2])) {
			object[m[1]] = json.RawMessage(m[2])
		}
	}
	encoded, _ := json.Marshal(object) // text and valid JSON always encode
	return string(encoded)
}
