// Package call has the parts of one model call: its order and result, its provider, its clock and its
// budget. The root package's ask puts them together, and is the only caller of a model.
package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/store"
)

// Order asks for one model call.
type Order struct {
	Turn     record.TurnKey
	Account  store.Account // whom to charge; ask sets the day
	Provider Provider
	Clock    *Clock
	// Waiting hears the call's place in the queue. It may be nil.
	Waiting func(place int)
	// Compose writes the call once its slot is held, so that a long queue holds no prompts, and a
	// prompt holds nothing that was erased during the wait.
	Compose func(ctx context.Context, waited bool) (brain.Call, error)
	// Embeds, unless it is nil, points to texts that Compose fills in. They are embedded in place of a
	// chat, and the composed call serves only to count their cost.
	Embeds *[]string
}

// Result is the outcome of a model call that was made, whether it succeeded or failed.
type Result struct {
	Reply   brain.Reply
	Vectors [][]float32
	Err     error
	Facts   store.CallFacts
	Spend   store.Spend // what to add to its account: its use, less what it had reserved
}

// CutOff bounds the reply of a model that ignores its limit.
func CutOff(r *brain.Reply, maxTokens int) {
	const tolerance = 10
	if text := prompt.FirstTokens(r.Text, tolerance*maxTokens); text != r.Text {
		r.Text, r.Truncated = text, true
	}
	r.Reasoning, r.ToolCalls = prompt.FirstTokens(r.Reasoning, tolerance*maxTokens), r.ToolCalls[:min(len(r.ToolCalls), MaxToolCalls)]
}

// MaxToolCalls is where a reply's calls are cut off. The last one is not run, and its result tells the model of
// the limit.
const MaxToolCalls = 128

// Rehearsal is an error that ends a turn in a dry run: the crow answers with its prompt.
type Rehearsal struct{ text string }

func (r *Rehearsal) Error() string { return "this is a dry run" }

// Entry keeps the prompt out of history, or each would hold all before it.
func (r *Rehearsal) Entry() record.Entry {
	return record.Entry{Message: record.Message{Kind: record.Deliver, Body: r.text}}
}

// Rehearse writes a call out as text, in place of making it.
func Rehearse(call brain.Call) *Rehearsal {
	text := "[system]\n" + call.System
	for _, m := range report.TracedMessages(call.Chat) {
		text += "\n\n[" + m.Role + "]\n" + m.Content
	}
	longestRun := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longestRun = max(longestRun, len(run))
	}
	fence := strings.Repeat("`", longestRun+1)
	return &Rehearsal{"Dry run: no model was called. I would have sent this prompt:\n\n" + fence + "text\n" + text + "\n" + fence}
}

// FaultOf sorts a brain's error. One that does not say otherwise is final.
func FaultOf(err error) *brain.Fault {
	if fault, ok := errors.AsType[*brain.Fault](err); ok {
		return fault
	}
	return &brain.Fault{Kind: brain.FaultFinal, Message: err.Error()}
}

// Explain says what happened and what to do.
func Explain(f *brain.Fault) string {
	return stall.Sentence(f.Message) + " " + cmp.Or(f.Advice, "Check the provider with crows doctor, then retry.")
}

// Crashed is the error of code that panicked.
type Crashed struct{ stall *stall.Error }

func (c Crashed) Error() string { return c.stall.Text }
func (c Crashed) Unwrap() error { return c.stall }

// Guard runs fn. If fn panics, it logs that and gives a stall. Otherwise one turn would end the process,
// and again at every start.
func Guard(log *slog.Logger, what string, fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Error("a panic stalled a turn", "in", what, "panic", p, "stack", string(debug.Stack()))
			err = Crashed{stall.New(record.StallModelError, fmt.Sprintf(
				"There was a crash in %s: %s The server's log has the details. Retry once it is mended.", what, stall.Sentence(fmt.Sprint(p))))}
		}
	}()
	return fn()
}
