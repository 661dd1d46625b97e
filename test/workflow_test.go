package test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
)

func step(id, crow string, after ...string) crows.Step {
	return crows.Step{ID: id, Crow: crow, Task: "task-of-" + id, After: after}
}

func with(s crows.Step, change func(*crows.Step)) crows.Step {
	change(&s)
	return s
}

func job(steps ...crows.Step) crows.Post { return crows.Post{Body: "the-job @Soot", Steps: steps} }

// outcomes gives "id outcome" for each step of a closed workflow, by id.
func outcomes(thread crows.Thread) string {
	var parts []string
	for id, outcome := range lastReply(thread).Outcome {
		parts = append(parts, id+" "+string(outcome))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func TestAStepSeesItsInputsWholeAndNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, three), make(chan struct{})
		r.brain.script("Munin", gated(gate, "KIND: claim\nthe-facts"))
		r.brain.script("Soot", gated(gate, relayToHugin))
		r.brain.script("Hugin", "the-draft", "the-end")
		post := job(step("end", "hugin", "Draft"), step("facts", "Munin"), step("risks", "Soot"), step("draft", "Hugin", "facts", "risks"))
		post.Attachments = notes("the-brief")
		message := r.send(post)
		synctest.Wait()
		equal(t, "calls at once", len(r.brain.heard()), 2)
		equal(t, "a plain reply", r.send(crows.Post{Body: "steer-left", RefersTo: message.ID}).Kind, crows.Say)
		for body, asked := range map[string][]string{"no": {}, "@Soot why?": {"Soot"}, "and you, @Quill?": {"Quill"}} {
			equal(t, body, must(r.View().Posts.Plan(r.ctx, "n", crows.Post{Body: body, RefersTo: message.ID})).Asked, asked)
		}
		r.say("idle-talk")
		close(gate)
		thread := r.wait(message)
		equal(t, "replies", sortedShape(thread), "Hugin deliver, Hugin deliver, Munin deliver, Quill deliver, Soot deliver")
		equal(t, "outcomes", outcomes(thread), "draft done, end done, facts done, risks done")
		equal(t, "a reply afterwards", must(r.View().Posts.Plan(r.ctx, "n", crows.Post{RefersTo: thread.Results()[0].ID})).Asked, []string{"Hugin"})
		calls := r.brain.heard("Hugin")
		holds(t, calls[0].prompt, "the-job", "the-brief", "task-of-draft", "the-facts", "RELAY", "steer-left", "!idle-talk", "!task-of-facts")
		holds(t, calls[1].prompt, `step="draft">`+"\nthe-draft", "steer-left", "!the-facts")
		traced := must(r.Trace(r.ctx, "n", message.ID))
		equal(t, "the trace", traced[3].Messages[0].Content, calls[1].prompt)
	})
}

func TestAStepThatCannotBeWholeStalls(t *testing.T) {
	r := newRig(t, three, smallContext)
	r.brain.script("Munin", strings.Repeat("word ", 3000))
	r.brain.script("Soot", crows.Reply{Text: "half", Truncated: true})
	thread := r.run(job(step("long", "Munin"), step("next", "Hugin", "long"), step("cut", "Soot"), step("last", "Hugin", "cut")))
	equal(t, "outcomes", outcomes(thread), "cut stalled, last skipped, long done, next stalled")
	equal(t, "the closing", lastReply(thread).Stall, crows.StallTooLong)
}

