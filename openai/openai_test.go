package openai_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
	"crows.example/crows/openai"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const done = "data: [DONE]\n\n"

func chunk(delta, finish string) string {
	reason := "null"
	if finish != "" {
		reason = braintest.Quote(finish)
	}
	return `data: {"id":"c","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + reason + `}],"usage":null}` + "\n\n"
}

func toolChunk(piece string) string { return chunk(`{"tool_calls":[`+piece+`]}`, "") }

func frames(s braintest.Script) []string {
	frames, finish := []string{chunk(`{"role":"assistant","content":null,"reasoning":`+braintest.Quote(s.Reasoning)+`}`, "")}, "stop"
	for _, piece := range s.Pieces {
		frames = append(frames, chunk(`{"content":`+braintest.Quote(piece)+`}`, ""))
	}
	for i, call := range s.Calls {
		frames = append(frames, toolChunk(fmt.Sprintf(`{"index":%d,"id":%q,"type":"function","function":{"name":%q,"arguments":""}}`, i, call.ID, call.Name)))
		for _, r := range call.Arguments {
			frames = append(frames, toolChunk(fmt.Sprintf(`{"index":%d,"function":{"arguments":%s}}`, i, braintest.Quote(string(r)))))
		}
		finish = "tool_calls"
	}
	if s.Truncated {
		finish = "length"
	} else if s.Refused {
		finish = "content_filter"
	}
	usage := `data: {"choices":[],"usage":{"prompt_tokens":700,"completion_tokens":300,"total_tokens":1000,"prompt_tokens_details":{"cached_tokens":200,"cache_write_tokens":100}}}` + "\n\n"
	return append(frames, chunk("{}", finish)+usage+done)
}

var dialect = braintest.Dialect{
	New: func(origin, key string, idle time.Duration) braintest.Brain {
		return openai.New(openai.Config{BaseURL: origin + "/v1", APIKey: key, IdleTimeout: idle})
	},
	WithHeaders: func(b braintest.Brain, headers map[string]string) braintest.Brain {
		return b.(*openai.Brain).WithHeaders(headers)
	},
	EffortPath:    "reasoning_effort",
	FormatPath:    "response_format.json_schema",
	HasStrictMode: true,
	Frames:        frames,
	Whole: func(text string) string {
		return `{"choices":[{"message":{"role":"assistant","content":` + braintest.Quote(text) + `},"finish_reason":"stop"}]}`
	},
	KeepAlive:  ": OPENROUTER PROCESSING\n\n" + chunk(`{"content":""}`, ""),
	Overloaded: `data: {"error":{"code":502,"message":"Overloaded"}}` + "\n\n",
}

func TestConformance(t *testing.T) { braintest.Run(t, dialect) }

func BenchmarkThink(b *testing.B) { braintest.Benchmark(b, dialect) }

func think(t *testing.T, stream string) (crows.Reply, error) {
	return dialect.Serve(t, braintest.Sends(stream)).Think(t.Context(), braintest.Ask("Well?"))
}

func TestPlainRequestHoldsOnlyWhatEveryServerTakes(t *testing.T) {
	braintest.WantJSON(t, dialect.Request(t, braintest.Ask("Well?")), `{
		"model": "m", "max_tokens": 100, "stream": true, "stream_options": {"include_usage": true},
		"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Well?"}]}`)
}

func TestRequestWithImagesAndTools(t *testing.T) {
	call := crows.Call{
		Model: "m", Temperature: new(0.0),
		Tools: []crows.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object"}`)}, {Name: "list"}},
		Chat: []crows.ChatTurn{
			{Role: crows.User, Parts: []crows.Part{{Text: "Look.", Stable: true}, {Image: []byte("png"), ImageType: "image/png"}}},
			{Role: crows.Assistant, ToolCalls: []crows.ToolCall{{ID: "a", Name: "read", Arguments: `{"n":1}`}, {ID: "b", Name: "list", Arguments: "{}"}}, Opaque: json.RawMessage(`{"blocks":[]}`)},
			{Role: crows.User, ToolResults: []crows.ToolResult{{ID: "a", Text: "denied", Failed: true}, {ID: "b"}}},
		},
	}
	braintest.WantJSON(t, dialect.Request(t, call), `{
		"model": "m", "temperature": 0, "stream": true, "stream_options": {"include_usage": true},
		"tools": [
			{"type": "function", "function": {"name": "read", "description": "Reads.", "parameters": {"type": "object"}}},
			{"type": "function", "function": {"name": "list", "parameters": {"type": "object", "properties": {}}}}],
		"messages": [
			{"role": "user", "content": [{"type": "text", "text": "Look."}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}}]},
			{"role": "assistant", "content": "", "tool_calls": [
				{"id": "a", "type": "function", "function": {"name": "read", "arguments": "{\"n\":1}"}},
				{"id": "b", "type": "function", "function": {"name": "list", "arguments": "{}"}}]},
			{"role": "tool", "tool_call_id": "a", "content": "Error: denied"},
			{"role": "tool", "tool_call_id": "b", "content": "(no output)"}]}`)
}

