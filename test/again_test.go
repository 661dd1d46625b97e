package test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

func (r *rig) again(answer crows.Message, choice record.Choice) crows.Message {
	must(r.View().Threads.Again(r.ctx, "n", answer.ID, choice))
	return lastReply(r.wait(answer))
}

// writes streams some text, and then hangs until it is hung up.
func writes(text string) crows.BrainFunc {
	return func(ctx context.Context, call crows.Call) (crows.Reply, error) {
		call.Stream(text)
		<-ctx.Done()
		return crows.Reply{Text: text}, ctx.Err()
	}
}

func TestAgainHasTheSameHistoryAndTakesTheAnswersPlace(t *testing.T) {
	other := crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		return crows.Reply{Text: "by-" + call.Model}, nil
	})
	r := newRig(t, "Hugin", crows.WithProviders(crows.Provider{Name: "other", Brain: other, Model: "large"}))
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Model: "small"}))
	r.say("before")
	r.brain.script("Quill", relayToHugin)
	r.brain.script("Hugin", "weak", "better")
	old := lastReply(r.ask("question"))
	must(r.Pin(r.ctx, "n", old.ID, true))
	first := r.brain.last().text()
	later := r.told(crows.Post{Body: "afterwards"})
	laterThread := r.log()[len(r.log())-1]

	r.brain.script("Hugin", "better")
	second := r.again(old, record.Choice{})
	equal(t, "the prompt", r.brain.last().text(), first)
	equal(t, "the second", []any{second.Replaces, second.Model, second.Pinned, old.Model}, []any{old.ID, "small", true, "small"})
	must(r.Pin(r.ctx, "n", second.ID, false))
	third := r.again(old, record.Choice{Provider: "other"})
	equal(t, "the third", []string{third.Replaces, third.Model, third.Body}, []string{second.ID, "large", "by-large"})

	prompt := r.told(crows.Post{Body: "x"})
	holds(t, prompt, "by-large", "!weak", "!better")
	equal(t, "it stands beside its question", strings.Index(prompt, "by-large") < strings.Index(prompt, "afterwards"), true)
	equal(t, "an old trace", r.traced(laterThread), later)
	holds(t, r.told(crows.Post{Topic: r.topic(old.ID), Body: "x"}), "weak", "!better", "!by-large")
	holds(t, r.told(crows.Post{Topic: r.topic(third.ID), Body: "x"}), "by-large", "!weak", "!afterwards")
}

func TestAStallOrAClaimReplacesNothing(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "weak", errors.New("down"))
	old := lastReply(r.ask("@Hugin question"))
	stall := r.again(old, record.Choice{Model: "large"})
	equal(t, "the stall", []string{string(stall.Stall), stall.Replaces}, []string{"model_error", ""})
	holds(t, r.told(crows.Post{Body: "x"}), "weak")

	r.brain.script("Hugin", "KIND: claim\non it", "done")
	replies := r.retry(old).Replies
	claim, answer := replies[2], replies[3]
	equal(t, "after a retry", []string{claim.Replaces, answer.Replaces, answer.Model}, []string{"", old.ID, "large"})
	holds(t, r.brain.last().prompt, "on it", "!weak")
	equal(t, "once more", r.again(answer, record.Choice{}).Replaces, answer.ID)
}

func TestWhatCannotBeAskedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.answers(three, "fine")
		ada, thread := r.person("ada"), r.ask("@Hugin question")
		answer, adas := lastReply(thread), lastReply(r.wait(must(ada.Post(r.ctx, "n", crows.Post{Body: "@Hugin mine"})).Message))
		refused := func(f *crows.Flock, m crows.Message, choice record.Choice, code crows.Code) {
			t.Helper()
			equal(t, "the refusal", codeOf(f.View().Threads.Again(r.ctx, "n", m.ID, choice)), code)
		}
		refused(r.Flock, thread.Message, record.Choice{}, crows.CodeInvalid)
		refused(r.Flock, lastReply(r.ask("@all question")), record.Choice{}, crows.CodeInvalid)
		refused(r.Flock, answer, record.Choice{Provider: "none"}, crows.CodeInvalid)
		refused(ada, answer, record.Choice{}, crows.CodeForbidden)
		refused(ada, adas, record.Choice{Model: "large"}, crows.CodeForbidden)

		r.brain.script("Hugin", gated(nil, ""))
		refused(ada, adas, record.Choice{}, "")
		refused(ada, adas, record.Choice{}, "")
		refused(r.Flock, adas, record.Choice{Model: "large"}, crows.CodeConflict)
		equal(t, "asked twice", shape(must(r.Cancel(r.ctx, "n", adas.ID))), "Hugin deliver, Hugin cancelled")

		r.send(crows.Post{Body: "edited", Kind: crows.Say, Replaces: thread.Message.ID})
		refused(r.Flock, answer, record.Choice{}, crows.CodeConflict)
		must(r.Erase(r.ctx, "n", adas.Thread))
		refused(ada, adas, record.Choice{}, crows.CodeInvalid)
	})
}

