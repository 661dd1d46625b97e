package crows_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
)

func TestQuillRelayPostsRequest(t *testing.T) {
	r := newRig(t, "Hugin", "Munin")
	r.brain.script("Quill", relayToHugin)
	r.brain.script("Hugin", "KIND: deliver\nBlack wings.")
	thread := r.ask("@Quill get Hugin to draft the tagline for our bakery")

	if got := shape(thread); got != "Quill request, Hugin deliver" {
		t.Fatalf("replies: %s", got)
	}
	request, deliver := thread.Replies[0], thread.Replies[1]
	equal(t, "the request", []string{request.To, request.RefersTo, request.Body}, []string{"Hugin", thread.Message.ID, "draft the tagline"})
	equal(t, "the deliver", []string{deliver.RefersTo, deliver.Body}, []string{request.ID, "Black wings."})
	holds(t, r.brain.heard("Quill")[0].system, "- Hugin", "- Munin", "You do not do the work yourself")
	holds(t, r.brain.heard("Hugin")[0].prompt, "for our bakery", "draft the tagline")
}

func TestQuillRelayUnknownCrowStalls(t *testing.T) {
	r := newRig(t, "Hugin", "Munin")
	r.brain.script("Quill", `RELAY {"crow":"Soot","task":"draft the tagline"}`)
	thread := r.ask("@Quill get Soot to draft the tagline")

	equal(t, "replies", shape(thread), "Quill unknown_crow")
	equal(t, "kind", lastReply(thread).Kind, crows.Say)
	equal(t, "body", lastReply(thread).Body, "I could not find Soot in this nest.")
	equal(t, "messages", len(r.log()), 2)
}

func TestQuillRelayNotAnsweredTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin", "Munin")
		r.brain.script("Quill", "Certainly! "+relayToHugin)
		r.brain.script("Hugin", "Black wings.")
		r.ask("@Quill get Hugin to draft the tagline")
		r.restart()
		synctest.Wait()

		equal(t, "the log", shape(crows.Thread{Replies: r.log()}), "owner request, Quill request, Hugin deliver")
		equal(t, "Quill's calls", len(r.brain.heard("Quill")), 1)
	})
}

func TestQuillRelayGoesThroughFlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin", "Munin")
		r.brain.script("Quill", relayToHugin)
		r.brain.script("Hugin", "Black wings.")
		var releases []func()
		for range r.limits.MaxCrowsInFlight {
			releases = append(releases, must(r.Reserve(r.ctx)))
		}
		message := r.start("@Quill get Hugin to draft the tagline")

		ctx, cancel := context.WithTimeout(r.ctx, 50*time.Millisecond)
		defer cancel()
		if err := r.RespondQuill(ctx, message); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("respondQuill gave %v with every slot held", err)
		}
		equal(t, "calls while every slot is held", len(r.brain.heard()), 0)
		equal(t, "messages while every slot is held", len(r.log()), 1)

		releases[0]()
		equal(t, "replies once a slot is free", shape(r.wait(message)), "Quill request, Hugin deliver")
		equal(t, "Quill's calls", len(r.brain.heard("Quill")), 1)
		for _, release := range releases[1:] {
			release()
		}
	})
}

func TestTwoWorkersOnOneTurnStoreOneAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, "Hugin"), make(chan struct{})
		r.brain.script("Quill", gated(gate, "Good morning."))
		message := r.start("hello")
		go func() { _ = r.RespondQuill(r.ctx, message) }()
		synctest.Wait()
		equal(t, "calls in flight", len(r.brain.heard()), 2)
		close(gate)
		synctest.Wait()
		equal(t, "replies", shape(r.wait(message)), "Quill deliver")
		equal(t, "messages", len(r.log()), 2)
	})
}

func TestQuillCannotConveneMoreThanAMurder(t *testing.T) {
	r := newRig(t, "Hugin", "Munin", func(g *crows.Guardrails) { g.MurderSize = 1 })
	r.brain.script("Quill", `RELAY {"crow":["Hugin","Munin"],"task":"x"}`)
	thread := r.ask("both of you")
	equal(t, "replies", shape(thread), "Quill bad_relay")
	holds(t, lastReply(thread).Body, "MurderSize")
}

func TestHandoffsEndAtMaxHops(t *testing.T) {
	r := newRig(t, "Hugin", "Munin")
	r.brain.script("Quill", relayToHugin)
	r.brain.script("Hugin", `RELAY {"crow":"Munin","task":"yours"}`)
	r.brain.script("Munin", `RELAY {"crow":"Hugin","task":"no, yours"}`)
	equal(t, "without handoffs", shape(r.ask("@Hugin go")), "Hugin deliver")

	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Handoffs: new(true)}))
	equal(t, "with handoffs", shape(r.ask("go")), "Quill request, Hugin request, Munin request, Hugin hop_limit")
	equal(t, "in a murder", shape(r.ask("@Hugin @Munin go")), "Hugin deliver, Munin deliver")
	r.brain.script("Hugin", relayToHugin)
	equal(t, "to itself", shape(r.ask("@Hugin go")), "Hugin bad_relay")
}

func TestQuillsPromptFitsANestOf200(t *testing.T) {
	r := newRig(t, smallContext)
	var members []string
	for i := range 200 {
		name := fmt.Sprintf("specialist-number-%d", i)
		strength := fmt.Sprintf("Use this agent for topic%d, with a description as long as real ones tend to be, and then some more", i)
		members = append(members, must(r.PutCrow(r.ctx, crows.Crow{Name: name, Prompt: "x", Strengths: []string{strength}})).Name)
	}
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Members: &members}))
	r.brain.script("Quill", "Hello.")
	equal(t, "replies", shape(r.ask("ask specialist-number-199 about topic150")), "Quill deliver")

	call := r.brain.last()
	holds(t, call.system, "- specialist-number-199: ", "- specialist-number-150: ", " more")
	if size := crows.CallTokens(call.Call); size > 3500 {
		t.Errorf("the prompt has %d tokens", size)
	}
}
