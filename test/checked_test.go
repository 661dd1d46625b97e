package test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
)

const (
	falseQuote = `It "lasts two whole years" [1].`
	trueQuote  = `It "lasts sixteen weeks" [1].`
	askLeave   = "How long is parental leave?"
)

func withLeave(t *testing.T, settings ...any) *rig {
	r := newRig(t, append(settings, three)...)
	must(r.View().Library.PutDocument(r.ctx, "n", crows.Upload{Name: "leave.md", Data: []byte("Parental leave lasts sixteen weeks.")}, ""))
	return r
}

// saying answers each call by its prompt.
func saying(say func(prompt string) string) crows.BrainFunc {
	return func(_ context.Context, call crows.Call) (crows.Reply, error) {
		return crows.Reply{Text: say(call.Chat[0].Text())}, nil
	}
}

func stepsOf(written string) (steps []crows.Step) {
	check(json.Unmarshal([]byte(written), &steps))
	return steps
}

func TestAFlawedAnswerGoesBackOnceAlsoThroughACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := withLeave(t)
		r.brain.script("Hugin", falseQuote, gated(nil, ""), trueQuote)
		message := r.start("@Hugin " + askLeave)
		synctest.Wait()
		r.restart()
		answer := lastReply(r.wait(message))
		equal(t, "the answer", []any{answer.Body, answer.Flaws, answer.Citations[0].Quote}, []any{trueQuote, []crows.Flaw(nil), "found"})
		holds(t, r.brain.last().prompt, falseQuote, "is not in [1]", "sixteen weeks")
		traced := must(r.Trace(r.ctx, "n", message.ID))
		equal(t, "messages in the traced calls", []int{len(traced[0].Messages), len(traced[1].Messages)}, []int{1, 3})
		equal(t, "their flaws", []int{len(traced[0].Flaws), len(traced[1].Flaws)}, []int{1, 0})
		holds(t, r.brain.last().prompt, traced[1].Messages[0].Content, traced[1].Messages[2].Content)

		r.brain.script("Munin", falseQuote)
		answer = lastReply(r.ask("@Munin " + askLeave))
		equal(t, "flawed twice", []any{answer.Flaws[0].Kind, len(r.brain.heard("Munin"))}, []any{"quote", 2})
		r.brain.script("Soot", falseQuote)
		answer = lastReply(r.run(crows.Post{Body: "@Soot " + askLeave, Mode: crows.Conspiracy, Invited: new(1)}))
		equal(t, "a lens", []any{answer.Flaws[0].Kind, len(r.brain.heard("Soot"))}, []any{"quote", 1})
	})
}

func TestAFlawedAnswerIsKeptWhereNoCallIsLeft(t *testing.T) {
	r := withLeave(t, func(g *crows.Guardrails) { g.MaxCallsPerThread = 1 })
	r.brain.script("Hugin", falseQuote)
	answer := lastReply(r.ask("@Hugin " + askLeave))
	equal(t, "the answer", []any{answer.Body, len(answer.Flaws)}, []any{falseQuote, 1})
}

func TestAReviewerGetsTheSourcesAndNoFlawedDraft(t *testing.T) {
	r := withLeave(t)
	r.brain.script("Hugin", falseQuote)
	post := crows.Post{Body: askLeave, Fresh: true, Steps: stepsOf(`[{"id":"a","crow":"Hugin","task":"x","reviewer":"Soot"},{"id":"b","crow":"Munin","task":"x","after":["a"]}]`)}
	equal(t, "flawed", []any{outcomes(r.run(post)), len(r.brain.heard())}, []any{"a unapproved, b skipped", 3})

	// Nothing in this request finds the document, so only the draft leads to it.
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Tools: []string{"documents"}}))
	search := crows.Reply{ToolCalls: []crows.ToolCall{{Name: "search_documents", Arguments: `{"query":"parental leave"}`}}}
	r.brain.script("Hugin", search, "Four months [1].")
	r.brain.script("Soot", "REVIEW: approve")
	post.Body, post.Steps = "go", post.Steps[:1]
	equal(t, "sound", outcomes(r.run(post)), "a done")
	holds(t, r.brain.heard("Soot")[0].prompt, "Parental leave lasts sixteen weeks.")
}

