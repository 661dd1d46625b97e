package crows_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"crows.example/crows"
)

var (
	three = []string{"Hugin", "Munin", "Soot"}
	eight = []string{"Hugin", "Munin", "Soot", "Onyx", "Rook", "Jackdaw", "Corbie", "Pitch"}
)

func conspiracy(body string) crows.Post { return crows.Post{Body: body, Mode: crows.Conspiracy} }

// answers scripts each crow with its one step.
func (r *rig) answers(names []string, steps ...any) {
	for i, name := range names {
		r.brain.script(name, steps[i%len(steps)])
	}
}

func TestConspiracyInvitesDistinctLenses(t *testing.T) {
	r := newRig(t, three, oneSlot)
	for _, name := range three {
		must(r.PutCrow(r.ctx, crows.Crow{Name: name, Prompt: persona(name), Lens: persona(name + "'s lens")}))
	}
	r.answers(three, "KIND: deliver\na sibling's answer")
	equal(t, "replies", sortedShape(r.run(conspiracy("Should we rewrite it?"))), "Hugin deliver, Munin deliver, Soot deliver")

	prompts := map[string]bool{}
	for _, call := range r.brain.heard() {
		prompts[call.text()] = true
		holds(t, call.text(), "you are one lens among several; answer from your strength, not the flock's consensus", "!a sibling's answer")
		for _, name := range three {
			not := "!"
			if name == call.Crow {
				not = ""
			}
			holds(t, call.text(), not+name, not+persona(name), not+persona(name+"'s lens"))
		}
	}
	equal(t, "calls", len(r.brain.heard()), 3)
	equal(t, "different prompts", len(prompts), 3)
}

func TestConspiracyInviteCapped(t *testing.T) {
	for name, c := range map[string]struct {
		members, maxConspiracy, want int
		invited                      *int
		cappedBy                     string
	}{
		"four of eight":      {members: 8, invited: new(4), want: 3, cappedBy: "MurderSize"},
		"all of eight":       {members: 8, want: 3, cappedBy: "MurderSize"},
		"one of eight":       {members: 8, invited: new(1), want: 1},
		"three of two":       {members: 2, invited: new(3), want: 2},
		"with MaxConspiracy": {members: 8, maxConspiracy: 6, invited: new(7), want: 6, cappedBy: "MaxConspiracy"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, eight[:c.members], func(g *crows.Guardrails) { g.MaxConspiracy = c.maxConspiracy })
			r.answers(eight[:c.want], "yes")
			thread := r.run(crows.Post{Body: "Well?", Mode: crows.Conspiracy, Invited: c.invited})
			equal(t, "asked", thread.Message.Asked, eight[:c.want])
			equal(t, "capped by", thread.Message.CappedBy, c.cappedBy)
			equal(t, "prompts", len(r.brain.heard()), c.want)
		})
	}
}

func TestConspiracyInvitesCapped(t *testing.T) { TestConspiracyInviteCapped(t) }

func TestGuestsAreChosenByMentionThenStrengths(t *testing.T) {
	r := newRig(t, eight)
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Corbie", Prompt: "x", Strengths: []string{"security", "testing"}}))
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Rook", Prompt: "x", Strengths: []string{"planning", "安全"}}))
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Onyx", Prompt: "x", Strengths: []string{"use this for all of the things"}}))
	for question, want := range map[string][]string{
		"@Pitch is our security good?":     {"Pitch", "Corbie", "Hugin"},
		"the plan for our security tests?": {"Corbie", "Rook", "Hugin"},
		"这个安全吗":                            {"Rook", "Hugin", "Munin"},
		"@Quill @Soot @Munin well?":        {"Soot", "Munin", "Hugin"},
	} {
		equal(t, question, must(r.Plan(r.ctx, "n", conspiracy(question))).Asked, want)
	}
}

func TestLensesThinkTogetherAndFailAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, three), make(chan struct{})
		r.answers(three, gated(gate, "damsons"), gated(gate, "KIND: claim\nquinces"), errors.New("no"))
		message := r.start("@all well?")
		synctest.Wait()
		equal(t, "calls at once", len(r.brain.heard()), 3)
		close(gate)
		equal(t, "replies", sortedShape(r.wait(message)), "Hugin deliver, Munin claim, Soot model_error")

		must(r.Pin(r.ctx, "n", lastReply(r.wait(message)).ID, true))
		r.brain.script("Soot", "kumquats")
		equal(t, "after a retry", lastReply(r.retry(message)).Body, "kumquats")
		holds(t, r.brain.last().text(), "!damsons", "!quinces")
	})
}

func TestALensSeesEarlierAnswersWithoutNames(t *testing.T) {
	r := newRig(t, "Hugin", "Munin")
	r.brain.script("Quill", relayToHugin)
	r.answers(three, "kumquats")
	r.ask("a tagline, please")
	r.run(conspiracy("Are you sure?"))
	holds(t, r.brain.heard("Munin")[0].text(), "kumquats", "!Hugin", "!Quill")
}

func TestTwinsGetDifferentPrompts(t *testing.T) {
	a, b := crows.Crow{Name: "Ann", Prompt: "the same"}, crows.Crow{Name: "Bo", Prompt: "the same"}
	if crows.Prompt(a, crows.Conspiracy) == crows.Prompt(b, crows.Conspiracy) {
		t.Error("the prompts are equal")
	}
	holds(t, crows.Prompt(a, crows.Direct), "!"+crows.LensLine)
}

func TestStarterCrowsNameNoOtherCrow(t *testing.T) {
	r := newRig(t)
	members := must(r.Nest(r.ctx, "general")).Members
	equal(t, "starter crows", len(members), 6)
	for _, name := range members {
		prompt := crows.Prompt(must(r.Crow(r.ctx, name)), crows.Conspiracy)
		for _, other := range append(members, "Quill") {
			if other != name {
				holds(t, prompt, "!"+other)
			}
		}
	}
}
