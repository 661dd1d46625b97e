package modeltest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

func readCall(r *http.Request) (Call, error) {
	var body struct {
		Model    string
		Messages []struct{ Content any }
		Tools    []struct{ Function struct{ Name string } }
	}
	// Only once the body is read to its end does the request's context notice a hang-up.
	data, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(data, &body)
	}
	call := Call{Crow: strings.TrimPrefix(body.Model, Model("")), Header: r.Header}
	for _, message := range body.Messages {
		call.Text += flatten(message.Content)
	}
	for _, tool := range body.Tools {
		call.Tools = append(call.Tools, tool.Function.Name)
	}
	return call, err
}

// flatten gives the text of a message's content, which is a string or a list of parts.
func flatten(content any) (text string) {
	switch content := content.(type) {
	case string:
		return content + "\n"
	case object:
		return flatten(content["text"])
	case []any:
		for _, part := range content {
			text += flatten(part)
		}
	}
	return text
}

func writeStream(w http.ResponseWriter, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choices []object, usage object) {
		data, _ := json.Marshal(object{"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices, "usage": usage})
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	delta := func(delta object, finish any) {
		send([]object{{"index": 0, "delta": delta, "finish_reason": finish}}, nil)
	}

	delta(object{"role": "assistant"}, nil)
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		delta(object{"content": word}, nil)
	}
	finish := "stop"
	if reply.Tool != "" {
		function := object{"name": reply.Tool, "arguments": cmp.Or(reply.Arguments, "{}")}
		delta(object{"tool_calls": []object{{"index": 0, "id": "call_" + rand.Text(), "type": "function", "function": function}}}, nil)
		finish = "tool_calls"
	}
	delta(object{}, cmp.Or(reply.Finish, finish))
	send([]object{}, object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
