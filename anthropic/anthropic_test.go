package anthropic_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"crows.example/crows"
	"crows.example/crows/anthropic"
	"crows.example/crows/internal/model/braintest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func event(name, fields string, args ...any) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(fields, args...))
}

func start(index int, block string) string {
	return event("content_block_start", `,"index":%d,"content_block":%s`, index, block)
}

func delta(index int, kind, field, text string) string {
	return event("content_block_delta", `,"index":%d,"delta":{"type":%q,%q:%s}`, index, kind, field, braintest.Quote(text))
}

var opening = event("message_start", `,"message":{"content":[],"usage":{"input_tokens":400,"cache_creation_input_tokens":100,"cache_read_input_tokens":200,"output_tokens":1}}`)

func closing(reason string) string {
	return event("message_delta", `,"delta":{"stop_reason":%q,"stop_details":null},"usage":{"input_tokens":null,"output_tokens":300}`, reason) + event("message_stop", "")
}

func frames(s braintest.Script) []string {
	frames, reason := []string{
		opening + start(0, `{"type":"thinking","thinking":""}`) + delta(0, "thinking_delta", "thinking", s.Reasoning) +
			event("content_block_stop", `,"index":0`) + start(1, `{"type":"text","text":""}`),
	}, "end_turn"
	for _, piece := range s.Pieces {
		frames = append(frames, delta(1, "text_delta", "text", piece))
	}
	for i, call := range s.Calls {
		frames = append(frames, start(2+i, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, call.ID, call.Name)))
		for _, r := range call.Arguments {
			frames = append(frames, delta(2+i, "input_json_delta", "partial_json", string(r)))
		}
		reason = "tool_use"
	}
	if s.Truncated {
		reason = "max_tokens"
	} else if s.Refused {
		reason = "refusal"
	}
	return append(frames, closing(reason))
}

var dialect = braintest.Dialect{
	New: func(origin, key string, idle time.Duration) braintest.Brain {
		return anthropic.New(anthropic.Config{BaseURL: origin, APIKey: key, IdleTimeout: idle})
	},
	WithHeaders: func(b braintest.Brain, headers map[string]string) braintest.Brain {
		return b.(*anthropic.Brain).WithHeaders(headers)
	},
	BeginsThinking: start(2, `{"type":"thinking","thinking":""}`),
	EffortPath:     "output_config.effort",
	FormatPath:     "output_config.format",
	Frames:         frames,
	Whole: func(text string) string {
		return `{"type":"message","content":[{"type":"text","text":` + braintest.Quote(text) + `}],"stop_reason":"end_turn"}`
	},
	KeepAlive:  event("ping", ""),
	Overloaded: event("error", `,"error":{"type":"overloaded_error","message":"Overloaded"}`),
}

func TestConformance(t *testing.T) { braintest.Run(t, dialect) }

func BenchmarkThink(b *testing.B) { braintest.Benchmark(b, dialect) }

func TestRequest(t *testing.T) {
	call := crows.Call{
		Model: "m", System: "Be brief.", Temperature: new(0.5),
		Tools: []crows.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object"}`)}},
		Chat: []crows.ChatTurn{
			{Role: crows.User, Parts: []crows.Part{{Text: "Earlier.", Stable: true}, {Text: " \n"}, {Image: []byte("png"), ImageType: "image/png"}}},
			{Role: crows.Assistant, ToolCalls: []crows.ToolCall{{ID: "a", Name: "read", Arguments: `{"n":1}`}, {ID: "b", Name: "read", Arguments: "{}"}}, Opaque: json.RawMessage(`{"reasoning_content":"hm"}`)},
			{Role: crows.User, ToolResults: []crows.ToolResult{{ID: "a", Text: "denied", Failed: true}, {ID: "b"}}},
		},
	}
	braintest.WantJSON(t, dialect.Request(t, call), `{
		"model": "m", "max_tokens": 4096, "stream": true,
		"system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
		"tools": [{"name": "read", "description": "Reads.", "input_schema": {"type": "object"}, "eager_input_streaming": true}],
		"messages": [
			{"role": "user", "content": [
				{"type": "text", "text": "Earlier.", "cache_control": {"type": "ephemeral"}},
				{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}}]},
			{"role": "assistant", "content": [
				{"type": "tool_use", "id": "a", "name": "read", "input": {"n": 1}},
				{"type": "tool_use", "id": "b", "name": "read", "input": {}}]},
			{"role": "user", "content": [
				{"type": "tool_result", "tool_use_id": "a", "is_error": true, "content": [{"type": "text", "text": "denied"}]},
				{"type": "tool_result", "tool_use_id": "b", "cache_control": {"type": "ephemeral"}}]}]}`)
}

func TestOnlyTheLastCacheMarksAreKept(t *testing.T) {
	call := braintest.Ask("0")
	for _, text := range []string{"1", "2", "3", "4", "5"} {
		call.Chat[0].Parts = append(call.Chat[0].Parts, crows.Part{Text: text, Stable: true})
	}
	body := dialect.Request(t, call)
	braintest.WantJSON(t, gjson.Get(body, `messages.0.content.#(cache_control.type=="ephemeral")#.text`).Raw, `["3","4","5"]`)
	if marks := strings.Count(body, "cache_control"); marks != 4 {
		t.Errorf("sent %d marks", marks)
	}
}

