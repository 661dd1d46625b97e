package test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
)

// bubble runs a test on a fake clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func crowsOf(calls []heard) (names []string) {
	for _, call := range calls {
		names = append(names, call.Crow)
	}
	return names
}

func TestAMurderAnswersInTurn(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Soot", errors.New("down"), "damsons")
	r.brain.script("Munin", "KIND: claim\nOn it.", "KIND: claim\nquinces")
	r.brain.script("Hugin", "@Soot kumquats")
	thread := r.ask("@Soot @Munin @Hugin go")
	equal(t, "replies", shape(thread), "Soot model_error, Munin claim, Munin deliver, Hugin deliver")
	holds(t, r.brain.heard("Hugin")[0].prompt, "quinces", "!down")

	thread = r.retry(thread.Message)
	equal(t, "after a retry", lastReply(thread).Body, "damsons")
	holds(t, r.brain.last().prompt, "!quinces", "!kumquats")
	equal(t, "after a second retry", len(r.retry(thread.Message).Replies), 5)
}

func TestFaults(t *testing.T) {
	passing := &crows.Fault{Kind: crows.FaultPassing, Message: "busy"}
	for name, c := range map[string]struct {
		steps      []any
		want, says string
		calls      int
	}{
		"passing":        {[]any{passing, "<think>hm</think>", "whole"}, "deliver", "whole", 3},
		"lasting":        {[]any{passing}, "model_error", "busy", 4},
		"always empty":   {[]any{""}, "empty_reply", "empty", 4},
		"only reasoning": {[]any{crows.Reply{Truncated: true}}, "empty_reply", "MaxReplyTokens", 2},
		"final":          {[]any{&crows.Fault{Message: "bad key", Advice: "Mend it."}}, "model_error", "bad key. Mend it.", 1},
		"refused":        {[]any{&crows.Fault{Kind: crows.FaultRefused, Message: "no"}}, "refused", "declined", 1},
		"overflow alone": {[]any{&crows.Fault{Kind: crows.FaultOverflow, Message: "max 8"}}, "too_long", "max 8", 1},
		"a long wait":    {[]any{&crows.Fault{Kind: crows.FaultPassing, RetryAfter: time.Hour}}, "model_error", "1h", 1},
		"hung":           {[]any{gated(nil, "")}, "timeout", "TurnTimeout", 1},
		"a panic":        {[]any{crows.BrainFunc(func(context.Context, crows.Call) (crows.Reply, error) { panic("oh") })}, "model_error", "oh", 1},
	} {
		bubble(t, name, func(t *testing.T) {
			r := newRig(t, "Hugin")
			r.brain.script("Hugin", c.steps...)
			thread := r.ask("@Hugin go")
			equal(t, "replies", shape(thread), "Hugin "+c.want)
			holds(t, lastReply(thread).Body, c.says)
			equal(t, "calls", len(r.brain.heard()), c.calls)
			equal(t, "traced calls", len(must(r.Trace(r.ctx, "n", thread.Message.ID))), c.calls)
			equal(t, "counted calls", must(r.View().Reports.Usage(r.ctx, 0)).Calls, int64(c.calls))
		})
	}
}

// A small model can write its header and stop, and does so again for the same prompt.
func TestAnEmptyReplyIsTriedAgainWithoutAHeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", &crows.Fault{Kind: crows.FaultPassing}, "KIND: deliver", "yes")
		thread := r.ask("@Hugin go")
		var asked []bool
		for _, call := range r.brain.heard() {
			asked = append(asked, strings.Contains(call.system, "KIND"))
		}
		equal(t, "the calls that ask for a header", asked, []bool{true, true, false})
		holds(t, must(r.Trace(r.ctx, "n", thread.Message.ID))[2].System, "!KIND")
	})
}

