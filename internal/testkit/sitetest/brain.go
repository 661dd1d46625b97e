package sitetest

import (
	"context"
	"slices"
	"sync"

	"crows.example/crows"
	"crows.example/crows/internal/tools/grant"
)

// Brain follows each crow's script. Past its end, a crow says its own name.
type Brain struct {
	mu      sync.Mutex
	scripts map[string][]crows.BrainFunc
	calls   []crows.Call
}

// Script adds to a crow's next replies.
func (b *Brain) Script(crow string, steps ...crows.BrainFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.scripts[crow] = append(b.scripts[crow], steps...)
}

// Calls gives what the brain was asked so far.
func (b *Brain) Calls() []crows.Call {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.calls)
}

// Think takes the crow's next step.
func (b *Brain) Think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	b.mu.Lock()
	b.calls = append(b.calls, call)
	step := Says("KIND: deliver\nI am " + call.Crow + ".")
	if script := b.scripts[call.Crow]; len(script) > 0 {
		step, b.scripts[call.Crow] = script[0], script[1:]
	}
	b.mu.Unlock()
	return step(ctx, call)
}

// Says streams a text and gives it, for 10 tokens in and 2 out.
func Says(text string) crows.BrainFunc {
	return func(_ context.Context, call crows.Call) (crows.Reply, error) {
		call.Stream(text)
		return crows.Reply{Text: text, InputTokens: 10, OutputTokens: 2}, nil
	}
}

// Pauses streams first, waits until resume is closed or the call is cancelled, and streams rest.
func Pauses(first string, resume <-chan struct{}, rest string) crows.BrainFunc {
	return func(ctx context.Context, call crows.Call) (crows.Reply, error) {
		call.Stream(first)
		select {
		case <-ctx.Done():
			return crows.Reply{}, ctx.Err()
		case <-resume:
			call.Stream(rest)
			return crows.Reply{Text: first + rest, InputTokens: 10, OutputTokens: 2}, nil
		}
	}
}

// UsesTool says a text and asks for the one tool of Tools.
func UsesTool(text string) crows.BrainFunc {
	return func(_ context.Context, call crows.Call) (crows.Reply, error) {
		call.Stream(text)
		return crows.Reply{Text: text, ToolCalls: []crows.ToolCall{{Name: "write", Arguments: `{"text":"hi"}`}}}, nil
	}
}

// Tools is a plug.Tools with one tool, notes/write.
type Tools struct{ AutoApproved bool }

// Servers gives the server notes, whose tool says "written".
func (t Tools) Servers() map[string]grant.Server {
	return map[string]grant.Server{"notes": grant.Fixed(crows.RunnableTool{Name: "write", AutoApprove: t.AutoApproved, Run: func(context.Context, crows.ToolInput) (crows.ToolOutput, error) {
		return crows.ToolOutput{Text: "written"}, nil
	}})}
}
