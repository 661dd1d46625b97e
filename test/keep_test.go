package test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

// Whatever is edited, asked again and kept, a prompt has one question and one answer: those that the log
// does not call replaced. The pin goes with them, and earlier prompts stay as they were.
func TestLaterPromptsHaveTheVersionThatIsKept(t *testing.T) {
	for seed := range uint64(4) {
		r, dice, n := newRig(t, "Hugin"), rand.New(rand.NewPCG(seed, 0)), 0
		word := func() string { n++; return fmt.Sprintf("word-%d.", n) }
		r.brain.script("Hugin", word())
		first := r.ask("@Hugin " + word())
		must(r.Pin(r.ctx, "n", first.Replies[0].ID, true))
		question, answers, traces := first.Message, map[string]crows.Message{first.Message.ID: first.Replies[0]}, map[string]string{}
		traced := func(id string) string { return fmt.Sprint(must(r.Trace(r.ctx, "n", id))[0].Messages) }
		versions := func() []crows.Message {
			return slices.DeleteFunc(r.log(), func(m crows.Message) bool { return !strings.Contains(m.Body, "word-") })
		}
		for range 14 {
			r.brain.script("Hugin", word())
			switch one := versions()[dice.IntN(len(versions()))]; {
			case dice.IntN(3) > 0 && one.Thread == "":
				question = must(r.View().Threads.Keep(r.ctx, "n", one.ID)).Message
			case one.Thread == "":
				edit := r.wait(must(r.Post(r.ctx, "n", crows.Post{Body: "@Hugin " + word(), Replaces: one.ID})).Message)
				question, answers[edit.Message.ID] = edit.Message, edit.Replies[0]
			case one.Thread != question.ID:
				equal(t, "an answer to a replaced question", codeOf(r.View().Threads.Keep(r.ctx, "n", one.ID)), crows.CodeConflict)
			case dice.IntN(2) > 0:
				must(r.View().Threads.Keep(r.ctx, "n", one.ID))
				answers[question.ID] = one
			default:
				answers[question.ID] = r.again(one, record.Choice{})
			}
			if dice.IntN(2) > 0 {
				continue
			}
			r.brain.script("Hugin", "fine")
			id := r.ask("@Hugin and now?").Message.ID
			traces[id] = traced(id)
			for _, m := range versions() {
				stands := m.ID == question.ID || m.ID == answers[question.ID].ID
				got := [3]bool{strings.Contains(r.brain.last().text(), m.Body), !m.Replaced, m.Pinned}
				equal(t, fmt.Sprint("seed ", seed, ": told, standing and pinned of ", m.Body), got, [3]bool{stands, stands, stands && m.Thread != ""})
			}
		}
		must(r.Pin(r.ctx, "n", answers[question.ID].ID, false))
		for id, before := range traces {
			equal(t, "an earlier prompt", traced(id), before)
		}
		must(r.Erase(r.ctx, "n", question.ID))
		equal(t, "a question outlasts erasing", slices.ContainsFunc(versions(), func(m crows.Message) bool { return m.Thread == "" }), false)
	}
}

func TestEditsAndErasedMessagesAreNotUnread(t *testing.T) {
	r := newRig(t, "Hugin")
	people := r.View().People
	ada := must(r.View().SignIn(r.ctx, must(people.AddPerson(r.ctx, "ada", "n"))))
	say := func(body, replaces string) string {
		return must(r.Post(r.ctx, "n", crows.Post{Kind: crows.Say, Body: body, Replaces: replaces})).Message.ID
	}
	read := say("@ada read", "")
	check(ada.Log.MarkRead(r.ctx, "n", "", 1))
	say("@ada read, and mended", read)
	must(r.Erase(r.ctx, "n", say("@ada taken back", "")))
	say("@ada new, and mended", say("@ada new", ""))
	mark := must(ada.Log.Marks(r.ctx))[0]
	equal(t, "unread and mentions", fmt.Sprint(mark.Unread[0].Count, mark.Mentions), "1 [5]")
}

func TestAFirstNameSuggestsWhoeverElseHasIt(t *testing.T) {
	r := newRig(t, "Hugin")
	rob := must(r.View().SignIn(r.ctx, must(r.View().People.AddPerson(r.ctx, "Bob Ng", "n"))))
	must(r.View().People.AddPerson(r.ctx, "Rob", "n"))
	must(r.View().People.AddPerson(r.ctx, "Bob Müller", "n"))
	_, err := rob.Posts.Post(r.ctx, "n", crows.Post{Body: "@Bob hello"})
	holds(t, fmt.Sprint(err), "did you mean Bob Müller")
}

func TestUsageFollowsARenameAndChargesNoCrowForTests(t *testing.T) {
	r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.DailyTokens = 100_000 })
	r.brain.script("Hugin", &crows.Fault{Message: "bad key"}, "fine")
	r.ask("@Hugin one")
	r.ask("@Hugin two")
	must(r.View().Catalog.RenameCrow(r.ctx, "Hugin", "Wren"))
	r.answers([]string{"Wren", "Quill"}, "fine")
	r.ask("@Wren three")
	check(r.View().Trials.Probe(r.ctx, crows.Provider{Brain: r.brain}))
	var shares []string
	for _, share := range must(r.View().Reports.Usage(r.ctx, 0)).ByCrow {
		shares = append(shares, fmt.Sprint(share.Name, " ", share.Calls, share.Unpriced))
	}
	equal(t, "calls, and those with no price", strings.Join(shares, ", "), "Wren 3 2, (tests) 1 1")

	r = newRig(t, func(g *crows.Guardrails) { g.DailyCost = 1 })
	advice := fmt.Sprint(r.View().Trials.Probe(r.ctx, crows.Provider{Brain: r.brain}))
	holds(t, advice, "the provider was not asked")
	equal(t, "it blames the provider", strings.Contains(advice, "doctor"), false)
}
