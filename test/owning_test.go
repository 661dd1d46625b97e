package test

import (
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
)

func TestErasingAnyVersionErasesAll(t *testing.T) {
	for chosen := range 3 {
		t.Run(fmt.Sprint("version ", chosen+1), func(t *testing.T) {
			r := newRig(t, three)
			r.brain.script("Quill", `RELAY {"crow":"Hugin","task":"guard `+marker+`"}`)
			r.brain.script("Hugin", "guarded")
			post, versions := crows.Post{Body: "the safe opens with " + marker, Attachments: notes(marker)}, []crows.Message{}
			for range 3 {
				versions = append(versions, r.run(post).Message)
				post.Replaces = versions[len(versions)-1].ID
			}
			equal(t, "erased", must(r.Erase(r.ctx, "n", versions[chosen].ID)).ID, versions[chosen].ID)
			equal(t, "found", len(must(r.View().Log.Search(r.ctx, marker, "n", 0))), 0)
			for where, text := range r.traces() {
				equal(t, "it is left in "+where, strings.Contains(text, marker), false)
			}
		})
	}
}

func TestErasingAnAnswerLeavesTheEditOfItsQuestion(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Hugin", "yes")
	first := r.ask("@Hugin ready?")
	edit := r.run(crows.Post{Body: "@Hugin set?", Replaces: first.Message.ID})
	must(r.Erase(r.ctx, "n", lastReply(first).ID))
	equal(t, "the edit", r.wait(edit.Message), edit)
}
