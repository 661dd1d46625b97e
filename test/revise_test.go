package test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
)

func (r *rig) revise(draft crows.Message, note string) crows.Thread {
	return r.wait(must(r.View().Threads.Revise(r.ctx, "n", draft.ID, note)).Message)
}

// rounds says of each reply whose step it is, and in which round.
func rounds(replies []crows.Message) string {
	var all []string
	for _, m := range replies {
		all = append(all, fmt.Sprintf("%s%d:%s", m.Step, m.Round, m.Author))
	}
	return strings.Join(all, " ")
}

const chain = `[{"id": "facts", "crow": "Munin", "task": "Find."},
	{"id": "draft", "crow": "Hugin", "task": "Write.", "after": ["facts"], "reviewer": "Munin"},
	{"id": "tell", "crow": "Soot", "task": "Tell.", "after": ["draft"]}]`

func TestARevisionRunsItsStepAndTheStepsAfterIt(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Munin", "facts", "REVIEW: approve")
	r.brain.script("Hugin", "thrice a week", "twice a week", "three times a week")
	r.brain.script("Soot", "told")
	first := r.run(crows.Post{Body: "go", Steps: stepsOf(chain)})
	r.revise(first.Replies[3], "in-one-line")
	second := r.revise(first.Replies[1], "make-it-twice")
	equal(t, "what ran", rounds(second.Replies[5:]), "tell1:owner tell2:Soot 0:Quill draft1:owner draft2:Hugin draft2:Munin tell3:Soot 0:Quill")
	equal(t, "what the closings replace", []string{second.Replies[7].Replaces, lastReply(second).Replaces}, []string{first.Replies[4].ID, second.Replies[7].ID})
	holds(t, r.brain.heard("Hugin")[1].prompt, "thrice a week", "make-it-twice")
	holds(t, r.brain.last().prompt, "twice a week", "in-one-line")
	equal(t, "the last step sees an old draft", strings.Contains(r.brain.last().prompt, "thrice"), false)

	third := r.revise(first.Replies[1], "plainer")
	prompt := r.brain.heard("Hugin")[2].prompt
	equal(t, "it is written from the first draft alone", []bool{strings.Contains(prompt, "thrice a week"), strings.Contains(prompt, "twice a week")}, []bool{true, false})
	equal(t, "the result", rounds(third.Results()), "tell4:Soot")

	for what, c := range map[string]struct {
		id, note string
		code     crows.Code
	}{
		"no note": {first.Replies[1].ID, " ", crows.CodeInvalid}, "a review": {first.Replies[2].ID, "x", crows.CodeInvalid},
		"the request": {first.Message.ID, "x", crows.CodeInvalid}, "an outdated draft": {first.Replies[3].ID, "x", crows.CodeConflict},
	} {
		equal(t, what, codeOf(r.View().Threads.Revise(r.ctx, "n", c.id, c.note)), c.code)
	}
}

func TestARevisedListLeavesNothingOfItsOldItems(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Hugin", "- rye\n- oat\n- spelt", "- barley")
	r.brain.script("Soot", "said")
	first := r.run(crows.Post{Body: "go", Steps: stepsOf(`[{"id": "list", "crow": "Hugin", "task": "List."}, {"id": "each", "crow": "Soot", "task": "Say.", "each": "list"}]`)})
	second := r.revise(first.Replies[0], "only barley")
	equal(t, "the results", rounds(second.Results()), "each2:Soot")
	must(r.Erase(r.ctx, "n", first.Replies[0].ID))
	equal(t, "the erased list is in a trace", strings.Contains(fmt.Sprint(must(r.Trace(r.ctx, "n", first.Message.ID))), "spelt"), false)
	must(r.Erase(r.ctx, "n", first.Message.ID))
	equal(t, "revising an erased run", codeOf(r.View().Threads.Revise(r.ctx, "n", second.Results()[0].ID, "x")), crows.CodeInvalid)
}

func TestARevisionOutlastsAStopAndACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.brain.script("Munin", "facts", "REVIEW: approve")
		r.brain.script("Soot", gated(nil, ""), "told")
		r.brain.script("Hugin", "one", gated(nil, ""), gated(nil, ""), "two")
		request := r.send(crows.Post{Body: "go", Steps: stepsOf(chain)})
		synctest.Wait()
		draft := must(r.Cancel(r.ctx, "n", request.ID)).Replies[1]
		must(r.View().Threads.Revise(r.ctx, "n", draft.ID, "again"))
		equal(t, "a second click", codeOf(r.View().Threads.Revise(r.ctx, "n", draft.ID, "again")), crows.CodeConflict)
		synctest.Wait()
		stopped := must(r.Cancel(r.ctx, "n", request.ID))
		equal(t, "results while it is stopped", len(stopped.Results()), 0)
		must(r.Retry(r.ctx, "n", request.ID))
		synctest.Wait()
		r.restart()
		done := r.wait(request)
		equal(t, "what the retry ran", rounds(done.Replies[len(stopped.Replies):]), "draft2:Hugin draft2:Munin tell2:Soot 0:Quill")
		equal(t, "the end", []any{done.Retryable, lastReply(done).Replaces}, []any{false, lastReply(stopped).ID})
	})
}
