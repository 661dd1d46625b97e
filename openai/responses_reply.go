package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/model"
	"crows.example/crows/internal/model/fault"
)

// itemBytes is about what an outputItem takes while it is empty.
const itemBytes = 200

// responsesEvent is any event of a stream. Its type says which fields it has.
type responsesEvent struct {
	Type     string     `json:"type"`
	Index    int        `json:"output_index"`
	Delta    text       `json:"delta"`
	Item     outputItem `json:"item"`
	Response response   `json:"response"`
}

// response is in a stream's last event, and is the whole reply of a server that does not stream.
type response struct {
	Status     string `json:"status"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Output []outputItem `json:"output"`
	Usage  struct {
		Input   int64      `json:"input_tokens"`
		Output  int64      `json:"output_tokens"`
		Details cacheUsage `json:"input_tokens_details"`
	} `json:"usage"`
}

type outputItem struct {
	Type    string `json:"type"`
	ID      string `json:"id"`
	Phase   string `json:"phase"`
	Content []struct {
		Text    string `json:"text"`
		Refusal string `json:"refusal"`
	} `json:"content"`

	CallID    string    `json:"call_id"`
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`

	Summary          json.RawMessage `json:"summary"`
	EncryptedContent string          `json:"encrypted_content"`
}

// growingItem is an item of the output, as far as it has come.
type growingItem struct {
	item
	index          int
	pieces         []byte // of its arguments
	streamed, done bool
}

// responsesReading is a reply as far as it has come.
type responsesReading struct {
	x       *model.Exchange
	items   []*growingItem
	refusal strings.Builder
	ending  response

	said, reasoned bool // what follows in another item or part starts a paragraph
}

func (r *responsesReading) ReadStream() error {
	for sent := range r.x.Events() {
		if bytes.HasPrefix(sent.Data, []byte("[DONE]")) {
			break
		}
		var e responsesEvent
		if err := r.x.Decode(sent, &e); err != nil {
			return err
		}
		switch kind := strings.TrimPrefix(cmp.Or(e.Type, sent.Name), "response."); kind {
		case "output_item.added":
			if e.Item.Type == "reasoning" {
				r.x.BeginsThinking()
			}
			r.at(e.Index, e.Item.Type).describe(r.x, e.Item)
		case "output_item.done":
			r.finish(e.Index, e.Item)
		case "output_text.delta":
			r.say(r.at(e.Index, "message"), e.Delta.said)
		case "refusal.delta":
			r.at(e.Index, "message").streamed = true
			r.refusal.WriteString(r.x.Take(e.Delta.said))
		case "reasoning_summary_part.added":
			r.at(e.Index, "reasoning").streamed = false
		case "reasoning_summary_text.delta", "reasoning_text.delta":
			r.reason(r.at(e.Index, "reasoning"), e.Delta.said)
		case "function_call_arguments.delta":
			call := r.at(e.Index, "function_call")
			call.pieces = append(call.pieces, r.x.Take(e.Delta.said)...)
		case "completed", "incomplete", "failed":
			r.x.Drain()
			if kind != "completed" || e.Response.Status == "" {
				e.Response.Status = kind
			}
			return r.end(e.Response)
		}
	}
	return r.x.Broken()
}

func (r *responsesReading) ReadWhole(body []byte) error {
	var whole response
	if json.Unmarshal(body, &whole) != nil || whole.Output == nil {
		return r.x.Faults.NotAModel()
	}
	return r.end(whole)
}

func (r *responsesReading) end(whole response) error {
	if !slices.ContainsFunc(r.items, func(it *growingItem) bool { return it.done }) {
		for i, it := range whole.Output {
			r.finish(i, it)
		}
	}
	r.ending = whole
	if failure := r.x.Faults.Ending(whole.Incomplete.Reason, r.refusal.String()); failure != nil {
		return failure
	}
	switch {
	case r.x.Cut() || fault.Truncates(whole.Incomplete.Reason):
		return nil
	case whole.Status != "" && whole.Status != "completed":
		return r.x.Faults.GivenUp(cmp.Or(whole.Incomplete.Reason, whole.Status))
	case slices.ContainsFunc(r.items, func(it *growingItem) bool { return it.Type == "function_call" && it.Name == "" }):
		return r.x.Faults.LostCall()
	default:
		return nil
	}
}

