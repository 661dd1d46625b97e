package test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/rules/prompt"
)

func TestNobodyFillsTheBacklogForEveryone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin", oneSlot, func(g *crows.Guardrails) { g.MaxBacklog = 20 })
		r.brain.script("Hugin", gated(nil, ""))
		people := map[string]*crows.Flock{}
		for _, name := range []string{"ada", "bob"} {
			people[name] = must(r.SignIn(r.ctx, must(r.AddPerson(r.ctx, name))))
		}
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{People: &[]string{"ada", "bob"}}))
		fill := func(name string) (posts int) {
			for codeOf(people[name].Post(r.ctx, "n", crows.Post{Body: "@Hugin go"})) == "" {
				posts++
			}
			return posts
		}
		equal(t, "the shares", []int{fill("ada"), fill("bob")}, []int{10, 5})
		r.start("@Hugin the owner too")
		check(r.RemovePerson(r.ctx, "ada"))
		equal(t, "once one is removed", must(r.View().Threads.Backlog(r.ctx)), 6)
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{People: &[]string{}}))
		equal(t, "once the other is taken out of the nest", must(r.View().Threads.Backlog(r.ctx)), 1)
	})
}

func TestAPageOfLongMessagesEndsSooner(t *testing.T) {
	r := newRig(t)
	for range 20 {
		r.say("long " + strings.Repeat("x", 250<<10))
	}
	newest, more, err := r.Messages(r.ctx, "n", crows.Page{})
	check(err)
	equal(t, "the newest", []any{len(newest), newest[len(newest)-1].Seq, more}, []any{16, int64(20), true})
	oldest, more, err := r.Messages(r.ctx, "n", crows.Page{After: new(int64(0))})
	check(err)
	equal(t, "the oldest", []any{len(oldest), oldest[0].Seq, more}, []any{16, int64(1), true})
	equal(t, "found", len(must(r.View().Log.Search(r.ctx, "long", "n", 0))), 17)
}

func TestAReplyIsBounded(t *testing.T) {
	r, book := withTools(t, smallContext)
	r.brain.script("Munin", strings.Repeat("again and ", 100_000))
	answer := lastReply(r.ask("@Munin go"))
	equal(t, "a text", []any{answer.Truncated, len(answer.Body)}, []any{true, 19_999})
	r.brain.script("Hugin", using(slices.Repeat([]string{"read"}, 2000)...), "done")
	equal(t, "replies", shape(r.run(crows.Post{Body: "@Hugin go", Fresh: true})), "Hugin deliver")
	equal(t, "tool calls", len(book.ran), 32)
	holds(t, r.brain.last().text(), "This call and all after it in your reply were not run")
}

func TestClosingGivesReservationsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.DailyTokens = 5000 })
		r.brain.script("Hugin", gated(nil, ""), gated(nil, ""), "done")
		message := r.start("@Hugin go")
		for range 2 {
			synctest.Wait()
			r.restart()
		}
		equal(t, "replies", shape(r.wait(message)), "Hugin deliver")
	})
}

func TestCachedTokensHaveTheirOwnPrices(t *testing.T) {
	r := newRig(t, "Hugin", crows.WithPrices(map[string]crows.Price{"": {Input: 10, Output: 50, CachedInput: 1, CacheWrite: 12.5}}))
	r.brain.script("Hugin", crows.Reply{Text: "yes", InputTokens: 7e5, CachedTokens: 4e5, CacheWriteTokens: 2e5, OutputTokens: 1e4})
	r.ask("@Hugin go")
	equal(t, "usage", must(r.View().Reports.Usage(r.ctx, 0)).Totals, report.Totals{Calls: 1, InputTokens: 7e5, OutputTokens: 1e4, Cost: 1 + 0.4 + 2.5 + 0.5})
}

func TestOnlyWhatATurnNeedsUsesTheWindow(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	check(r.connect(crows.Provider{Name: "hosted", Brain: r.brain, WindowTokens: 50_000}))
	r.brain.script("Hugin", "yes")
	r.fill(100)
	long := strings.Repeat("plain words ", 5000) + "the end"
	thread := r.run(crows.Post{Body: "@Hugin read", Attachments: notes(long)})
	holds(t, r.brain.last().prompt, long, "note 99:")
	r.run(crows.Post{Body: "and then?", RefersTo: lastReply(thread).ID})
	holds(t, r.brain.last().prompt, long)
	r.ask("@Hugin something else")
	if size := prompt.CallTokens(r.brain.last().Call); size > 3500 {
		t.Errorf("a prompt of mere history has %d tokens", size)
	}
	holds(t, lastReply(r.run(crows.Post{Body: "@Hugin read", Attachments: notes(strings.Repeat(long, 4))})).Body, "context_tokens of the provider hosted is 50000", "!ContextTokens")
}

func TestALongReplyTakesNothingFromThePrompt(t *testing.T) {
	r := newRig(t, "Hugin")
	check(r.connect(crows.Provider{Name: "hosted", Brain: r.brain, LongReplyTokens: 32_000}))
	r.brain.script("Hugin", "yes")
	long := strings.Repeat("plain words ", 2000)
	r.ask("@Hugin " + long + "the end")
	call := r.brain.last()
	holds(t, call.prompt, long)
	equal(t, "limits", []int{call.MaxTokens, call.FallbackTokens}, []int{32_000, 4096})
}

func TestAReplyOfMereReasoningIsNotTriedAgainUnchanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", crows.Reply{Reasoning: "Hmm.", Truncated: true})
		holds(t, lastReply(r.ask("@Hugin go")).Body, "MaxReplyTokens")
		equal(t, "calls", len(r.brain.heard()), 2)
		holds(t, r.brain.last().prompt, "Think only briefly")
	})
}
