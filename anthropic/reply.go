package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/model"
)

// event is any event of a stream. Its type says which fields it has.
type event struct {
	Type    string `json:"type"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`
	Index int        `json:"index"`
	Block replyBlock `json:"content_block"`
	Delta struct {
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		Signature   string `json:"signature"`
		PartialJSON string `json:"partial_json"`
		ending
	} `json:"delta"`
	Usage usage `json:"usage"`
}

// replyBlock leaves out the fields of a request's block, which blocks of new types may reuse.
type replyBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	Signature string          `json:"signature"`
	Data      string          `json:"data"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`

	index     int
	pieces    []byte // of its thinking or its input
	signature []byte // its pieces
}

type ending struct {
	StopReason  string `json:"stop_reason"`
	StopDetails struct {
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// blockBytes is about what a replyBlock takes while it is empty.
const blockBytes = 200

// reading is a reply as far as it has come.
type reading struct {
	x               *model.Exchange
	thinkingDropped bool // see opaque
	blocks          []*replyBlock
	ending          ending
	usage           usage
}

func (r *reading) ReadStream() error {
	for sent := range r.x.Events() {
		var e event
		if err := r.x.Decode(sent, &e); err != nil {
			return err
		}
		switch cmp.Or(e.Type, sent.Name) {
		case "message_start":
			r.count(e.Message.Usage)
		case "content_block_start":
			r.start(e.Index, e.Block)
		case "content_block_delta":
			r.add(&e)
		case "message_delta":
			r.ending = cmp.Or(e.Delta.ending, r.ending)
			r.count(e.Usage)
		case "message_stop":
			r.x.Drain()
			return r.end()
		}
	}
	return r.x.Broken()
}

func (r *reading) ReadWhole(body []byte) error {
	var whole struct {
		Content []replyBlock `json:"content"`
		Usage   usage        `json:"usage"`
		ending
	}
	if json.Unmarshal(body, &whole) != nil || whole.Content == nil {
		return r.x.Faults.NotAModel()
	}
	for i, b := range whole.Content {
		r.start(i, b)
	}
	r.ending, r.usage = whole.ending, whole.Usage
	return r.end()
}

func (r *reading) end() error {
	if fault := r.x.Faults.Ending(r.ending.StopReason, r.ending.StopDetails.Explanation); fault != nil {
		return fault
	}
	if r.ending.StopReason == "tool_use" && !r.x.Cut() && !slices.ContainsFunc(r.blocks, func(b *replyBlock) bool { return b.Name != "" }) {
		return r.x.Faults.LostCall()
	}
	return nil
}

// count takes running totals, of which an event may give only some.
func (r *reading) count(u usage) {
	old := r.usage
	r.usage = usage{cmp.Or(u.Input, old.Input), cmp.Or(u.CacheWrite, old.CacheWrite), cmp.Or(u.CacheRead, old.CacheRead), cmp.Or(u.Output, old.Output)}
}

func (r *reading) start(index int, b replyBlock) {
	if b.Type == "tool_use" && !r.x.TakeCall() || !r.x.Keep(blockBytes+len(b.Signature)+len(b.Data)+len(b.ID)+len(b.Name)+len(b.Input)) {
		return
	}
	if b.Type == "thinking" {
		r.x.BeginsThinking()
	}
	b.index = index
	r.blocks = append(r.blocks, &b)
	r.x.Reason(b.Thinking)
	r.x.Say(b.Text)
}

func (r *reading) add(e *event) {
	d := &e.Delta
	r.x.Reason(d.Thinking)
	r.x.Say(d.Text)
	input := r.x.Take(d.PartialJSON)
	for _, b := range slices.Backward(r.blocks) {
		if b.index == e.Index {
			b.pieces = append(append(b.pieces, d.Thinking...), input...)
			if d.Signature != "" && r.x.Keep(len(d.Signature)) {
				b.signature = append(b.signature, d.Signature...)
			}
			return
		}
	}
}

func (r *reading) Reply() crows.Reply {
	u := r.usage
	reply := crows.Reply{
		Truncated:        r.ending.StopReason == "max_tokens",
		InputTokens:      u.Input + u.CacheWrite + u.CacheRead,
		OutputTokens:     u.Output,
		CachedTokens:     u.CacheRead,
		CacheWriteTokens: u.CacheWrite,
	}
	kept := opaque{ThinkingDropped: r.thinkingDropped}
	for i, b := range r.blocks {
		place := block{Type: b.Type, Signature: b.Signature + string(b.signature), Data: b.Data}
		switch b.Type {
		case "thinking":
			place.Thinking = new(b.Thinking + string(b.pieces))
		case "tool_use":
			arguments := string(b.pieces)
			// A block starts with {} as its input, which is no more than a start if the limit struck there.
			if cut := (reply.Truncated || r.x.Cut()) && i == len(r.blocks)-1; arguments == "" && !cut {
				arguments = string(b.Input)
			}
			reply.ToolCalls = append(reply.ToolCalls, crows.ToolCall{ID: b.ID, Name: b.Name, Arguments: arguments})
		}
		kept.Blocks = append(kept.Blocks, place)
	}
	if len(reply.ToolCalls) > 0 && (r.thinkingDropped || slices.ContainsFunc(kept.Blocks, block.isThinking)) {
		reply.Opaque, _ = json.Marshal(kept) // it holds only strings
	}
	return reply
}