func TestOnlyTheBranchThatIsTakenRuns(t *testing.T) {
	r := newRig(t, three)
	r.answers(three, "done")
	r.brain.script("Munin", `{"kind": "grumble"}`, "Here:\n```json\n"+`{"Kind": "Bug", "parts": ["oven", "till"], "none": [], "extra": 1}`+"\n```")
	thread := r.run(job(stepsOf(`[
		{"id":"sort","crow":"Munin","task":"x","fields":{"kind":["bug","question"],"parts":"list","none":"list"},"file":"sort.json"},
		{"id":"fix","crow":"Hugin","task":"x","when":{"Sort.kind":"BUG"},"each":"sort.parts"},
		{"id":"idle","crow":"Hugin","task":"x","each":"sort.none"},
		{"id":"answer","crow":"Hugin","task":"x","when":{"sort.kind":["question"]}},
		{"id":"tell","crow":"Hugin","task":"x","after":["answer"]},
		{"id":"reply","crow":"Soot","task":"x","after":["fix","answer","idle"]}]`)...))
	equal(t, "outcomes", outcomes(thread), "answer unneeded, fix done, idle done, reply done, sort done, tell unneeded")
	equal(t, "the data", string(thread.Replies[0].Data), `{"kind":"bug","parts":["oven","till"],"none":[]}`)
	equal(t, "the end", []any{lastReply(thread).Kind, len(r.brain.heard("Hugin")), thread.Results()[0].Step}, []any{crows.Deliver, 2, "reply"})
	asked := r.brain.heard("Munin")[1]
	holds(t, asked.prompt+string(asked.Schema), "grumble", `"enum":["bug","question"]`, `exactly one of`)
	_, file, _ := r.Attachment(r.ctx, "n", thread.Replies[0].ID, 0)
	equal(t, "the file is JSON", json.Valid(file), true)
}

func TestAFlawedItemIsPassedOn(t *testing.T) {
	r := newRig(t, three, oneSlot)
	r.brain.script("Munin", `["a", "b"]`)
	r.brain.script("Soot", "sum")
	r.brain.script("Hugin", saying(func(prompt string) string {
		return map[bool]string{true: `{"n": 1}`, false: "no idea"}[strings.Contains(prompt, ">\na\n<")]
	}))
	thread := r.run(job(stepsOf(`[{"id":"list","crow":"Munin","task":"x"},{"id":"count","crow":"Hugin","task":"x","each":"list","fields":{"n":"number"}},{"id":"sum","crow":"Soot","task":"x","after":["count"]}]`)...))
	equal(t, "outcomes", []any{outcomes(thread), len(r.brain.heard("Hugin"))}, []any{"count unapproved, list done, sum done", 4})
	holds(t, r.brain.last().prompt, `item="2" flaws="The reply has no JSON object`, `{"n": 1}`)
}

func TestFieldsOnADirectRequest(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Quill", relayToHugin)
	r.brain.script("Hugin", `{"urgent": "true"}`)
	post := crows.Post{Body: "sort this", Fields: crows.Fields{{Name: "urgent", Spec: `"boolean"`}}}
	equal(t, "through a relay", string(lastReply(r.run(post)).Data), `{"urgent":true}`)
	equal(t, "Quill's schema", r.brain.heard("Quill")[0].Schema == nil, true)
	holds(t, r.brain.last().text(), `"urgent": true or false`, "!KIND")
	post.Body = "@all sort this"
	_, err := r.Post(r.ctx, "n", post)
	holds(t, fmt.Sprint(err), "fields belong to a request to one crow")
}

func TestATraceSaysThatALateReplyWasNotUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, "Hugin"), make(chan struct{})
		r.brain.script("Hugin", crows.BrainFunc(func(context.Context, crows.Call) (crows.Reply, error) {
			<-gate
			return crows.Reply{Text: "late"}, nil
		}))
		message := r.send(crows.Post{Body: "@Hugin go"})
		synctest.Wait()
		must(r.Cancel(r.ctx, "n", message.ID))
		close(gate)
		synctest.Wait()
		holds(t, must(r.Trace(r.ctx, "n", message.ID))[0].Error, "not used")
	})
}