func TestReviewsAndConfirmations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		ada, bob := must(r.SignIn(r.ctx, must(r.AddPerson(r.ctx, "ada")))), must(r.SignIn(r.ctx, must(r.AddPerson(r.ctx, "bob"))))
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{People: &[]string{"ada", "bob"}}))
		r.brain.script("Hugin", "draft-1", "draft-2", "draft-3", "```md\ndraft-4\n```")
		r.brain.script("Soot", "Too long.", "REVIEW: approve", "Too dull.\nREVIEW: revise", "**Review:** Approved (at last).")
		r.brain.script("Munin", "published")
		draft := with(step("draft", "Hugin"), func(s *crows.Step) { s.Reviewer, s.Revisions, s.Confirm, s.File = "Soot", new(1), true, "out/post.md" })
		message := must(ada.Post(r.ctx, "n", job(draft, step("publish", "Munin", "draft")))).Message
		synctest.Wait()
		waiting := must(ada.Approvals(r.ctx))[0]
		equal(t, "what waits", []string{waiting.Step, waiting.Crow, waiting.Text}, []string{"draft", "Hugin", "draft-2"})
		equal(t, "another person", []any{len(must(bob.Approvals(r.ctx))), crows.CodeOf(bob.Approve(r.ctx, waiting.ID, true))}, []any{0, crows.CodeForbidden})
		check(ada.Decide(r.ctx, waiting.ID, crows.Decision{Note: "mention-rye"}))
		equal(t, "twice", crows.CodeOf(ada.Approve(r.ctx, waiting.ID, true)), crows.CodeNotFound)
		synctest.Wait()
		holds(t, r.brain.heard("Hugin")[3].prompt, "draft-3", "Too dull.", "mention-rye", "!draft-2", "!Too long.")
		r.restart()
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		thread := r.wait(message)
		equal(t, "outcomes", outcomes(thread), "draft done, publish done")
		holds(t, r.brain.last().prompt, "draft-4", "!draft-3", "!mention-rye", "!<attachment")
		file, data, err := r.Attachment(r.ctx, "n", thread.Replies[7].ID, 0)
		equal(t, "the file", []any{file.Name, string(data), err}, []any{"out/post.md", "draft-4\n", nil})
		r.ask("@Munin and now?")
		holds(t, r.brain.last().prompt, "draft-4", "!draft-3", "!Too dull.")
	})
}

func TestWhatIsNotApprovedGoesNoFurther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.answers(three, "I would not approve.")
		message := r.send(job(with(step("a", "Hugin"), func(s *crows.Step) { s.Reviewer = "any" }), step("b", "Soot", "a"), with(step("c", "Soot"), func(s *crows.Step) { s.Confirm = true })))
		synctest.Wait()
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, false))
		thread := r.wait(message)
		equal(t, "outcomes", outcomes(thread), "a unapproved, b skipped, c unapproved")
		equal(t, "drafts, reviews and a retry", []any{len(r.brain.heard("Hugin")), len(r.brain.heard("Munin")), thread.Retryable}, []any{3, 3, false})
	})
}

func TestAReviewThatIsCutOffApprovesNothing(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Hugin", "the-draft")
	r.brain.script("Soot", crows.Reply{Text: "I could end with REVIEW: approve, but the", Truncated: true})
	equal(t, "outcomes", outcomes(r.run(job(crows.Step{ID: "a", Crow: "Hugin", Task: "x", Reviewer: "Soot", Revisions: new(0)}))), "a unapproved")
}

