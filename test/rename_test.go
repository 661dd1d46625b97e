package test

import (
	"errors"
	"testing"
	"testing/synctest"

	"crows.example/crows"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/record"
)

func TestARenamedCrowKeepsItsPastAndItsDebts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, three), make(chan struct{})
		r.brain.script("Quill", relayToHugin, gated(gate, relayToHugin))
		r.brain.script("Hugin", "my-old-answer", errors.New("down"))
		r.brain.script("Munin", gated(gate, "by-munin"))
		r.brain.script("Wren", "by-wren")
		answered, stalled := r.ask("question"), r.ask("@Hugin fail")
		held, relayed := r.start("@Munin @Hugin in turn"), r.start("for whoever")
		flow := r.send(job(step("a", "Munin"), crows.Step{ID: "b", Crow: "Hugin", Task: "x", After: []string{"a"}}))
		must(r.View().Catalog.PutWorkflow(r.ctx, record.Workflow{Name: "w", Steps: []crows.Step{{ID: "a", Task: "x", Crow: "hugin", Reviewer: "Hugin"}}}))
		synctest.Wait()

		must(r.View().Catalog.RenameCrow(r.ctx, "hugin", "Wren"))
		must(r.View().Catalog.RenameCrow(r.ctx, "Soot", "Hugin")) // the old name is free, and takes nothing with it
		close(gate)
		equal(t, "a held turn", shape(r.wait(held)), "Munin deliver, Wren deliver")
		equal(t, "a relay", shape(r.wait(relayed)), "Quill request, Wren deliver")
		equal(t, "a workflow", shape(r.wait(flow)), "Munin deliver, Wren deliver, Quill deliver")
		equal(t, "a retry", shape(r.retry(stalled.Message)), "Hugin model_error, Wren deliver")
		equal(t, "members", must(r.Nest(r.ctx, "n")).Members, []string{"Wren", "Munin", "Hugin"})
		equal(t, "saved steps", must(r.View().Catalog.Workflow(r.ctx, "w")).Steps[0], crows.Step{ID: "a", Task: "x", Crow: "Wren", Reviewer: "Wren"})

		equal(t, "a reply", shape(r.run(crows.Post{Body: "more", RefersTo: lastReply(answered).ID})), "Wren deliver")
		holds(t, r.brain.last().prompt, "KIND: deliver\nmy-old-answer", `to="Wren"`, `!from="Hugin"`)
		holds(t, r.told(crows.Post{Body: "x"}), "from=\"Wren\">\nmy-old-answer")
		equal(t, "again", r.again(lastReply(answered), record.Choice{}).Author, "Wren")
	})
}

func TestARenameInTheMiddleOfAVote(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, three), make(chan struct{})
		r.answers(three, "ANSWER: yes")
		r.brain.script("Munin", gated(gate, "ANSWER: yes"))
		vote := r.send(crows.Post{Body: "@all which?", Verdict: crows.Vote})
		synctest.Wait()
		must(r.View().Catalog.RenameCrow(r.ctx, "Hugin", "Wren"))
		must(r.View().Catalog.RenameCrow(r.ctx, "Munin", "Tern"))
		close(gate)
		holds(t, lastReply(r.wait(vote)).Body, "3 of 3", "Tern", "!Abstaining")
	})
}

func TestNamesThatACrowCannotTake(t *testing.T) {
	r := newRig(t, three)
	ada := r.person("ada")
	for names, code := range map[[2]string]crows.Code{
		{"Quill", "Pen"}: crows.CodeInvalid, {"Hugin", "quill"}: crows.CodeExists, {"Hugin", "Ada"}: crows.CodeExists,
		{"Hugin", "a/b"}: crows.CodeInvalid, {"Nobody", "Wren"}: crows.CodeNotFound, {"Soot", "SOOT"}: "",
	} {
		equal(t, names[0]+" to "+names[1], codeOf(r.View().Catalog.RenameCrow(r.ctx, names[0], names[1])), code)
	}
	equal(t, "by a person", codeOf(ada.View().Catalog.RenameCrow(r.ctx, "Hugin", "Wren")), crows.CodeForbidden)
}

func TestSchedulesAndHooksFollowARename(t *testing.T) {
	r := newRig(t, "Hugin", "Hugin II")
	must(r.View().Unattended.PutSchedule(r.ctx, "n", unattended.Schedule{Name: "s", Cron: "@daily", Post: crows.Post{Body: "@hugin and @Hugin II, write to me@hugin.example, @Hugin."}}))
	must(r.View().Unattended.PutHook(r.ctx, "n", unattended.Hook{Name: "h", Post: crows.Post{Body: "look", To: "Hugin"}}))
	must(r.View().Catalog.RenameCrow(r.ctx, "Hugin", "Wren"))
	equal(t, "the schedule", must(r.View().Unattended.Schedule(r.ctx, "n", "s")).Post.Body, "@Wren and @Hugin II, write to me@hugin.example, @Wren.")
	equal(t, "the hook", must(r.View().Unattended.Hooks(r.ctx, "n"))[0].Post.To, "Wren")
}