func TestAPostThatWaits(t *testing.T) {
	post := crows.Post{Body: "@Hugin go", Key: "k", Wait: time.Minute}
	bubble(t, "gives the settled thread, also when repeated", func(t *testing.T) {
		r, start := newRig(t, three), time.Now()
		r.brain.script("Hugin", "yes")
		for range 2 {
			equal(t, "the thread", shape(must(r.Post(r.ctx, "n", post))), "Hugin deliver")
		}
		equal(t, "the wait", time.Since(start), 0)
	})
	bubble(t, "gives up in time, and a repeat waits on", func(t *testing.T) {
		r, gate, start := newRig(t, three), make(chan struct{}), time.Now()
		r.brain.script("Hugin", gated(gate, "yes"))
		equal(t, "settled", must(r.Post(r.ctx, "n", post)).Settled, false)
		equal(t, "the wait", time.Since(start), time.Minute)
		time.AfterFunc(time.Second, func() { close(gate) })
		equal(t, "the thread", shape(must(r.Post(r.ctx, "n", post))), "Hugin deliver")
		equal(t, "both waits", time.Since(start), time.Minute+time.Second)
	})
	bubble(t, "gives a thread that is the caller's to change", func(t *testing.T) {
		r, vote := newRig(t, three), post
		r.answers(three, "ANSWER: red")
		vote.Body, vote.Verdict = "@all which?", crows.Vote
		lastReply(must(r.Post(r.ctx, "n", vote))).Tally[0].Crows[0] = "nobody"
		equal(t, "the voters", lastReply(must(r.Post(r.ctx, "n", vote))).Tally[0].Crows, three)
	})
	bubble(t, "stands when its nest is deleted", func(t *testing.T) {
		r, start := newRig(t, three), time.Now()
		r.brain.script("Hugin", gated(nil, ""))
		time.AfterFunc(time.Second, func() { _ = r.DeleteNest(r.ctx, "n") })
		equal(t, "the post", must(r.Post(r.ctx, "n", post)).Message.Body, post.Body)
		equal(t, "the wait", time.Since(start), time.Second)
	})
}

func TestWaiting(t *testing.T) {
	bubble(t, "Retry-After is kept and holds no slot", func(t *testing.T) {
		r, start := newRig(t, three, oneSlot), time.Now()
		r.answers(three, "yes")
		r.brain.script("Hugin", &crows.Fault{Kind: crows.FaultPassing, RetryAfter: time.Minute}, "yes")
		first := r.start("@Hugin go")
		synctest.Wait()
		r.ask("@Munin go")
		equal(t, "Munin's wait", time.Since(start), 0)
		r.wait(first)
		equal(t, "Hugin's wait", time.Since(start), time.Minute)
	})
	bubble(t, "the clock starts at the first slot", func(t *testing.T) {
		r := newRig(t, three, oneSlot)
		r.brain.script("Hugin", gated(nil, ""))
		r.brain.script("Munin", "yes")
		r.start("@Hugin one")
		r.start("@Hugin two")
		synctest.Wait()
		equal(t, "after two timeouts", shape(r.ask("@Munin go")), "Munin deliver")
	})
	bubble(t, "nests take slots in rotation", func(t *testing.T) {
		r, gate := newRig(t, three, oneSlot), make(chan struct{})
		r.nest("quiet", "Munin")
		r.answers(three, gated(gate, "yes"))
		for range 10 {
			r.start("@Hugin go")
		}
		synctest.Wait()
		must(r.Post(r.ctx, "quiet", crows.Post{Body: "@Munin go"}))
		synctest.Wait()
		close(gate)
		synctest.Wait()
		equal(t, "Munin's place", slices.Index(crowsOf(r.brain.heard()), "Munin"), 2)
	})
	bubble(t, "a provider's limits hold no slot", func(t *testing.T) {
		r, start := newRig(t, three, oneSlot), time.Now()
		check(r.connect(crows.Provider{Brain: r.brain}, crows.Provider{Name: "slow", Brain: r.brain, Model: "small", RequestsPerMinute: 2}))
		must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Provider: "Slow"}))
		r.answers(three, "yes")
		r.ask("@Hugin one")
		second := r.start("@Hugin two")
		r.ask("@Munin go")
		equal(t, "Munin's wait", time.Since(start), 0)
		r.wait(second)
		equal(t, "Hugin's wait", time.Since(start), 30*time.Second)
		equal(t, "model", r.brain.last().Model, "small")
	})
	bubble(t, "a full backlog refuses requests alone", func(t *testing.T) {
		r := newRig(t, three, func(g *crows.Guardrails) { g.MaxBacklog = 4 })
		r.answers(three, gated(nil, ""))
		r.start("@Hugin @Munin go")
		equal(t, "three more", codeOf(r.Post(r.ctx, "n", conspiracy("go"))), crows.CodeBacklogFull)
		r.say("a note")
		equal(t, "backlog", must(r.View().Threads.Backlog(r.ctx)), 2)
	})
}

