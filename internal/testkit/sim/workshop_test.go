package sim

import (
	"context"
	"encoding/json"
	"sync"

	"crows.example/crows"
)

// workshop has two tools, of which "cut" needs an approval. It notes each run that should not be.
type workshop struct {
	mu      sync.Mutex
	allowed map[string]bool // by the "call" of the arguments, which is unique
	ran     map[string]bool
	wrongs  []string
}

func newWorkshop() *workshop { return &workshop{allowed: map[string]bool{}, ran: map[string]bool{}} }

func (w *workshop) option() crows.Option {
	tool := func(name string) crows.RunnableTool {
		return crows.RunnableTool{Name: name, AutoApprove: name == "look", Run: func(_ context.Context, in crows.ToolInput) (crows.ToolOutput, error) {
			w.run(name, in.Arguments)
			return crows.ToolOutput{Text: "done"}, nil
		}}
	}
	return crows.WithTools("shop", tool("look"), tool("cut"))
}

func (w *workshop) allow(call string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.allowed[call] = true
}

func (w *workshop) run(name string, arguments json.RawMessage) {
	var args struct{ Call string }
	check(json.Unmarshal(arguments, &args))
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ran[args.Call] {
		w.wrongs = append(w.wrongs, args.Call+" ran twice")
	}
	if name == "cut" && !w.allowed[args.Call] {
		w.wrongs = append(w.wrongs, args.Call+" ran without an approval")
	}
	w.ran[args.Call] = true
}
