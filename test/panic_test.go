package test

import (
	"bytes"
	"context"
	"log/slog"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

var panickyTool = crows.RunnableTool{Name: "boom", AutoApprove: true, Run: func(context.Context, crows.ToolInput) (crows.ToolOutput, error) {
	panic("in the tool")
}}

// panickyStore panics whenever a turn is dispatched to this crow.
type panickyStore struct {
	store.Store

	crow string
}

type panickyTx struct {
	store.Tx

	crow string
}

func (s panickyStore) Write(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Write(ctx, func(tx store.Tx) error { return fn(panickyTx{tx, s.crow}) })
}

func (tx panickyTx) Dispatch(turn record.Turn) error {
	if turn.Crow == tx.crow {
		panic("in the commit")
	}
	return tx.Tx.Dispatch(turn)
}

func TestAPanicStallsOnlyItsTurn(t *testing.T) {
	var log bytes.Buffer
	r := newRig(t, three, oneSlot, crows.WithTools("s", panickyTool), crows.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	r.store = store.Wrap(panickyStore{store.Unwrap(r.store), "Soot"})
	r.restart()
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Munin", Prompt: "x", Tools: []string{"s"}}))
	r.brain.script("Hugin", crows.BrainFunc(func(context.Context, crows.Call) (crows.Reply, error) { panic("in the brain") }), "Mended.")
	r.brain.script("Munin", crows.Reply{ToolCalls: []crows.ToolCall{{Name: "boom"}}})
	r.brain.script("Quill", `RELAY {"crow":"Soot"}`)
	for crow, where := range map[string]string{"Hugin": "in the brain", "Munin": "in the tool", "Quill": "in the commit"} {
		thread := r.ask("@" + crow + " go")
		equal(t, where, shape(thread), crow+" model_error")
		holds(t, lastReply(thread).Body, where)
		holds(t, log.String(), where, "panic_test.go")
	}
	r.restart()
	equal(t, "turns left for the next start", must(r.View().Threads.Backlog(r.ctx)), 0)
	equal(t, "afterwards", shape(r.ask("@Hugin go")), "Hugin deliver")
}
