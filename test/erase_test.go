package test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
)

const marker = "zqtangerine"

// traces gives all that a reader can still get of the nest, what a later turn is told, and the
// store's own bytes.
func (r *rig) traces() map[string]string {
	found := map[string]string{"the log": string(must(json.Marshal(r.log()))), "the titles": strings.Join(r.titles(), " ")}
	for _, m := range r.log() {
		found["the trace"] += string(must(json.Marshal(must(r.Trace(r.ctx, "n", m.ID)))))
		found["the reasoning"] += must(r.View().Reports.Reasoning(r.ctx, "n", m.ID))
	}
	r.brain.script("Soot", "fine")
	r.ask("@Soot and later?")
	found["a later prompt"] = r.brain.last().text()
	r.crash()
	check(r.store.Close())
	for _, path := range must(filepath.Glob(r.path + "*")) {
		found[filepath.Base(path)] = string(must(os.ReadFile(path)))
	}
	return found
}

func TestNothingOutlivesAnErasure(t *testing.T) {
	relay := func(crow, task string) string { return `RELAY {"crow":` + crow + `,"task":"` + task + `"}` }
	// Each kind plants the marker in one message, which is then erased.
	kinds := map[string]func(*rig) crows.Post{
		"a relay with no task": func(r *rig) crows.Post {
			r.brain.script("Quill", relay(`"Hugin"`, ""))
			return crows.Post{Body: marker}
		},
		"a relay in other words, handed on": func(r *rig) crows.Post {
			r.brain.script("Quill", relay(`"Hugin"`, "see to "+marker))
			r.brain.script("Hugin", "My part.\n"+relay(`"Munin"`, ""))
			return crows.Post{Body: marker, Attachments: notes(marker)}
		},
		"a relay to nobody": func(r *rig) crows.Post {
			r.brain.script("Quill", relay(`"Gannet"`, marker))
			return crows.Post{Body: marker}
		},
		"choices": func(r *rig) crows.Post {
			r.answers(three, "ANSWER: other")
			return crows.Post{Body: "@all which?", Verdict: crows.Vote, Choices: []string{marker, "other"}}
		},
		"steps and inputs": func(*rig) crows.Post {
			return crows.Post{Body: marker, Inputs: map[string]string{"x": marker}, Steps: []crows.Step{{ID: marker, Task: "on {x}", File: "{x}.md", Reviewer: "any", Revisions: new(0)}}}
		},
		"a plan": func(r *rig) crows.Post {
			r.brain.script("Quill", `PLAN [{"task":"x","crow":"`+marker+`"}]`, `PLAN [{"task":"`+marker+`"}]`)
			return crows.Post{Body: marker, Mode: crows.AsWorkflow}
		},
		"a list's item": func(r *rig) crows.Post {
			r.brain.script("Munin", "- one\n- "+marker)
			return job(step("list", "Munin"), crows.Step{ID: "each", Crow: "Hugin", Task: "x", Each: "list"})
		},
		"a vote": func(r *rig) crows.Post {
			r.brain.script("Munin", "ANSWER: "+marker)
			return crows.Post{Body: "@all which?", Verdict: crows.Vote}
		},
		"an excerpt": func(r *rig) crows.Post {
			r.brain.script("Munin", "I hold "+marker, "RANKING: A, B")
			return crows.Post{Body: "@all which?", Verdict: crows.Rank}
		},
		"reasoning": func(r *rig) crows.Post {
			r.brain.script("Munin", crows.Reply{Text: "<think>" + marker + "</think>" + marker, Reasoning: marker})
			return crows.Post{Body: "@Munin think"}
		},
		"an edit": func(r *rig) crows.Post {
			return crows.Post{Body: "@Munin " + marker, Replaces: r.send(crows.Post{Body: "first", Kind: crows.Say, Topic: r.topic("")}).ID}
		},
		"a tool's result": func(r *rig) crows.Post {
			must(r.PutCrow(r.ctx, crows.Crow{Name: "Munin", Prompt: "x", Tools: []string{"notes"}}))
			r.brain.script("Munin", crows.Reply{ToolCalls: []crows.ToolCall{{Name: "read", Arguments: `{"of":"` + marker + `"}`}}}, marker)
			return crows.Post{Body: "@Munin look"}
		},
	}
	seen := map[string]bool{}
	for seed := uint64(0); seed < 3*uint64(len(kinds)); seed++ {
		rng, name := rand.New(rand.NewPCG(seed, 0)), slices.Sorted(maps.Keys(kinds))[seed%uint64(len(kinds))]
		r, _ := withTools(t)
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Handoffs: new(true)}))
		r.answers(append(three, "Quill"), "ANSWER: other")
		r.fill(rng.IntN(4))
		post := kinds[name](r)
		post.Fresh = rng.IntN(3) == 0
		if seed >= uint64(len(kinds)) && post.Replaces == "" {
			post.Topic = r.topic("")
		}
		thread := r.run(post)
		all := append([]crows.Message{thread.Message}, thread.Replies...)
		source := all[slices.IndexFunc(all, func(m crows.Message) bool { return strings.Contains(m.Body, marker) || len(m.Choices) > 0 })]
		must(r.Pin(r.ctx, "n", source.ID, rng.IntN(2) == 0))
		r.brain.script("Soot", "fine")
		r.run(crows.Post{Body: "@Soot go on", RefersTo: all[rng.IntN(len(all))].ID})
		r.askIn(r.topic(source.ID), "@Soot go on")
		if seed >= 2*uint64(len(kinds)) {
			check(r.View().Topics.DeleteTopic(r.ctx, "n", source.Topic))
		} else {
			must(r.Erase(r.ctx, "n", source.ID))
		}
		for where, text := range r.traces() {
			seen[where] = true
			if strings.Contains(text, marker) {
				t.Errorf("seed %d, %s: it lives on in %s", seed, name, where)
			}
		}
	}
	equal(t, "the store's file was read", seen["crows.db"], true)
}