func TestEachItemAndEachFile(t *testing.T) {
	r := newRig(t, three, oneSlot, func(g *crows.Guardrails) { g.MaxCallsPerWorkflow = 4 })
	r.brain.script("Munin", "1. quince\n2. medlar\n3. damson")
	r.brain.script("Hugin", "jam")
	r.brain.script("Soot", "sum")
	each := func(of string) crows.Step {
		return with(step("jam", "Hugin"), func(s *crows.Step) { s.Each, s.File = of, "jam.txt" })
	}
	thread := r.run(job(step("list", "Munin"), each("list"), step("sum", "Soot", "jam")))
	equal(t, "too many items", []any{lastReply(thread).Stall, outcomes(thread)}, []any{crows.StallBudget, "jam stalled, list done, sum skipped"})
	r.limits.MaxCallsPerWorkflow = 5
	r.restart()
	thread = r.retry(thread.Message)
	equal(t, "with more room", outcomes(thread), "jam done, list done, sum done")
	holds(t, r.brain.last().prompt, `item="1"`, `item="3"`, "!quince")
	second := thread.Replies[slices.IndexFunc(thread.Replies, func(m crows.Message) bool { return m.Item == 2 })]
	equal(t, "an item's file", second.Attachments[0].Name, "jam-2.txt")
	for _, call := range r.brain.heard("Hugin") {
		equal(t, "items seen", strings.Count(call.prompt, "quince")+strings.Count(call.prompt, "medlar")+strings.Count(call.prompt, "damson"), 1)
	}

	post := job(each("attachments"), step("sum", "Soot", "jam"))
	post.Fresh = true
	equal(t, "with no file", codeOf(r.Post(r.ctx, "n", post)), crows.CodeInvalid)
	change := func(path string) string {
		return "diff --git a/" + path + " b/" + path + "\n--- a/" + path + "\n+++ b/" + path + "\n@@ -0,0 +1 @@\n" + strings.Repeat("+in "+path+"\n", 2000)
	}
	post.Attachments = notes(change("a.go") + change("b.go") + change("c.go"))
	equal(t, "a diff larger than the context", outcomes(r.run(post)), "jam done, sum done")
	holds(t, r.brain.last().prompt, "a.go, b.go, c.go", `item="2" file="b.go"`, "!+in")
	for _, call := range r.brain.heard("Hugin")[3:] {
		equal(t, "lines seen", strings.Count(call.prompt, "+in "), 2000)
	}
}

func TestAStoppedWorkflowGoesOnFromThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.brain.script("Munin", "done")
		r.brain.script("Soot", gated(nil, ""), errors.New("no key"), "done")
		r.brain.script("Hugin", "done")
		message := r.send(job(step("a", "Munin"), step("b", "Soot", "a"), step("c", "Hugin", "b")))
		synctest.Wait()
		thread := must(r.Cancel(r.ctx, "n", message.ID))
		equal(t, "stopped", []any{shape(thread), outcomes(thread)}, []any{"Munin deliver, Soot cancelled, Quill cancelled", "a done, b stalled, c skipped"})
		equal(t, "stalled", lastReply(r.retry(message)).Stall, crows.StallModelError)
		equal(t, "resumed", outcomes(r.retry(message)), "a done, b done, c done")
		equal(t, "the first step's calls", len(r.brain.heard("Munin")), 1)
	})
}

func TestAWorkflowHasItsOwnCapOnCalls(t *testing.T) {
	r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.MaxCallsPerThread, g.MaxCallsPerWorkflow = 1, 2 })
	r.brain.script("Hugin", "done")
	thread := r.run(job(step("a", "Hugin"), step("b", "Hugin", "a"), step("c", "Hugin", "b")))
	equal(t, "outcomes", outcomes(thread), "a done, b done, c stalled")
	holds(t, thread.Replies[2].Body, "MaxCallsPerWorkflow")
}

func TestQuillPlans(t *testing.T) {
	r := newRig(t, three)
	r.answers(three, "done")
	unsound := `PLAN {"steps":[{"id":"a","crow":"Gannet","task":"x"}]}`
	r.brain.script("Quill", unsound, `Sure: PLAN {"steps":[{"id":1,"crow":"@munin","task":"first-task"},{"id":2,"crow":"Hugin","task":"second-task","after":1}]}`, unsound)
	thread := r.run(crows.Post{Body: "the-job", Mode: crows.AsWorkflow})
	equal(t, "replies", shape(thread), "Quill request, Munin deliver, Hugin deliver, Quill deliver")
	holds(t, r.brain.heard("Quill")[1].prompt, "Gannet")
	holds(t, r.brain.last().prompt, "the-job", "second-task", "!first-task")
	equal(t, "unsound twice", shape(r.run(crows.Post{Body: "again", Mode: crows.AsWorkflow})), "Quill bad_plan")
	equal(t, "Quill's calls", len(r.brain.heard("Quill")), 4)
}

