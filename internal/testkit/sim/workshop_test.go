package sim

import (
	"context"
	"encoding/json"
	"sync"

	"crows.example/crows/internal/plug"
)

// workshop has two tools, of which "cut" needs an approval. It notes each run that should not be.
type workshop struct {
	mu      sync.Mutex
	allowed map[string]bool // by the "call" of the arguments, which is unique
	ran     map[string]bool
	wrongs  []string
}

func newWorkshop() *workshop { return &workshop{allowed: map[string]bool{}, ran: map[string]bool{}} }

func (*workshop) Offer(context.Context, []string) ([]plug.Tool, error) {
	return []plug.Tool{{ID: "shop/look", Name: "look", AutoApproved: true}, {ID: "shop/cut", Name: "cut"}}, nil
}

func (w *workshop) allow(call string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.allowed[call] = true
}

func (w *workshop) Run(_ context.Context, id string, arguments json.RawMessage) (string, error) {
	var args struct{ Call string }
	check(json.Unmarshal(arguments, &args))
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ran[args.Call] {
		w.wrongs = append(w.wrongs, args.Call+" ran twice")
	}
	if id == "shop/cut" && !w.allowed[args.Call] {
		w.wrongs = append(w.wrongs, args.Call+" ran without an approval")
	}
	w.ran[args.Call] = true
	return "done", nil
}
