package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// TracedCall is one model call: what was sent, and what came back.
type TracedCall struct {
	Crow     string            `json:"crow"`
	Provider string            `json:"provider"`
	Model    string            `json:"model"`
	System   string            `json:"system"`
	Messages []TracedMessage   `json:"messages"`
	LeftOut  *LeftOut          `json:"left_out,omitempty"`
	Passages []record.Citation `json:"passages,omitempty"` // that were found for the request, and still exist

	Reply     string        `json:"reply"` // as the model wrote it
	Reasoning string        `json:"reasoning,omitempty"`
	Tools     []ToolStep    `json:"tools,omitempty"` // that the reply asked for
	Flaws     []record.Flaw `json:"flaws,omitempty"` // for which it went back
	Error     string        `json:"error,omitempty"`
	Answer    string        `json:"answer,omitempty"` // the ID of the message that its turn ended in

	InputTokens  int64     `json:"input_tokens"`
	OutputTokens int64     `json:"output_tokens"`
	CachedTokens int64     `json:"cached_tokens,omitempty"`
	Cost         float64   `json:"cost,omitempty"`
	StartedAt    time.Time `json:"started_at"`
	DurationMS   int64     `json:"duration_ms"`
}

// TracedMessage is one turn of a traced chat. Its role is user, assistant or tool.
type TracedMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Images  int    `json:"images,omitempty"`
}

// ToolStep is a tool call with its outcome. Its state is asking, allowed, running, done or unknown.
type ToolStep struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	State     string `json:"state"`
	Result    string `json:"result,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
}

// LeftOut is what did not fit into a prompt, by seq.
type LeftOut struct {
	BeforeSeq   int64   `json:"before_seq,omitempty"` // the history before this,
	Recalled    []int64 `json:"recalled,omitempty"`   // except for these
	TooLong     []int64 `json:"too_long,omitempty"`
	Attachments []int64 `json:"attachments,omitempty"`
	Images      bool    `json:"images,omitempty"` // the model takes none
}

// Trace gives the model calls of a message's thread, oldest first. Their prompts are written again
// from the log, so they hold nothing that has been erased since.
func (v View) Trace(ctx context.Context, nest, id string) ([]TracedCall, error) {
	var t record.Thread
	calls, err := access.AtMessage(ctx, v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) ([]store.Call, error) {
		calls, err := tx.Calls(room.ID, entry.Root)
		if err == nil {
			t, err = tx.Thread(room.ID, entry.Root) // after the calls, so that it has the turn of each
		}
		return calls, err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(calls, func(a, b store.Call) int {
		return cmp.Or(a.Facts.StartedAt.Compare(b.Facts.StartedAt), a.N-b.N, a.Number-b.Number)
	})
	traced := make([]TracedCall, len(calls))
	for i, call := range calls {
		log, err := v.Library.TurnReader(ctx, t, t.Turns[call.N], call.Facts.Crow)
		if err == nil {
			traced[i], err = traceCall(log, t.Turns[call.N], call)
		}
		if err != nil {
			return nil, store.Explain(err)
		}
	}
	return traced, nil
}

func traceCall(log prompt.Log, turn record.Turn, call store.Call) (TracedCall, error) {
	facts := call.Facts
	turn.Work.Steps = turn.Work.StepsOf(facts.Layout)
	preface, err := prompt.DecodePreface(call.System)
	if err != nil {
		return TracedCall{}, err
	}
	sheet, err := prompt.Reload(log, turn, facts.Crow, preface, facts.Layout)
	if err != nil {
		return TracedCall{}, err
	}
	traced := TracedCall{
		Crow: facts.Crow, Provider: facts.Provider, Model: facts.Model,
		System: sheet.SystemText(), Messages: TracedMessages(prompt.Chat(sheet, turn.Work.Steps)), LeftOut: leftOut(facts.Layout),
		Reply: call.Output.Reply, Reasoning: call.Output.Reasoning, Error: facts.Error, Answer: turn.Status("").Answer,
		InputTokens: facts.InputTokens, OutputTokens: facts.OutputTokens, CachedTokens: facts.CachedTokens, Cost: facts.Cost,
		StartedAt: facts.StartedAt.UTC(), DurationMS: facts.Took.Milliseconds(),
	}
	given := sheet.Given()
	for _, source := range facts.Layout.Passages {
		if p, exists := given[source.N]; exists {
			traced.Passages = append(traced.Passages, record.Citation{N: source.N, Path: p.Path, At: p.At})
		}
	}
	if next := facts.Layout.Steps; facts.Error == "" && next < len(turn.Work.Steps) && turn.Work.Steps[next].Prompted == prompt.AsksForQuery(preface) {
		traced.Flaws = turn.Work.Steps[next].Flaws
		for _, use := range turn.Work.Steps[next].Uses {
			step := ToolStep{cmp.Or(use.Tool, use.Name), use.Arguments, string(use.State), sheet.Result(use), use.Failed}
			if use.Unknown || turn.State == record.Closed && use.MayHaveRun() {
				step.State, step.Failed = "unknown", false
			}
			traced.Tools = append(traced.Tools, step)
		}
	}
	return traced, nil
}

func leftOut(l record.Layout) *LeftOut {
	if !l.Cut && !l.NoImages && len(l.NoBody)+len(l.NoFiles) == 0 {
		return nil
	}
	out := &LeftOut{Recalled: l.Recalled, TooLong: l.NoBody, Attachments: l.NoFiles, Images: l.NoImages}
	if l.Cut {
		out.BeforeSeq = l.From
	}
	return out
}

// TracedMessages writes a chat out as text.
func TracedMessages(chat []brain.ChatTurn) []TracedMessage {
	var messages []TracedMessage
	for _, turn := range chat {
		for _, result := range turn.ToolResults {
			messages = append(messages, TracedMessage{Role: "tool", Content: result.Text})
		}
		if len(turn.ToolResults) > 0 {
			continue
		}
		m := TracedMessage{Role: string(turn.Role), Content: turn.Text()}
		for _, part := range turn.Parts {
			if part.Image != nil {
				m.Images++
			}
		}
		for _, use := range turn.ToolCalls {
			m.Content = words.Paragraphs(m.Content, use.Name+" "+use.Arguments)
		}
		messages = append(messages, m)
	}
	return messages
}

// Reasoning gives what a crow's model thought on its way to a message that is Reasoned, or "".
func (v View) Reasoning(ctx context.Context, nest, id string) (string, error) {
	return access.AtMessage(ctx, v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (string, error) {
		owed, err := tx.Turns(room.ID, entry.Root)
		if err != nil {
			return "", err
		}
		n := slices.IndexFunc(owed, func(turn record.Turn) bool { return turn.Answer == entry.Seq })
		calls, err := tx.Calls(room.ID, entry.Root)
		slices.SortFunc(calls, func(a, b store.Call) int { return cmp.Or(a.Number-b.Number, cmp.Compare(a.Epoch, b.Epoch)) })
		var thoughts []string
		for _, call := range calls {
			if call.N == n {
				thoughts = append(thoughts, thread.ReasoningOf(call))
			}
		}
		return words.Paragraphs(thoughts...), err
	})
}