func TestSavedWorkflows(t *testing.T) {
	r := newRig(t, "Wren")
	r.brain.script("Wren", saying(func(prompt string) string {
		if strings.Contains(prompt, "Debug this code") {
			return `{"findings": []}`
		}
		return "- a point\n\nREVIEW: approve"
	}))
	for _, w := range must(r.View().Catalog.Workflows(r.ctx)) {
		holds(t, outcomes(r.run(crows.Post{Body: "go", Workflow: w.Name, Attachments: notes("text")})), "done", "!skipped", "!stalled", "!unapproved")
	}
	check(r.View().Catalog.DeleteWorkflow(r.ctx, "Write"))
	r.restart()
	equal(t, "left of the built-in ones", len(must(r.View().Catalog.Workflows(r.ctx))), 4)

	must(r.View().Catalog.PutWorkflow(r.ctx, record.Workflow{Name: "mine", Inputs: map[string]*string{"topic": nil, "tone": new("dry")}, Steps: []crows.Step{{ID: "a", Task: `{topic}, {tone}, {"json": {other}}`, File: "{topic}.md"}}}))
	for inputs, fix := range map[*map[string]string]string{{}: "needs the input topic", {"topic": "x", "ton": "y"}: `no input "ton"`, {"topic": "../x"}: "relative path"} {
		_, err := r.Post(r.ctx, "n", crows.Post{Body: "go", Workflow: "mine", Inputs: *inputs})
		holds(t, fmt.Sprint(err), fix)
	}
	message := r.send(crows.Post{Body: "go", Workflow: "MINE", Inputs: map[string]string{"topic": "{tone}"}})
	equal(t, "the task", message.Steps[0].Task, `{tone}, dry, {"json": {other}}`)
	person := must(r.SignIn(r.ctx, must(r.AddPerson(r.ctx, "ada"))))
	equal(t, "a person", []crows.Code{codeOf(person.View().Catalog.Workflow(r.ctx, "mine")), crows.CodeOf(person.View().Catalog.DeleteWorkflow(r.ctx, "mine"))}, []crows.Code{"", crows.CodeForbidden})
}

func TestAnErasedListsItemIsNotSentAgainAfterAToolStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := withTools(t)
		r.brain.script("Munin", "- "+marker)
		r.brain.script("Hugin", using("write"), "done")
		message := r.send(job(step("list", "Munin"), crows.Step{ID: "each", Crow: "Hugin", Task: "x", Each: "list"}))
		synctest.Wait()
		must(r.Erase(r.ctx, "n", r.log()[1].ID))
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		equal(t, "outcomes", outcomes(r.wait(message)), "each stalled, list done")
		equal(t, "calls", len(r.brain.heard("Hugin")), 1)
	})
}

func TestAReplyToALongWorkflowFitsTheContext(t *testing.T) {
	r := newRig(t, three, smallContext)
	r.answers(three, strings.Repeat("word ", 200))
	post := job()
	for i := range 45 {
		post.Steps = append(post.Steps, step(fmt.Sprint("s", i), "Munin"))
	}
	r.run(crows.Post{Body: "@Hugin and so?", RefersTo: lastReply(r.run(post)).ID})
	if size := prompt.CallTokens(r.brain.last().Call); size > 3500 {
		t.Errorf("the prompt has %d tokens", size)
	}
}

func TestAWorkflowIsBoundedWhenItIsPosted(t *testing.T) {
	r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.MaxBacklog = 3 })
	r.brain.script("Hugin", gated(nil, ""))
	r.start("@Hugin go")
	equal(t, "the backlog", codeOf(r.Post(r.ctx, "n", job(step("a", "Hugin"), step("b", "Hugin"), step("c", "Hugin")))), crows.CodeBacklogFull)
	post := job(crows.Step{ID: "a", Task: "x", Each: "attachments"})
	post.Attachments = notes(strings.Repeat("diff --git a b\n", 1001))
	equal(t, "a diff of very many files", codeOf(r.Post(r.ctx, "n", post)), crows.CodeTooLarge)
}

