package test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
)

// notebook is a tool server. Only "write" needs approval.
type notebook struct {
	mu  sync.Mutex
	ran []string
}

func (n *notebook) tools() (tools []crows.RunnableTool) {
	for _, name := range []string{"read", "write", "hang", "fail", "flood"} {
		tools = append(tools, crows.RunnableTool{Name: name, AutoApprove: name != "write", Run: func(ctx context.Context, _ crows.ToolInput) (crows.ToolOutput, error) {
			text, err := n.run(ctx, "notes/"+name)
			return crows.ToolOutput{Text: text}, err
		}})
	}
	return tools
}

func (n *notebook) run(ctx context.Context, id string) (string, error) {
	n.mu.Lock()
	n.ran = append(n.ran, id)
	n.mu.Unlock()
	switch id {
	case "notes/hang":
		<-ctx.Done()
		return "", ctx.Err()
	case "notes/fail":
		return "", errors.New("the note is locked")
	case "notes/flood":
		return strings.Repeat("word ", 100_000), nil
	}
	return "buy walnuts", nil
}

func using(names ...string) (reply crows.Reply) {
	for _, name := range names {
		reply.ToolCalls = append(reply.ToolCalls, crows.ToolCall{Name: name, Arguments: `{"text":"hi"}`})
	}
	return reply
}

func withTools(t *testing.T, settings ...any) (*rig, *notebook) {
	book := &notebook{}
	r := newRig(t, append(settings, three, crows.WithTools("notes", book.tools()...))...)
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Tools: []string{"notes"}}))
	return r, book
}

func TestTools(t *testing.T) {
	bubble(t, "every outcome goes back to the model", func(t *testing.T) {
		r, book := withTools(t)
		step := using("read", "fail", "burn", "flood", "read")
		step.ToolCalls[4].Arguments, step.Opaque = `{"text":`, json.RawMessage(`{"signature":"s"}`)
		r.brain.script("Hugin", step, "walnuts")
		thread := r.ask("@Hugin go")
		equal(t, "replies", shape(thread), "Hugin deliver")
		equal(t, "ran", book.ran, []string{"notes/read", "notes/fail", "notes/flood"})
		holds(t, r.brain.last().prompt, "buy walnuts", "the note is locked", `no tool named "burn"`, "Cut here", "not a JSON object")
		equal(t, "what the provider wants back", r.brain.last().Chat[1].Opaque, step.Opaque)
		equal(t, "traced tools", len(must(r.Trace(r.ctx, "n", thread.Message.ID))[0].Tools), 5)
	})
	bubble(t, "an approval holds no slot and no clock, and survives a restart", func(t *testing.T) {
		r, book := withTools(t, oneSlot)
		r.answers(three, "yes")
		r.brain.script("Hugin", using("write", "write"), "written")
		message := r.start("@Hugin go")
		synctest.Wait()
		r.ask("@Munin meanwhile")
		<-time.After(time.Hour)
		approvals := must(r.Approvals(r.ctx))
		equal(t, "the approval", []any{approvals[0].Tool, approvals[0].Arguments}, []any{"write", map[string]any{"text": "hi"}})
		check(r.Approve(r.ctx, approvals[0].ID, false))
		equal(t, "deciding twice", crows.CodeOf(r.Approve(r.ctx, approvals[0].ID, true)), crows.CodeNotFound)
		r.restart()
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		equal(t, "replies", shape(r.wait(message)), "Hugin deliver")
		equal(t, "ran", book.ran, []string{"notes/write"})
		holds(t, r.brain.last().prompt, "did not allow", "buy walnuts")
	})
	bubble(t, "a long wait for approval is no timeout", func(t *testing.T) {
		r, _ := withTools(t)
		r.brain.script("Hugin", using("write"), "written")
		message := r.start("@Hugin go")
		<-time.After(time.Hour)
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		equal(t, "replies", shape(r.wait(message)), "Hugin deliver")
	})
	bubble(t, "cancelling withdraws an approval", func(t *testing.T) {
		r, book := withTools(t)
		r.brain.script("Hugin", using("write"))
		message := r.start("@Hugin go")
		synctest.Wait()
		id := must(r.Approvals(r.ctx))[0].ID
		must(r.Cancel(r.ctx, "n", message.ID))
		equal(t, "approving", crows.CodeOf(r.Approve(r.ctx, id, true)), crows.CodeNotFound)
		equal(t, "ran", book.ran, nil)
	})
	bubble(t, "a crash never runs a tool twice", func(t *testing.T) {
		r, book := withTools(t)
		r.brain.script("Hugin", using("hang"), "unsure")
		message := r.start("@Hugin go")
		synctest.Wait()
		r.restart()
		equal(t, "replies", shape(r.wait(message)), "Hugin deliver")
		equal(t, "ran", book.ran, []string{"notes/hang"})
		holds(t, r.brain.last().prompt, "outcome is unknown")
	})
	bubble(t, "a tool that hangs after a restart times out", func(t *testing.T) {
		r, _ := withTools(t)
		r.brain.script("Hugin", using("write", "hang"))
		message := r.start("@Hugin go")
		synctest.Wait()
		r.restart()
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		<-time.After(time.Hour)
		equal(t, "replies", shape(must(r.Thread(r.ctx, "n", message.ID))), "Hugin timeout")
	})
	bubble(t, "large results leave room for the answer", func(t *testing.T) {
		r, _ := withTools(t)
		r.brain.script("Hugin", using("flood"), using("flood"), using("flood"), using("flood"), using("read"), "walnuts")
		equal(t, "replies", shape(r.ask("@Hugin go")), "Hugin deliver")
		holds(t, r.brain.last().prompt, "buy walnuts")
	})
	bubble(t, "a loop ends", func(t *testing.T) {
		r, _ := withTools(t, func(g *crows.Guardrails) { g.MaxCallsPerThread = 5 })
		r.brain.script("Hugin", using("read"))
		equal(t, "replies", shape(r.ask("@Hugin go")), "Hugin budget")
		equal(t, "calls", len(r.brain.heard()), 5)
	})
}
