package openai_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
	"crows.example/crows/openai"
)

func event(name, fields string, args ...any) string {
	return fmt.Sprintf("event: response.%s\ndata: {\"type\":\"response.%s\"%s}\n\n", name, name, fmt.Sprintf(fields, args...))
}

func itemEvent(stage string, index int, item string) string {
	return event("output_item."+stage, `,"output_index":%d,"item":%s`, index, item)
}

func deltaEvent(kind string, index int, text string) string {
	return event(kind+".delta", `,"output_index":%d,"delta":%s`, index, braintest.Quote(text))
}

func ending(status, reason string) string {
	return event(status, `,"response":{"object":"response","status":%q,"error":null,"incomplete_details":{"reason":%q},"output":[],`+
		`"usage":{"input_tokens":700,"output_tokens":300,"input_tokens_details":{"cached_tokens":200,"cache_write_tokens":100}}}`, status, reason)
}

func messageItem(phase, text string) string {
	return fmt.Sprintf(`{"type":"message","id":"msg","role":"assistant","phase":%q,"content":[{"type":"output_text","text":%s}]}`, phase, braintest.Quote(text))
}

func callItem(c crows.ToolCall) string {
	return fmt.Sprintf(`{"type":"function_call","id":"fc","call_id":%q,"name":%q,"arguments":%s}`, c.ID, c.Name, braintest.Quote(c.Arguments))
}

func responsesFrames(s braintest.Script) []string {
	frames := []string{
		event("created", `,"response":{"object":"response","status":"in_progress","error":null,"output":[],"usage":null}`) +
			itemEvent("added", 0, `{"type":"reasoning","id":"rs","summary":[]}`) + deltaEvent("reasoning_summary_text", 0, s.Reasoning) +
			itemEvent("done", 0, `{"type":"reasoning","id":"rs","summary":[{"type":"summary_text","text":`+braintest.Quote(s.Reasoning)+`}]}`) +
			itemEvent("added", 1, `{"type":"message","id":"msg","content":[]}`),
	}
	for _, piece := range s.Pieces {
		frames = append(frames, deltaEvent("output_text", 1, piece))
	}
	frames = append(frames, itemEvent("done", 1, messageItem("", strings.Join(s.Pieces, ""))))
	for i, call := range s.Calls {
		frames = append(frames, itemEvent("added", 2+i, callItem(crows.ToolCall{ID: call.ID, Name: call.Name})))
		for _, r := range call.Arguments {
			frames = append(frames, deltaEvent("function_call_arguments", 2+i, string(r)))
		}
		frames = append(frames, itemEvent("done", 2+i, callItem(call)))
	}
	switch {
	case s.Truncated:
		return append(frames, ending("incomplete", "max_output_tokens"))
	case s.Refused:
		return append(frames, ending("incomplete", "content_filter"))
	default:
		return append(frames, ending("completed", ""))
	}
}

var responses = braintest.Dialect{
	New: func(origin, key string, idle time.Duration) braintest.Brain {
		return openai.New(openai.Config{BaseURL: origin + "/v1", APIKey: key, IdleTimeout: idle, API: "responses"})
	},
	WithHeaders: dialect.WithHeaders,
	Frames:      responsesFrames,
	Whole: func(text string) string {
		return `{"object":"response","status":"completed","error":null,"output":[` + messageItem("", text) + `]}`
	},
	KeepAlive:      event("in_progress", "") + "event: keepalive\ndata: {\"type\":\"keepalive\"}\n\n",
	Overloaded:     event("failed", `,"response":{"status":"failed","error":{"code":"server_error","message":"Overloaded"}}`),
	BeginsThinking: itemEvent("added", 2, `{"type":"reasoning"}`),
	EffortPath:     "reasoning.effort",
	FormatPath:     "text.format",
	HasStrictMode:  true,
}

func TestResponsesConformance(t *testing.T) { braintest.Run(t, responses) }

func TestResponsesRequest(t *testing.T) {
	call := crows.Call{
		Model: "m", System: "Be brief.", MaxTokens: 5, Temperature: new(0.0),
		Tools: []crows.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object"}`)}},
		Chat: []crows.ChatTurn{
			{Role: crows.User, Parts: []crows.Part{{Text: "Look."}, {Image: []byte("png"), ImageType: "image/png"}}},
			{Role: crows.Assistant, ToolCalls: []crows.ToolCall{{ID: "a", Name: "read", Arguments: `{"n":1}`}}, Opaque: json.RawMessage(`{"blocks":[]}`)},
			{Role: crows.User, ToolResults: []crows.ToolResult{{ID: "a", Text: "denied", Failed: true}}},
		},
	}
	braintest.WantJSON(t, responses.Request(t, call), `{
		"model": "m", "instructions": "Be brief.", "temperature": 0, "max_output_tokens": 16, "stream": true, "store": false,
		"tools": [{"type": "function", "name": "read", "description": "Reads.", "parameters": {"type": "object"}, "strict": false}],
		"input": [
			{"type": "message", "role": "user", "content": [
				{"type": "input_text", "text": "Look."}, {"type": "input_image", "image_url": "data:image/png;base64,cG5n", "detail": "auto"}]},
			{"type": "function_call", "call_id": "a", "name": "read", "arguments": "{\"n\":1}"},
			{"type": "function_call_output", "call_id": "a", "output": "Error: denied"}]}`)
}

