package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/model"
	"crows.example/crows/internal/model/fault"
)

// usageTimeout is how long a finished reply waits for its token counts.
const usageTimeout = 5 * time.Second

// chunk is an event of a stream, or the whole reply of a server that does not stream.
type chunk struct {
	Choices []struct {
		Delta        delta  `json:"delta"`
		Message      delta  `json:"message"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage usage `json:"usage"`
}

type delta struct {
	Content          text              `json:"content"`
	Refusal          string            `json:"refusal"`
	Reasoning        text              `json:"reasoning"`
	ToolCalls        []toolCallDelta   `json:"tool_calls"`
	FunctionCall     *functionDelta    `json:"function_call"` // the older form of one tool call
	ReasoningContent *string           `json:"reasoning_content"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ExtraContent     json.RawMessage   `json:"extra_content"`
}

// text is a string, or a list of parts, in which Mistral also sends thinking.
type text struct{ said, thought string }

func (t *text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, &t.said)
	case '[':
		var said, thought strings.Builder
		for _, part := range gjson.ParseBytes(data).Array() {
			said.WriteString(part.Get("text").Str)
			for _, inner := range part.Get("thinking").Array() {
				thought.WriteString(cmp.Or(inner.Str, inner.Get("text").Str))
			}
		}
		*t = text{said.String(), thought.String()}
	}
	return nil
}

type usage struct {
	Prompt     int64      `json:"prompt_tokens"`
	Completion int64      `json:"completion_tokens"`
	Total      int64      `json:"total_tokens"`
	CacheHits  int64      `json:"prompt_cache_hit_tokens"` // DeepSeek
	Details    cacheUsage `json:"prompt_tokens_details"`
}

// cacheUsage is the parts of the input that were read from a cache and written to it.
type cacheUsage struct {
	Read    int64 `json:"cached_tokens"`
	Written int64 `json:"cache_write_tokens"`
}

// chatReading is a reply as far as it has come.
type chatReading struct {
	x       *model.Exchange
	tools   toolCalls
	refusal strings.Builder
	usage   usage

	began  bool // some content has come
	finish string
	// Some gateways put a finish reason on every chunk, so one that came with content proves less.
	finishStoodAlone bool
	wentOnAfterIt    bool
}

func (r *chatReading) ReadStream() error {
	for event := range r.x.Events() {
		if bytes.HasPrefix(event.Data, []byte("[DONE]")) {
			r.x.Drain()
			return r.end(r.finish != "")
		}
		if event.Name == "ping" {
			continue
		}
		var c chunk
		if err := r.x.Decode(event, &c); err != nil {
			return err
		}
		r.add(c)
	}
	return r.end(r.finishStoodAlone || r.finish != "" && !r.wentOnAfterIt && r.x.EndedCleanly())
}

func (r *chatReading) ReadWhole(body []byte) error {
	var c chunk
	if json.Unmarshal(body, &c) != nil || c.Choices == nil {
		return r.x.Faults.NotAModel()
	}
	for i, choice := range c.Choices {
		c.Choices[i].Delta = choice.Message
		for j := range choice.Message.ToolCalls {
			choice.Message.ToolCalls[j].Index = &j // each is whole
		}
	}
	r.add(c)
	return r.end(true)
}

func (r *chatReading) end(complete bool) error {
	if failure := r.x.Faults.Ending(r.finish, r.refusal.String()); failure != nil {
		return failure
	}
	switch {
	case !complete:
		return r.x.Broken()
	case !r.x.Cut() && !fault.Truncates(r.finish) && r.tools.lost(r.finish == "tool_calls"):
		return r.x.Faults.LostCall()
	default:
		return nil
	}
}

func (r *chatReading) add(c chunk) {
	if c.Usage != (usage{}) {
		r.usage = c.Usage
	}
	if len(c.Choices) == 0 {
		return
	}
	choice := &c.Choices[0]
	d := &choice.Delta
	reasoning := cmp.Or(d.Reasoning.said, d.Content.thought)
	if d.ReasoningContent != nil {
		reasoning = cmp.Or(*d.ReasoningContent, reasoning) // a server that sends both repeats itself
	}
	if d.FunctionCall != nil && len(d.ToolCalls) == 0 {
		d.ToolCalls = []toolCallDelta{{Function: *d.FunctionCall}}
	}
	r.x.Reason(cmp.Or(reasoning, textOf(d.ReasoningDetails)))
	r.x.Say(d.Content.said)
	r.refusal.WriteString(r.x.Take(d.Refusal))
	r.tools.add(d)

	hasContent := d.Content.said != "" || reasoning != "" || d.Refusal != "" || len(d.ToolCalls) > 0 || len(d.ReasoningDetails) > 0
	if hasContent {
		r.x.Progress()
		r.finishStoodAlone, r.wentOnAfterIt = false, r.wentOnAfterIt || r.finish != ""
		r.began = true
	}
	if choice.FinishReason == "" {
		return
	}
	// A closing "stop" does not take back a "length" or an "error".
	if r.finish == "" || choice.FinishReason != "stop" && choice.FinishReason != "tool_calls" {
		r.finish = choice.FinishReason
	}
	if !hasContent && !r.wentOnAfterIt && r.began && !r.finishStoodAlone {
		r.finishStoodAlone = true
		r.x.WaitAtMost(usageTimeout)
	}
}

func (r *chatReading) Reply() crows.Reply {
	u := r.usage
	reply := crows.Reply{
		Truncated:   fault.Truncates(r.finish),
		InputTokens: u.Prompt,
		// Gemini bills for thinking, but counts it in the total alone.
		OutputTokens:     max(u.Completion, u.Total-u.Prompt),
		CachedTokens:     max(u.Details.Read, u.CacheHits),
		CacheWriteTokens: u.Details.Written,
	}
	reply.ToolCalls, reply.Opaque = r.tools.finish(reply.Truncated || r.x.Cut())
	return reply
}
