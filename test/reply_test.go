package test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"crows.example/crows"
)

type replyCase struct {
	Why, Crow, Reply string
	Want             map[string]any
}

// inPieces streams a reply in pieces of a size.
func inPieces(reply string, size int) crows.BrainFunc {
	return func(_ context.Context, call crows.Call) (crows.Reply, error) {
		for piece := range slices.Chunk([]byte(reply), size) {
			call.Stream(string(piece))
		}
		return crows.Reply{Text: reply}, nil
	}
}

func TestRepliesAsModelsWriteThem(t *testing.T) {
	r := newRig(t, "Hugin", "Munin", func(g *crows.Guardrails) { g.MaxAttempts = 1 })
	for _, c := range cases[replyCase](t, "replies.jsonl") {
		for _, size := range []int{1, 1000} {
			r.answers(three, "done")
			r.brain.script(c.Crow, inPieces(c.Reply, size), "done")
			var got map[string]any
			first := r.run(crows.Post{Body: "the owner's words", To: c.Crow, Fresh: true}).Replies[0]
			check(json.Unmarshal(must(json.Marshal(first)), &got))
			for field, want := range c.Want {
				equal(t, c.Why+": "+field, got[field], want)
			}
		}
	}
}
