package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/model"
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
	Content   text            `json:"content"`
	Refusal   string          `json:"refusal"`
	Reasoning text            `json:"reasoning"`
	ToolCalls []toolCallDelta `json:"tool_calls"`
	thoughts
	ExtraContent json.RawMessage `json:"extra_content"`
}

// text is a string, or the text of a list of parts.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(t))
	case '[':
		var parts []part
		err := json.Unmarshal(data, &parts)
		for _, p := range parts {
			*t += text(p.Text)
		}
		return err
	default:
		return nil
	}
}

type usage struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	Total      int64 `json:"total_tokens"`
	CacheHits  int64 `json:"prompt_cache_hit_tokens"` // DeepSeek
	Details    struct {
		Cached int64 `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

// reading is a reply as far as it has come.
type reading struct {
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

func newReading(x *model.Exchange) model.Reader { return &reading{x: x} }

func (r *reading) ReadStream() error {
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

func (r *reading) ReadWhole(body []byte) error {
	var c chunk
	if json.Unmarshal(body, &c) != nil || c.Choices == nil {
		return r.x.Faults.NotAModel()
	}
	for i, choice := range c.Choices {
		c.Choices[i].Delta = choice.Message
	}
	r.add(c)
	return r.end(true)
}

func (r *reading) end(complete bool) error {
	if fault := r.x.Faults.Ending(r.finish, r.refusal.String()); fault != nil {
		return fault
	}
	if !complete {
		return r.x.Broken()
	}
	return nil
}

func (r *reading) add(c chunk) {
	if c.Usage != (usage{}) {
		r.usage = c.Usage
	}
	if len(c.Choices) == 0 {
		return
	}
	choice := &c.Choices[0]
	d := &choice.Delta
	reasoning := string(d.Reasoning)
	if d.ReasoningContent != nil {
		reasoning = cmp.Or(*d.ReasoningContent, reasoning) // a server that sends both repeats itself
	}
	r.x.Reason(reasoning)
	r.x.Say(string(d.Content))
	r.refusal.WriteString(d.Refusal)
	r.tools.add(d)

	hasContent := d.Content != "" || reasoning != "" || d.Refusal != "" || len(d.ToolCalls) > 0 || len(d.ReasoningDetails) > 0
	if hasContent {
		r.x.Progress()
		r.finishStoodAlone, r.wentOnAfterIt = false, r.wentOnAfterIt || r.finish != ""
		r.began = true
	}
	if choice.FinishReason == "" {
		return
	}
	// A closing "stop" does not take back a "length" or an "error".
	if r.finish == "" || choice.FinishReason != "stop" {
		r.finish = choice.FinishReason
	}
	if !hasContent && !r.wentOnAfterIt && r.began && !r.finishStoodAlone {
		r.finishStoodAlone = true
		r.x.WaitAtMost(usageTimeout)
	}
}

func (r *reading) Reply() crows.Reply {
	u := r.usage
	reply := crows.Reply{
		Truncated:   r.finish == "length" || strings.EqualFold(r.finish, "max_tokens"),
		InputTokens: max(0, u.Prompt),
		// Gemini bills for thinking, but counts it in the total alone.
		OutputTokens: max(0, u.Completion, u.Total-u.Prompt),
		CachedTokens: max(0, u.Details.Cached, u.CacheHits),
	}
	reply.ToolCalls, reply.Opaque = r.tools.finish()
	return reply
}