func TestThinkingIsSentBackInItsPlace(t *testing.T) {
	stream := opening +
		start(0, `{"type":"thinking","thinking":""}`) + delta(0, "thinking_delta", "thinking", "let ") + delta(0, "thinking_delta", "thinking", "me") + delta(0, "signature_delta", "signature", "one") +
		start(1, `{"type":"text","text":""}`) + delta(1, "text_delta", "text", "Looking.") +
		start(2, `{"type":"redacted_thinking","data":"x"}`) +
		start(3, `{"type":"news","content":{"of":"a new shape"}}`) +
		start(4, `{"type":"thinking","thinking":""}`) + delta(4, "signature_delta", "signature", "two") +
		start(5, `{"type":"tool_use","id":"a","name":"read","input":{}}`) + closing("tool_use")
	call := braintest.Ask("Well?")
	reply := braintest.Answer(t, dialect.Serve(t, braintest.Sends(stream)), call)
	call = braintest.After(call, reply)
	braintest.WantJSON(t, gjson.Get(dialect.Request(t, call), "messages.1.content").Raw, `[
		{"type": "thinking", "thinking": "let me", "signature": "one"},
		{"type": "text", "text": "Looking."},
		{"type": "redacted_thinking", "data": "x"},
		{"type": "thinking", "thinking": "", "signature": "two"},
		{"type": "tool_use", "id": "a", "name": "read", "input": {}}]`)
}

func TestEndingsThatDoNotStand(t *testing.T) {
	text := opening + start(0, `{"type":"text","text":"the who"}`)
	for says, c := range map[string]struct {
		end  string
		kind crows.FaultKind
	}{
		"context filled": {closing("model_context_window_exceeded"), crows.FaultOverflow},
		"pause_turn":     {closing("pause_turn"), crows.FaultPassing},
		"tool":           {closing("tool_use"), crows.FaultPassing},
		"broke off":      {event("message_delta", `,"delta":{"stop_reason":"end_turn"}`), crows.FaultPassing},
		"Not that.":      {event("message_delta", `,"delta":{"stop_reason":"refusal","stop_details":{"explanation":"Not that."}}`) + event("message_stop", ""), crows.FaultRefused},
	} {
		_, err := dialect.Serve(t, braintest.Sends(text+c.end)).Think(t.Context(), braintest.Ask("Well?"))
		braintest.WantFault(t, err, c.kind, says)
	}
}

func TestThinkingThatIsRefusedStaysOutAndLaterThinkingIsKept(t *testing.T) {
	step := func(signature string) string {
		return opening + start(0, `{"type":"thinking","thinking":""}`) + delta(0, "signature_delta", "signature", signature) +
			start(1, `{"type":"tool_use","id":"a","name":"read","input":{}}`) + closing("tool_use")
	}
	call := braintest.Ask("Well?")
	call = braintest.After(call, braintest.Answer(t, dialect.Serve(t, braintest.Sends(step("stale"))), call))
	brain, requests := dialect.Refusing(t, "stale", "Invalid `signature` in `thinking` block. The block is bound to a different conversation.", step("fresh"))
	braintest.Answer(t, brain, braintest.After(call, braintest.Answer(t, brain, call)))
	braintest.WantJSON(t, gjson.Get("["+strings.Join(requests(), ",")+"]", `#.messages.#(role=="assistant")#.content.0.signature`).Raw, `[["stale"],[],["fresh"]]`)
}

func TestAnEffortAsksForReadableThinking(t *testing.T) {
	brain, requests := dialect.Refusing(t, "adaptive", "adaptive thinking is not supported on this model", dialect.Says("ok"))
	call := braintest.Ask("Well?")
	call.StreamReasoning = func(string) {}
	for _, call.Effort = range []string{"minimal", "high"} {
		braintest.Answer(t, brain, call)
	}
	braintest.WantJSON(t, gjson.Get("["+strings.Join(requests(), ",")+"]", "#.[output_config.effort,thinking.display]").Raw, `[["low"],["high","summarized"],["high"]]`)
}

func TestNoEffortTurnsThinkingOffAsFarAsTheModelAllows(t *testing.T) {
	for refused, want := range map[string]string{
		"adaptive":      `[["between_tools"],["between_tools"]]`,
		"between_tools": `[["between_tools"],["disabled"],["disabled"]]`,
		`"thinking"`:    `[["between_tools"],["disabled"],[],[]]`,
	} {
		brain, requests := dialect.Refusing(t, refused, "This thinking.type is not supported for this model.", dialect.Says("ok"))
		call := braintest.Ask("Well?")
		call.Effort = "none"
		braintest.Answer(t, brain, call)
		braintest.Answer(t, brain, call)
		braintest.WantJSON(t, gjson.Get("["+strings.Join(requests(), ",")+"]", "#.[thinking.type]").Raw, want)
	}
}