func TestStreamsOfOtherServers(t *testing.T) {
	text, stop := chunk(`{"content":"caw"}`, ""), chunk("{}", "stop")
	for name, c := range map[string]struct {
		stream string
		want   crows.Reply
	}{
		"no [DONE]":                {text + stop, crows.Reply{Text: "caw"}},
		"text and finish together": {chunk(`{"content":"caw"}`, "stop"), crows.Reply{Text: "caw"}},
		"stop on every chunk":      {chunk(`{"content":"c"}`, "stop") + chunk(`{"content":"aw"}`, "stop") + done, crows.Reply{Text: "caw"}},
		"stop after length":        {text + chunk("{}", "length") + stop + done, crows.Reply{Text: "caw", Truncated: true}},
		"an unknown finish reason": {text + chunk("null", "eos") + done, crows.Reply{Text: "caw"}},
		"content in parts":         {chunk(`{"content":[{"type":"text","text":"caw"}]}`, "") + stop, crows.Reply{Text: "caw"}},
		"both reasoning fields":    {chunk(`{"reasoning":"hm","reasoning_content":"hm"}`, "") + text + stop, crows.Reply{Text: "caw", Reasoning: "hm"}},
		"thinking in parts":        {chunk(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]}`, "") + text + stop, crows.Reply{Text: "caw", Reasoning: "hm"}},
		"thinking only in the total": {
			text + stop + `data: {"usage":{"prompt_tokens":10,"completion_tokens":1,"total_tokens":50,"prompt_cache_hit_tokens":4}}`,
			crows.Reply{Text: "caw", InputTokens: 10, OutputTokens: 40, CachedTokens: 4},
		},
	} {
		if got, err := think(t, c.stream); err != nil || fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestStreamsThatDoNotStand(t *testing.T) {
	text := chunk(`{"content":"caw"}`, "")
	for name, c := range map[string]struct {
		stream string
		kind   crows.FaultKind
		says   string
	}{
		"a refusal":                 {chunk(`{"refusal":"I will "}`, "") + chunk(`{"refusal":"not."}`, "stop") + done, crows.FaultRefused, "I will not."},
		"DeepSeek short of room":    {text + chunk("{}", "insufficient_system_resource") + done, crows.FaultPassing, "insufficient"},
		"aborted":                   {text + chunk("{}", "aborted") + done, crows.FaultPassing, "aborted"},
		"a network error":           {text + chunk("{}", "network_error") + done, crows.FaultPassing, "network_error"},
		"vLLM in a loop":            {text + chunk("{}", "repetition") + done, crows.FaultPassing, "repetition"},
		"Gemini's bad call":         {chunk("{}", "function_call_filter: MALFORMED_FUNCTION_CALL") + done, crows.FaultPassing, "function_call_filter"},
		"Gemini's filter":           {text + chunk("{}", "RECITATION") + done, crows.FaultRefused, "filter"},
		"Mistral's full context":    {text + chunk("{}", "model_length") + done, crows.FaultOverflow, "context"},
		"an error, then tool_calls": {text + chunk("{}", "error") + chunk("{}", "tool_calls") + done, crows.FaultPassing, "gave the reply up"},
		"the finish reason error":   {text + chunk("{}", "error") + done, crows.FaultPassing, "gave the reply up"},
		"an error after the end":    {text + chunk("{}", "stop") + `data: {"error":"upstream died"}`, crows.FaultPassing, "upstream died"},
		"stop on every chunk, cut":  {chunk(`{"content":"c"}`, "stop") + chunk(`{"content":"a"}`, "stop"), crows.FaultPassing, "broke off"},
		"older llama.cpp":           {text + `error: {"code":500,"message":"no slot"}` + "\n\n" + done, crows.FaultPassing, "no slot"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := think(t, c.stream)
			braintest.WantFault(t, err, c.kind, c.says)
		})
	}
}

func TestFinishedReplyOutlivesItsConnection(t *testing.T) {
	stream := chunk(`{"content":"caw"}`, "") + chunk("{}", "stop")
	for name, after := range map[string]func(http.ResponseWriter, *http.Request){
		"lost before the usage":  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"held open after [DONE]": func(w http.ResponseWriter, r *http.Request) { braintest.Sends(done)(w, r); <-r.Context().Done() },
	} {
		brain := dialect.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			braintest.Sends(stream)(w, r)
			after(w, r)
		})
		if reply, err := brain.Think(t.Context(), braintest.Ask("Well?")); err != nil || reply.Text != "caw" {
			t.Errorf("%s: got %+v, %v", name, reply, err)
		}
	}
}

func TestToolCallsOfOtherServers(t *testing.T) {
	two := []crows.ToolCall{{ID: "a", Name: "read", Arguments: `{"n":1}`}, {ID: "b", Name: "read", Arguments: `{"n":2}`}}
	unnamed := []crows.ToolCall{{Name: "read", Arguments: `{"n":1}`}, {Name: "read", Arguments: `{"n":2}`}}
	const one, other = `"function":{"name":"read","arguments":"{\"n\":1}"}}`, `"function":{"name":"read","arguments":"{\"n\":2}"}}`
	for name, c := range map[string]struct {
		pieces []string
		want   []crows.ToolCall
	}{
		"no index":          {[]string{`{"id":"a",` + one, `{"id":"b","index":null,` + other}, two},
		"always index 0":    {[]string{`{"id":"a","index":0,` + one, `{"id":"b","index":0,` + other}, two},
		"no index or id":    {[]string{`{"id":"",` + one + `,{` + other}, unnamed},
		"object arguments":  {[]string{`{"id":"a","function":{"name":"read","arguments":{"n":1}}}`}, two[:1]},
		"the name repeated": {[]string{`{"id":"a","function":{"name":"read","arguments":"{\"n\""}}`, `{"function":{"name":"read","arguments":":1}"}}`, `{"function":{"name":"read","arguments":null}}`}, two[:1]},
		"interleaved": {[]string{
			`{"index":0,"id":"a","function":{"name":"read"}}`, `{"index":1,"id":"b","function":{"name":"read"}}`,
			`{"index":0,"function":{"arguments":"{\"n\":1}"}}`, `{"index":1,"function":{"arguments":"{\"n\":2}"}}`,
		}, two},
	} {
		var stream strings.Builder
		for _, piece := range c.pieces {
			stream.WriteString(toolChunk(piece))
		}
		if got, err := think(t, stream.String()+chunk("{}", "stop")+done); err != nil || !slices.Equal(got.ToolCalls, c.want) || got.Opaque != nil {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestProviderFieldsAreSentBack(t *testing.T) {
	const signature = `{"google":{"thought_signature":"sig"}}`
	call := toolChunk(`{"id":"a","function":{"name":"read","arguments":"{}"}}`)
	for name, c := range map[string]struct{ stream, path, want string }{
		"Gemini, with the call":      {toolChunk(`{"id":"a","function":{"name":"read"},"extra_content":` + signature + `}`), "tool_calls.0.extra_content", signature},
		"Gemini, after the call":     {call + toolChunk(`{"extra_content":`+signature+`}`), "tool_calls.0.extra_content", signature},
		"Gemini, before the call":    {toolChunk(`{"extra_content":`+signature+`}`) + call, "tool_calls.0.extra_content", signature},
		"Gemini, apart from a call":  {call + chunk(`{"extra_content":`+signature+`}`, ""), "tool_calls.0.extra_content", signature},
		"DeepSeek":                   {chunk(`{"reasoning_content":"let "}`, "") + chunk(`{"reasoning_content":"me"}`, "") + call, "reasoning_content", `"let me"`},
		"DeepSeek, with no thoughts": {chunk(`{"reasoning_content":""}`, "") + call, "reasoning_content", `""`},
		"OpenRouter": {
			chunk(`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"let ","signature":""}]}`, "") +
				chunk(`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"me"},{"type":"reasoning.text","index":0,"signature":"sig"}]}`, "") +
				chunk(`{"reasoning_details":[{"type":"reasoning.encrypted","data":"x"}]}`, "") + call,
			"reasoning_details", `[{"type":"reasoning.text","index":0,"text":"let me","signature":"sig"},{"type":"reasoning.encrypted","data":"x"}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := think(t, c.stream+chunk("{}", "stop")+done)
			if err != nil {
				t.Fatal(err)
			}
			next := braintest.After(braintest.Ask("Well?"), reply)
			braintest.WantJSON(t, gjson.Get(dialect.Request(t, next), "messages.2."+c.path).Raw, c.want)
		})
	}
}