func TestStopping(t *testing.T) {
	bubble(t, "cancel stalls all who owe, and a retry keeps their order", func(t *testing.T) {
		r := newRig(t, three)
		r.answers(three, gated(nil, ""))
		message := r.start("@Soot @Hugin go")
		synctest.Wait()
		equal(t, "replies", shape(must(r.Cancel(r.ctx, "n", message.ID))), "Soot cancelled, Hugin cancelled")
		synctest.Wait()
		equal(t, "the call that was hung up", len(must(r.Trace(r.ctx, "n", message.ID))), 1)
		r.answers(three, "damsons")
		equal(t, "after a retry", shape(r.retry(message)), "Soot cancelled, Hugin cancelled, Soot deliver, Hugin deliver")
		holds(t, r.brain.last().prompt, "damsons")
	})
	bubble(t, "a crash loses the call and not the turn", func(t *testing.T) {
		r := newRig(t, three, func(g *crows.Guardrails) { g.MaxCallsPerThread, g.MaxAttempts = 1, 1 })
		r.brain.script("Hugin", gated(nil, ""), "here")
		message := r.start("@Hugin go")
		synctest.Wait()
		r.restart()
		equal(t, "replies", shape(r.wait(message)), "Hugin deliver")
	})
	bubble(t, "closing lets a call finish and starts no other", func(t *testing.T) {
		r, gate := newRig(t, three, oneSlot), make(chan struct{})
		r.answers(three, gated(gate, "yes"))
		message := r.start("@all go")
		synctest.Wait()
		time.AfterFunc(time.Second, func() { close(gate) })
		check(r.Close(r.ctx))
		equal(t, "answers", len(r.wait(message).Replies), 1)
		r.restart()
		equal(t, "answers after a restart", len(r.wait(message).Replies), 3)
		equal(t, "calls", len(r.brain.heard()), 3)
	})
	bubble(t, "a deleted crow stalls and its murder goes on", func(t *testing.T) {
		r := newRig(t, three)
		r.answers(three, gated(nil, ""), "yes")
		message := r.start("@Hugin @Munin go")
		synctest.Wait()
		check(r.DeleteCrow(r.ctx, "hugin"))
		equal(t, "replies", shape(r.wait(message)), "Hugin unknown_crow, Munin deliver")
		equal(t, "members", must(r.Nest(r.ctx, "n")).Members, three[1:])
	})
	bubble(t, "a deleted crow is not asked in the round that its stall opens", func(t *testing.T) {
		r := newRig(t, three[:2])
		r.answers(three, gated(nil, ""), "yes")
		message := r.send(crows.Post{Body: "@all go", Rounds: new(2)})
		synctest.Wait()
		check(r.DeleteCrow(r.ctx, "Hugin"))
		equal(t, "replies", sortedShape(r.wait(message)), "Hugin unknown_crow, Hugin unknown_crow, Munin deliver, Munin deliver")
	})
	bubble(t, "a deleted nest frees its slots and keeps its usage", func(t *testing.T) {
		r := newRig(t, three, oneSlot)
		r.answers(three, gated(nil, ""))
		r.start("@Hugin go")
		synctest.Wait()
		check(r.DeleteNest(r.ctx, "n"))
		must(r.holdSlot(r.ctx))()
		synctest.Wait()
		equal(t, "calls", must(r.View().Reports.Usage(r.ctx, 0)).ByNest[0].Calls, 1)
	})
}