func TestNothingOutlivesAnErasedStallOrTitle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.brain.script("Hugin", writes(marker))
		question := r.start("@Hugin go")
		synctest.Wait()
		must(r.Erase(r.ctx, "n", lastReply(must(r.Cancel(r.ctx, "n", question.ID))).ID))
		check(r.View().Topics.DeleteTopic(r.ctx, "n", must(r.CreateTopic(r.ctx, "n", crows.NewTopic{Title: marker})).ID))
		synctest.Wait()
		for where, text := range r.traces() {
			if strings.Contains(text, marker) {
				t.Errorf("it lives on in %s", where)
			}
		}
	})
}

func TestErasingAVoteKeepsTheCount(t *testing.T) {
	r := newRig(t, three, oneSlot)
	r.answers(three, "ANSWER: Quince", "ANSWER: quince", "ANSWER: medlar")
	thread := r.run(crows.Post{Body: "@all which?", Verdict: crows.Vote})
	for _, answer := range thread.Replies {
		if answer.Author == "Hugin" || answer.Author == "Soot" {
			must(r.Erase(r.ctx, "n", answer.ID))
		}
	}
	verdict := lastReply(r.wait(thread.Message))
	equal(t, "tally", verdict.Tally, []crows.Votes{{Answer: "quince", Crows: []string{"Hugin", "Munin"}}, {Answer: "(erased)", Crows: []string{"Soot"}}})
	holds(t, verdict.Body, "**quince** wins", "!medlar", "!Quince")
}

func TestErasingAQuestionTakesItsChoicesFromTheVotes(t *testing.T) {
	r := newRig(t, three)
	r.answers(three, "ANSWER: QUINCE")
	question := r.run(crows.Post{Body: "@all which?", Verdict: crows.Vote, Choices: []string{"Quince", "Medlar"}}).Message
	must(r.Erase(r.ctx, "n", question.ID))
	holds(t, string(must(json.Marshal(r.log()))), "QUINCE", "**(erased)** wins", "!Quince", "!Medlar")
}

func TestWhatIsErasedDuringAVerdictIsNotCopiedOrSentAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, ranking, merge := newRig(t, three), make(chan struct{}), make(chan struct{})
		pin := r.say(marker + " pinned")
		must(r.Pin(r.ctx, "n", pin.ID, true))
		r.brain.script("Hugin", "a", gated(ranking, "RANKING: A, B"))
		r.brain.script("Munin", "b", "RANKING: A, B")
		r.brain.script("Soot", marker+" answered", "RANKING: A, B")
		r.brain.script("Quill", gated(merge, "Nobody is cited."))
		message := r.send(crows.Post{Body: "@all which?", Verdict: crows.Rank})
		synctest.Wait()
		must(r.Erase(r.ctx, "n", pin.ID))
		close(ranking)
		synctest.Wait()
		holds(t, r.brain.last().text(), "!"+marker+" pinned", marker+" answered")
		for _, m := range r.log() {
			if m.Author == "Soot" {
				must(r.Erase(r.ctx, "n", m.ID))
			}
		}
		close(merge)
		holds(t, lastReply(r.wait(message)).Body, "Hugin said", "!"+marker)
	})
}

func TestErasingARequestTakesTheToolCallsOfItsStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := withTools(t)
		step := using("write")
		step.ToolCalls[0].Arguments = `{"text":"` + marker + `"}`
		r.brain.script("Hugin", step)
		message := r.start("@Hugin note " + marker)
		synctest.Wait()
		must(r.Erase(r.ctx, "n", message.ID))
		for _, text := range r.traces() {
			equal(t, "it lives on", strings.Contains(text, marker), false)
		}
	})
}
