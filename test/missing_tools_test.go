package test

import (
	"strings"
	"testing"

	"crows.example/crows"
)

func TestAnAnswerSaysWhenItsCrowLackedTools(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "It is sunny.")
	equal(t, "notes", len(lastReply(r.ask("@Hugin weather?")).Notes), 0)
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "You look things up.", Tools: []string{"weather"}}))
	holds(t, strings.Join(lastReply(r.ask("@Hugin weather?")).Notes, " "), "tools were not available")
}