func TestWithoutAModel(t *testing.T) {
	r := newRig(t, three)
	check(r.connect())
	thread := r.ask("hello")
	equal(t, "replies", shape(thread), "Quill no_model")
	check(r.connect(crows.Provider{Brain: r.brain}))
	r.brain.script("Quill", "Hello.")
	equal(t, "once connected", shape(r.retry(thread.Message)), "Quill no_model, Quill deliver")

	must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Provider: "elsewhere"}))
	holds(t, lastReply(r.ask("@Hugin go")).Body, `"elsewhere"`, "crows.yaml")
}

func TestACrowsSettingsBeatItsProviders(t *testing.T) {
	r := newRig(t, three)
	check(r.connect(crows.Provider{Brain: r.brain, Model: "usual", Temperature: new(0.2)}))
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Munin", Prompt: "x", Model: "own", Temperature: new(0.0)}))
	r.answers(three, "yes")
	r.ask("@Hugin @Munin go")
	calls := r.brain.heard()
	equal(t, "settings", []any{calls[0].Model, *calls[0].Temperature, calls[1].Model, *calls[1].Temperature}, []any{"usual", 0.2, "own", 0.0})
}

func TestADryRunAnswersWithThePrompt(t *testing.T) {
	r := newRig(t, three, crows.WithDryRun())
	r.ask("@Munin first")
	holds(t, lastReply(r.ask("@Hugin ```second```")).Body, "Dry run", "````text", persona("Hugin"), "first", "second", "!"+persona("Munin"))
	equal(t, "calls", len(r.brain.heard()), 0)
}

func TestProbe(t *testing.T) {
	r := newRig(t)
	r.brain.script("Quill", &crows.Fault{Message: "bad key", Advice: "Mend it."}, "ok")
	equal(t, "a bad provider", fmt.Sprint(r.View().Trials.Probe(r.ctx, crows.Provider{Brain: r.brain})), "bad key. Mend it.")
	equal(t, "a good one", r.View().Trials.Probe(r.ctx, crows.Provider{Brain: r.brain}), nil)
	equal(t, "calls counted", must(r.View().Reports.Usage(r.ctx, 0)).Calls, 2)
}

func TestASenselessGuardrailIsNamed(t *testing.T) {
	for name, spoil := range map[string]func(*crows.Guardrails){
		"MaxCrowsInFlight": func(g *crows.Guardrails) { g.MaxCrowsInFlight = 0 },
		"TurnTimeout":      func(g *crows.Guardrails) { g.TurnTimeout = 0 },
		"DailyCost":        func(g *crows.Guardrails) { g.DailyCost = -1 },
		"MaxReplyTokens":   func(g *crows.Guardrails) { g.ContextTokens = g.MaxReplyTokens },
	} {
		g := crows.DefaultGuardrails()
		spoil(&g)
		holds(t, fmt.Sprint(g.Validate()), name)
	}
}

// BenchmarkRelay is one durable relay with an instant brain: three commits and two calls.
func BenchmarkRelay(b *testing.B) {
	r := newRig(b, "Hugin", "Munin", func(g *crows.Guardrails) { g.MaxCrowsInFlight = 64 })
	replies := map[string]string{"Quill": relayToHugin, "Hugin": "KIND: deliver\nBlack wings."}
	check(r.connect(crows.Provider{Brain: crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		return crows.Reply{Text: replies[call.Crow]}, nil
	})}))
	post := crows.Post{Body: "@Quill get Hugin to draft the tagline", Fresh: true, Wait: time.Minute}
	relay := func() {
		if thread := must(r.Post(r.ctx, "n", post)); lastReply(thread).Kind != crows.Deliver {
			b.Error(shape(thread))
		}
	}
	b.Run("alone", func(b *testing.B) {
		for b.Loop() {
			relay()
		}
	})
	b.Run("together", func(b *testing.B) {
		b.SetParallelism(32)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				relay()
			}
		})
	})
}