func TestAServerThatRefusesToBeAskedForUsageIsAskedOnce(t *testing.T) {
	brain, requests := dialect.Refusing(t, "stream_options", "extra_forbidden: body.stream_options", dialect.Says("ok"))
	for _, want := range []int{2, 1} {
		braintest.Answer(t, brain, braintest.Ask("Well?"))
		if got := len(requests()); got != want {
			t.Errorf("made %d requests, want %d", got, want)
		}
	}
}

func TestABadCallThatSpeaksOfReasoningIsNoRefusalOfTheEffort(t *testing.T) {
	brain, _ := dialect.Refusing(t, "effort", "tool_use_failed: <function=reasoning>", dialect.Says("ok"))
	call := braintest.Ask("Well?")
	call.Effort = "high"
	_, err := brain.Think(t.Context(), call)
	braintest.WantFault(t, err, crows.FaultPassing)
}

func TestWhatIsKeptBesideTheWordsIsBoundedToo(t *testing.T) {
	sealed := chunk(`{"reasoning_details":[{"type":"reasoning.encrypted","data":"`+strings.Repeat("x", 1<<20)+`"}]}`, "")
	if reply, err := think(t, strings.Repeat(sealed, 5)); err != nil || !reply.Truncated {
		t.Errorf("got %v, truncated: %t", err, reply.Truncated)
	}
}

func TestEarlierTurnsGetReasoningWhereAServerInsists(t *testing.T) {
	brain, requests := dialect.Refusing(t, `"content":"Hello."}`, "The `reasoning_content` in the thinking mode must be passed back to the API.", dialect.Says("ok"))
	call := braintest.Ask("Hi.")
	call.Chat = append(call.Chat, crows.ChatTurn{Role: crows.Assistant, Parts: []crows.Part{{Text: "Hello."}}}, call.Chat[0])
	call.Effort, call.Tools = "high", []crows.Tool{{Name: "list"}}
	braintest.Answer(t, brain, call)
	braintest.Answer(t, brain, call)
	braintest.WantJSON(t, gjson.Get("["+strings.Join(requests(), ",")+"]", "#.[reasoning_effort,messages.#.reasoning_content]").Raw, `[["high",[]],["high",[" "]],["high",[" "]]]`)
}