// at gives the unfinished item of this type at an index, and starts one if there is none. Where the
// reply has no room for it, it is not kept.
func (r *responsesReading) at(index int, kind string) *growingItem {
	for _, it := range slices.Backward(r.items) {
		if !it.done && it.index == index && it.Type == kind {
			return it
		}
	}
	it := &growingItem{item: item{Type: kind}, index: index}
	if (kind != "function_call" || r.x.TakeCall()) && r.x.Keep(itemBytes+len(kind)) {
		r.items = append(r.items, it)
	}
	return it
}

func (it *growingItem) describe(x *model.Exchange, from outputItem) {
	if x.Keep(len(from.CallID) + len(from.Name) + len(from.Phase)) {
		it.CallID, it.Name, it.Phase = cmp.Or(from.CallID, it.CallID), cmp.Or(from.Name, it.Name), cmp.Or(from.Phase, it.Phase)
	}
}

// finish takes an item in its final form, and whatever of it did not come in pieces.
func (r *responsesReading) finish(index int, whole outputItem) {
	r.x.Progress()
	it := r.at(index, whole.Type)
	it.describe(r.x, whole)
	it.done = true
	switch streamed := it.streamed; whole.Type {
	case "message":
		for _, part := range whole.Content {
			if !streamed {
				r.say(it, part.Text)
				r.refusal.WriteString(r.x.Take(part.Refusal))
			}
		}
	case "reasoning":
		// Nothing is stored at the provider, so only reasoning that is sealed can be sent back.
		if whole.EncryptedContent != "" && r.x.Keep(len(whole.ID)+len(whole.Summary)+len(whole.EncryptedContent)) {
			it.ID, it.Summary, it.EncryptedContent = whole.ID, json.RawMessage("[]"), whole.EncryptedContent
			if isSet(whole.Summary) {
				it.Summary = whole.Summary
			}
		}
		var summary text
		if !streamed && isSet(whole.Summary) && json.Unmarshal(whole.Summary, &summary) == nil {
			r.reason(it, summary.said)
		}
	case "function_call":
		if arguments := string(whole.Arguments); arguments != "" {
			counted := min(len(it.pieces), len(arguments))
			it.pieces = []byte(arguments[:counted] + r.x.Take(arguments[counted:]))
		}
	}
}

func (r *responsesReading) say(it *growingItem, piece string) {
	r.x.Say(it.paragraph(&r.said, piece))
}

func (r *responsesReading) reason(it *growingItem, piece string) {
	r.x.Reason(it.paragraph(&r.reasoned, piece))
}

// paragraph sets an item's first piece apart from the text before it, if that has begun.
func (it *growingItem) paragraph(begun *bool, piece string) string {
	if piece == "" {
		return ""
	}
	if *begun && !it.streamed {
		piece = "\n\n" + piece
	}
	*begun, it.streamed = true, true
	return piece
}

func (r *responsesReading) Reply() crows.Reply {
	u := r.ending.Usage
	reply := crows.Reply{
		Truncated:        fault.Truncates(r.ending.Incomplete.Reason),
		InputTokens:      u.Input,
		OutputTokens:     u.Output,
		CachedTokens:     u.Details.Read,
		CacheWriteTokens: u.Details.Written,
	}
	var kept keptItems
	for _, it := range r.items {
		switch {
		case it.Type == "function_call" && it.Name != "":
			reply.ToolCalls = append(reply.ToolCalls, crows.ToolCall{ID: it.CallID, Name: it.Name, Arguments: string(it.pieces)})
			kept.Items = append(kept.Items, item{Type: it.Type})
		case it.Type == "message" || it.EncryptedContent != "":
			kept.Items = append(kept.Items, it.item)
		}
	}
	if len(reply.ToolCalls) > 0 && slices.ContainsFunc(kept.Items, func(it item) bool { return it.isReasoning() || it.Phase != "" }) {
		reply.Opaque, _ = json.Marshal(kept) // it holds only strings and JSON that was read
	}
	return reply
}