func TestAnEditSeesWhatTheOldMessageSaw(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		topic := r.topic("")
		r.send(crows.Post{Topic: topic, Body: "before", Kind: crows.Say})
		r.brain.script("Hugin", "wrong")
		old := r.askIn(topic, "@Hugin quinces").Message
		r.send(crows.Post{Topic: topic, Body: "afterwards", Kind: crows.Say})

		r.brain.script("Hugin", writes("half"))
		second := r.send(crows.Post{Body: "@Hugin medlars", Replaces: old.ID})
		synctest.Wait()
		holds(t, r.told(crows.Post{Body: "pears", Replaces: old.ID}), "before", "pears", "!quinces", "!wrong", "!medlars", "!afterwards")
		stopped, third := r.wait(second), r.log()[len(r.log())-2]
		equal(t, "the second", []any{shape(stopped), stopped.Retryable, second.Topic}, []any{"Hugin cancelled", false, topic})
		equal(t, "the third", third.Replaces, second.ID)
		holds(t, r.told(crows.Post{Topic: topic, Body: "x"}), "before", "afterwards", "pears", "!quinces", "!wrong", "!medlars")

		equal(t, "by another", codeOf(r.person("bob").Post(r.ctx, "n", crows.Post{Body: "x", Replaces: third.ID})), crows.CodeForbidden)
		equal(t, "of an answer", codeOf(r.Post(r.ctx, "n", crows.Post{Body: "x", Replaces: r.log()[2].ID})), crows.CodeForbidden)
		equal(t, "elsewhere", codeOf(r.Post(r.ctx, "n", crows.Post{Body: "x", Replaces: third.ID, Topic: crows.MainLog})), crows.CodeInvalid)
	})
}

func TestAnEditTakesOverThePin(t *testing.T) {
	r := newRig(t, "Hugin")
	old := r.say("old-rule")
	must(r.Pin(r.ctx, "n", old.ID, true))
	r.brain.script("Hugin", "yes")
	earlier := lastReply(r.askIn(r.topic(""), "@Hugin x"))
	r.send(crows.Post{Body: "new-rule", Kind: crows.Say, Replaces: old.ID})
	holds(t, r.told(crows.Post{Topic: r.topic(""), Body: "x"}), "new-rule", "!old-rule")
	r.wait(must(r.View().Threads.Again(r.ctx, "n", earlier.ID, record.Choice{})).Message)
	holds(t, r.brain.last().prompt, "new-rule")
}

func TestACrowThatHasLeftIsNotAskedAgain(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Hugin", "yes")
	answer := lastReply(r.ask("@Hugin x"))
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Members: &[]string{"Munin"}}))
	equal(t, "again", codeOf(r.View().Threads.Again(r.ctx, "n", answer.ID, record.Choice{})), crows.CodeUnknownCrow)
}

func TestStoppingKeepsWhatWasWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", writes("<think>hm</think>KIND: deliver\nthe-opening"))
		question := r.start("@Hugin go")
		synctest.Wait()
		stall := lastReply(must(r.Cancel(r.ctx, "n", question.ID)))
		equal(t, "partial", stall.Partial, "the-opening")
		synctest.Wait()
		equal(t, "its reasoning", []any{lastReply(r.wait(question)).Reasoned, must(r.View().Reports.Reasoning(r.ctx, "n", stall.ID))}, []any{true, "hm"})
		holds(t, r.told(crows.Post{Topic: r.topic(stall.ID), Body: "x", RefersTo: stall.ID}), "!the-opening")

		r.brain.script("Hugin", writes("an echo"))
		question = r.start("@Hugin go")
		synctest.Wait()
		must(r.Erase(r.ctx, "n", question.ID))
		synctest.Wait()
		equal(t, "of an erased request", lastReply(r.wait(question)).Partial, "")
	})
}

func TestReasoningStreamsAndIsKeptApart(t *testing.T) {
	for name, step := range map[string]crows.BrainFunc{
		"apart": func(_ context.Context, call crows.Call) (crows.Reply, error) {
			call.StreamReasoning("let me ")
			call.StreamReasoning("ponder")
			return crows.Reply{Text: call.Effort, Reasoning: "let me ponder"}, nil
		},
		"in tags": func(_ context.Context, call crows.Call) (crows.Reply, error) {
			text := "<think>\nlet me ponder\n</think>" + call.Effort
			for _, piece := range strings.Split(text, "") {
				call.Stream(piece)
			}
			return crows.Reply{Text: text}, nil
		},
	} {
		r := newRig(t, "Hugin")
		must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Effort: " High"}))
		r.brain.script("Hugin", step)
		for _, wanted := range []string{"", "let me ponder"} {
			s := must(r.Subscribe(r.ctx, "n", crows.FromNow))
			if wanted != "" {
				s.WithReasoning()
			}
			answer, streamed := lastReply(r.ask("@Hugin go")), ""
			for event := (crows.Event{}); event.Message == nil || event.Message.ID != answer.ID; {
				if event = must(s.Next(r.ctx)); event.Reasoning != nil {
					streamed += event.Reasoning.Text
				}
			}
			s.Close()
			equal(t, name, []any{streamed, answer.Body, answer.Reasoned, must(r.View().Reports.Reasoning(r.ctx, "n", answer.ID))}, []any{wanted, "high", true, "let me ponder"})
		}
		holds(t, r.told(crows.Post{Body: "x"}), "!ponder")
		equal(t, "a wrong effort", codeOf(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Effort: "lots"})), crows.CodeInvalid)
	}
}