func TestSealedReasoningIsSentBackUntilItIsRefused(t *testing.T) {
	const sealed = `{"type":"reasoning","id":"rs1","summary":[],"encrypted_content":"sealed"}`
	stream := itemEvent("added", 0, `{"type":"reasoning","id":"rs1","encrypted_content":"half"}`) + itemEvent("done", 0, sealed) +
		itemEvent("done", 1, messageItem("commentary", "Looking.")) +
		itemEvent("done", 2, `{"type":"reasoning","id":"unsealed","summary":[]}`) +
		itemEvent("done", 3, callItem(crows.ToolCall{ID: "a", Name: "read", Arguments: "{}"})) +
		itemEvent("done", 4, `{"type":"reasoning","id":"led nowhere","encrypted_content":"x"}`) + ending("completed", "")
	brain, requests := responses.Refusing(t, "sealed", "The encrypted content could not be verified.", stream)
	call := braintest.Ask("Well?")
	braintest.Answer(t, brain, braintest.After(call, braintest.Answer(t, brain, call)))

	const user = `[{"type": "message", "role": "user", "content": "Well?"},`
	const rest = `{"type": "message", "role": "assistant", "phase": "commentary", "content": "Looking."},
		{"type": "function_call", "call_id": "a", "name": "read", "arguments": "{}"},
		{"type": "function_call_output", "call_id": "a", "output": "ok"}]`
	sent := requests()
	braintest.WantJSON(t, gjson.Get(sent[1], "input").Raw, user+sealed+","+rest)
	braintest.WantJSON(t, gjson.Get(sent[2], "input").Raw, user+rest)
}

func TestARefusedSummaryLeavesTheEffort(t *testing.T) {
	brain, requests := responses.Refusing(t, "summary", "Your organization must be verified to generate reasoning summaries.", responses.Says("ok"))
	call := braintest.Ask("Well?")
	call.Effort, call.StreamReasoning = "high", func(string) {}
	braintest.Answer(t, brain, call)
	braintest.WantJSON(t, gjson.Get("["+strings.Join(requests(), ",")+"]", "#.reasoning").Raw, `[{"effort":"high","summary":"auto"},{"effort":"high"}]`)
}

func TestResponsesOfOtherShapes(t *testing.T) {
	end, part := event("completed", ""), event("reasoning_summary_part.added", "")
	inTheEnd := event("completed", `,"response":{"output":[%s]}`, messageItem("", "caw"))
	for name, c := range map[string]struct{ stream, text, reasoning string }{
		"only in the last event":   {inTheEnd, "caw", ""},
		"pieces, and no items":     {deltaEvent("output_text", 0, "caw") + inTheEnd, "caw", ""},
		"two messages":             {itemEvent("done", 0, messageItem("commentary", "Hm.")) + deltaEvent("output_text", 1, "caw") + end, "Hm.\n\ncaw", ""},
		"a summary in two parts":   {part + deltaEvent("reasoning_summary_text", 0, "a") + part + deltaEvent("reasoning_summary_text", 0, "b") + end, "", "a\n\nb"},
		"an open model's thoughts": {deltaEvent("reasoning_text", 0, "hm") + itemEvent("done", 1, `{"type":"web_search_call"}`) + end, "", "hm"},
	} {
		got, err := responses.Serve(t, braintest.Sends(c.stream)).Think(t.Context(), braintest.Ask("Well?"))
		if err != nil || got.Text != c.text || got.Reasoning != c.reasoning {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestResponsesThatDoNotStand(t *testing.T) {
	for says, c := range map[string]struct {
		end  string
		kind crows.FaultKind
	}{
		"max_messages": {ending("incomplete", "max_messages"), crows.FaultPassing},
		"(incomplete)": {event("incomplete", ""), crows.FaultPassing},
		"(failed)":     {event("failed", ""), crows.FaultPassing},
		"I will not.":  {deltaEvent("refusal", 1, "I will not.") + ending("completed", ""), crows.FaultRefused},
		"tool":         {deltaEvent("function_call_arguments", 1, "{}") + ending("completed", ""), crows.FaultPassing},
	} {
		_, err := responses.Serve(t, braintest.Sends(deltaEvent("output_text", 0, "the who")+c.end)).Think(t.Context(), braintest.Ask("Well?"))
		braintest.WantFault(t, err, c.kind, says)
	}
}