func TestEveryStepIsToldTheInputsAndAMistypedOneIsRefused(t *testing.T) {
	r := newRig(t, three)
	r.answers(three, "REVIEW: approve")
	post := job(with(step("a", "Hugin"), func(s *crows.Step) { s.Reviewer = "Soot" }))
	post.Inputs = map[string]string{"topic": "sourdough"}
	r.run(post)
	for _, call := range r.brain.heard() {
		holds(t, call.prompt, "topic: sourdough")
	}
	for _, typo := range []string{"{topc}", "{Topic}", "{ topic }", "{topci}", "{topics}"} {
		post.Steps[0].Task = "On " + typo
		_, posted := r.Post(r.ctx, "n", post)
		_, saved := r.View().Catalog.PutWorkflow(r.ctx, record.Workflow{Name: "w", Inputs: map[string]*string{"topic": nil}, Steps: post.Steps})
		for _, err := range []error{posted, saved} {
			holds(t, fmt.Sprint(err), `step "a"`, typo, "did you mean {topic}?")
		}
	}
	post.Steps[0].Task = `Keep {type}, {x}, {"topic"} and {topic: 1}.`
	equal(t, "other braces", r.send(post).Steps[0].Task, post.Steps[0].Task)
}

func TestNothingBuildsOnAnErasedDraft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, three), make(chan struct{})
		r.brain.script("Munin", "the-draft")
		r.brain.script("Soot", gated(gate, "done"))
		message := r.send(job(step("a", "Munin"), step("b", "Soot"), step("c", "Hugin", "a", "b"), with(step("d", "Munin"), func(s *crows.Step) { s.Confirm = true })))
		synctest.Wait()
		for _, draft := range r.log()[1:] {
			must(r.Erase(r.ctx, "n", draft.ID))
		}
		close(gate)
		equal(t, "confirming", crows.CodeOf(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true)), crows.CodeConflict)
		check(r.Decide(r.ctx, must(r.Approvals(r.ctx))[0].ID, crows.Decision{Note: "again"}))
		synctest.Wait()
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		thread := r.wait(message)
		equal(t, "outcomes", outcomes(thread), "a done, b done, c stalled, d done")
		holds(t, lastReply(thread).Body, "erased", "!Retry")
	})
}

func TestProgressSaysHowFarEachStepAndItemHasCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.brain.script("Munin", "1. **quince**\n2. medlar")
		r.brain.script("Hugin", gated(nil, ""))
		message := r.send(job(stepsOf(`[{"id":"list","crow":"Munin","task":"x"},{"id":"ask","crow":"Munin","task":"x","confirm":true},
			{"id":"jam","crow":"Hugin","task":"x","each":"list"},{"id":"sum","crow":"Soot","task":"x","after":["jam"]}]`)...))
		progress := func() string {
			synctest.Wait()
			return fmt.Sprint(must(r.View().Threads.Progress(r.ctx, "n", message.ID)).Steps)
		}
		equal(t, "running", progress(), "[{list done [{0  done}]} {ask asking [{0  asking}]} {jam running [{1 quince running} {2 medlar running}]} {sum waiting []}]")
		must(r.Cancel(r.ctx, "n", message.ID))
		equal(t, "stopped", progress(), "[{list done [{0  done}]} {ask stopped [{0  stopped}]} {jam stopped [{1 quince stopped} {2 medlar stopped}]} {sum skipped []}]")
		must(r.Erase(r.ctx, "n", message.ID))
		equal(t, "erased", progress(), "[{1 done [{0  done}]} {2 stopped [{0  stopped}]} {3 stopped [{1  stopped} {2  stopped}]}]")
	})
}
