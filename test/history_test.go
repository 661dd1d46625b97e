package test

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/rules/prompt"
)

var update = flag.Bool("update", false, "rewrite the golden prompts")

func TestPromptsAreAsReviewed(t *testing.T) {
	r := newRig(t)
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Members: &three, Brief: new("We run a bakery.")}))
	must(r.Pin(r.ctx, "n", r.say("Never mention prices.").ID, true))
	r.brain.script("Quill", relayToHugin, "All agree: [A].")
	r.answers(three, "KIND: deliver\nBlack wings.")
	r.run(crows.Post{Body: "get Hugin to draft the tagline", Attachments: notes("We bake rye.")})
	r.run(crows.Post{Body: "@Soot good enough?", Mode: crows.Conspiracy, Invited: new(1), Verdict: crows.Merge})
	var got strings.Builder
	for _, call := range r.brain.heard() {
		fmt.Fprintf(&got, "======== %s\n%s\n", call.Crow, call.System)
		for _, turn := range call.Chat {
			fmt.Fprintf(&got, "-------- %s\n%s\n", turn.Role, turn.Text())
		}
	}
	prompts := regexp.MustCompile(`Today is \d{4}-\d\d-\d\d`).ReplaceAllString(got.String(), "Today is YYYY-MM-DD")
	path := filepath.Join("testdata", "prompts.golden")
	if *update {
		check(os.WriteFile(path, []byte(prompts), 0o644))
	}
	equal(t, "prompts (go test -update rewrites them)", prompts, string(must(os.ReadFile(path))))
}

func TestALongHistoryIsBoundedAndMovesInSteps(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	r.brain.script("Hugin", "a short answer")
	r.fill(100)
	for range 60 {
		r.ask("@Hugin " + strings.Repeat("and so? ", 10))
	}
	calls, moves := r.brain.heard(), 0
	holds(t, calls[0].prompt, "note 99:", "!note 0:", "Older messages are left out")
	for i, call := range calls {
		if size := prompt.CallTokens(call.Call); size > 3500 || size < 2000 {
			t.Errorf("prompt %d has %d tokens", i, size)
		}
		cached, _, _ := strings.Cut(calls[max(i-1, 0)].prompt, "(Older messages that may bear") // what is recalled follows the window
		if !strings.HasPrefix(call.prompt, cached) {
			moves++
		}
		for j, turn := range call.Chat {
			equal(t, "role", turn.Role, []crows.Role{crows.User, crows.Assistant}[j%2])
		}
		equal(t, "the last role", call.Chat[len(call.Chat)-1].Role, crows.User)
	}
	if moves == 0 || moves > 10 {
		t.Errorf("the window moved %d times in 60 turns", moves)
	}
}

func TestWhatDoesNotFitIsSaid(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	r.brain.script("Hugin", "yes")
	r.say("we grow damsons")
	giant := strings.Repeat("word ", 20_000)
	for _, post := range []crows.Post{{Body: "@Hugin " + giant}, {Body: "@Hugin read", Attachments: notes(giant)}} {
		thread := r.run(post)
		equal(t, "replies", shape(thread), "Hugin too_long")
		holds(t, lastReply(thread).Body, "room for 3500", "ContextTokens")
	}
	thread := r.ask("@Hugin still there?")
	holds(t, r.brain.last().prompt, "damsons", "too long to fit", `"notes.md" is left out`)
	equal(t, "the trace", must(r.Trace(r.ctx, "n", thread.Message.ID))[0].LeftOut, &report.LeftOut{TooLong: []int64{2}, Attachments: []int64{4}})
}

func TestARequestThatFitsAloneIsAnswered(t *testing.T) {
	r := newRig(t, three, smallContext)
	r.answers(three, strings.Repeat("word ", 3000), "damsons", "yes")
	thread := r.ask("@Hugin @Munin @Soot go")
	equal(t, "a murder", shape(thread), "Hugin deliver, Munin deliver, Soot deliver")
	holds(t, r.brain.last().prompt, "too long to fit", "damsons")
	calls := must(r.Trace(r.ctx, "n", thread.Message.ID))
	equal(t, "the trace", calls[len(calls)-1].LeftOut, &report.LeftOut{TooLong: []int64{2}})

	r.brain.script("Quill", "[A], [B] and [C] agree.")
	holds(t, lastReply(r.run(decide(crows.Merge, 2))).Body, "agree", "only the start of what Hugin wrote")
	holds(t, r.brain.last().prompt, "word word", "too long to fit", "damsons")

	r.brain.script("Quill", `RELAY {"crow":"Soot"}`)
	thread = r.run(crows.Post{Body: strings.Repeat("word ", 1500) + "quinces", Fresh: true})
	equal(t, "a relay of the person's own words", shape(thread), "Quill request, Soot deliver")
	holds(t, r.brain.last().prompt, "quinces")
}

func TestAnOldNestRemembers(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Brief: new("We sell quinces.")}))
	r.brain.script("Hugin", "yes")
	must(r.Pin(r.ctx, "n", r.say("never buy damsons").ID, true))
	r.say("Vermeulen sells walnuts")
	r.send(crows.Post{Body: "walnuts are a secret", Kind: crows.Say, Fresh: true})
	read := lastReply(r.run(crows.Post{Body: "@Hugin read this", Attachments: notes("kumquats")}))
	r.fill(100)

	r.ask("@Hugin well?")
	holds(t, r.brain.last().text(), "quinces", "damsons", "!Vermeulen", "!kumquats")
	thread := r.ask("@Hugin in ordinary words, where do we get WALNUTS?")
	holds(t, r.brain.last().prompt, "(On "+time.Now().UTC().Format(time.DateOnly)+":)", "Vermeulen", "!secret", "!note 9:")
	equal(t, "recalled", must(r.Trace(r.ctx, "n", thread.Message.ID))[0].LeftOut.Recalled, []int64{2, 4, 5, 6, 7})
	r.run(crows.Post{Body: "shorter", RefersTo: read.ID})
	holds(t, r.brain.last().prompt, "kumquats")

	for _, call := range must(r.Trace(r.ctx, "n", thread.Message.ID)) {
		var traced []string
		for _, m := range call.Messages {
			traced = append(traced, m.Content)
		}
		equal(t, "the traced prompt", call.System+"\n"+strings.Join(traced, "\n"), r.brain.heard()[2].text())
	}
}

func TestAFreshThreadStandsApartExceptFromAReply(t *testing.T) {
	r := newRig(t, "Hugin")
	r.say("we grow damsons")
	r.brain.script("Hugin", "kumquats", "yes")
	answer := lastReply(r.run(crows.Post{Body: "@Hugin what goes with quinces?", Fresh: true}))
	holds(t, r.brain.last().prompt, "!damsons")
	r.ask("@Hugin anything new?")
	holds(t, r.brain.last().prompt, "damsons", "!quinces", "!kumquats")
	r.run(crows.Post{Body: "shorter", RefersTo: answer.ID})
	holds(t, r.brain.last().prompt, "quinces", "kumquats")
}

func TestAnOverflowHalvesTheHistory(t *testing.T) {
	r := newRig(t, "Hugin")
	r.fill(60)
	overflow := &crows.Fault{Kind: crows.FaultOverflow}
	r.brain.script("Hugin", overflow, overflow, "yes")
	equal(t, "replies", shape(r.ask("@Hugin the question")), "Hugin deliver")
	for i, calls := 1, r.brain.heard(); i < len(calls); i++ {
		holds(t, calls[i].prompt, "the question", "note 59:")
		if now, was := len(calls[i].prompt), len(calls[i-1].prompt); now > was*7/10 {
			t.Errorf("prompt %d has %d bytes, after %d", i, now, was)
		}
	}
}

func TestAModelThatCannotSeeIsToldSo(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", &crows.Fault{Kind: crows.FaultNoImages}, "I cannot see it.")
	png := must(base64.StdEncoding.DecodeString("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="))
	r.run(crows.Post{Body: "@Hugin look", Attachments: []crows.Upload{{Name: "dot.png", Data: png}}})
	equal(t, "the image", r.brain.heard()[0].Chat[0].Parts[2].Image, png)
	holds(t, r.brain.last().prompt, `"dot.png" is left out`)
}

func TestATurnSeesTheNestAsAtItsRequestLessWhatWasErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin", oneSlot)
		r.brain.script("Hugin", "yes")
		release := must(r.holdSlot(r.ctx))
		secret := r.say("quinces")
		message := r.start("@Hugin go")
		synctest.Wait()
		r.say("damsons")
		must(r.Erase(r.ctx, "n", secret.ID))
		release()
		r.wait(message)
		holds(t, r.brain.last().prompt, "!quinces", "!damsons")
	})
}

func TestWhatIsErasedBetweenAttemptsIsNotSentAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin", "Munin")
		r.brain.script("Hugin", "quinces")
		r.brain.script("Munin", &crows.Fault{Kind: crows.FaultPassing}, "yes")
		message := r.start("@Hugin @Munin go")
		synctest.Wait()
		must(r.Erase(r.ctx, "n", r.log()[1].ID))
		equal(t, "replies", shape(r.wait(message)), "Hugin deliver, Munin deliver")
		holds(t, r.brain.last().prompt, "!quinces")
	})
}

func TestAnErasedMessageIsGoneEverywhere(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "kumquats", "yes")
	first := r.run(crows.Post{Body: "@Hugin the password is quinces", Attachments: notes("damsons")})
	must(r.Pin(r.ctx, "n", first.Message.ID, true))
	later := r.ask("@Hugin got it?")
	equal(t, "found before", len(must(r.View().Log.Search(r.ctx, "Quinces!", "", 0))), 1)
	must(r.Erase(r.ctx, "n", first.Message.ID))
	must(r.Erase(r.ctx, "n", lastReply(first).ID))
	r.ask("@Hugin what was it?")

	everything := []any{
		r.log(), r.brain.last().text(), must(r.View().Log.Pins(r.ctx, "n")), must(r.View().Log.Search(r.ctx, "quinces", "", 0)),
		must(r.Trace(r.ctx, "n", first.Message.ID)), must(r.Trace(r.ctx, "n", later.Message.ID)),
	}
	holds(t, string(must(json.Marshal(everything))), "!quinces", "!damsons", "!kumquats", `"seq":1,`, `"erased":true`)
	_, _, err := r.Attachment(r.ctx, "n", first.Message.ID, 0)
	equal(t, "the attachment", crows.CodeOf(err), crows.CodeNotFound)
}

func TestSearchInAnyScript(t *testing.T) {
	r := newRig(t)
	for _, text := range []string{"the café opens at nine", "明天的会议改到下午", "use C++ (not Rust)", "Привет, Ворон", "nine crows", "⚠\ufe0fCareful"} {
		r.say(text)
	}
	for query, want := range map[string][]int64{
		"CAFE\u0301": {1}, "会议": {2}, "议": {2}, `c++ "(not`: {3}, "ворон": {4}, "nine": {1, 5}, "nine café": {1}, "会下": nil, "***": nil,
		"careful": {6},
	} {
		var got []int64
		for _, m := range must(r.View().Log.Search(r.ctx, query, "", 0)) {
			got = append(got, m.Seq)
		}
		equal(t, query, got, want)
	}
}

func TestPages(t *testing.T) {
	r := newRig(t)
	r.fill(5)
	for want, page := range map[string]crows.Page{
		"4 5 more": {Limit: 2}, "1 2 more": {After: new(int64(0)), Limit: 2}, "4 5": {After: new(int64(3)), Limit: 2},
		"2 3 more": {Before: new(int64(4)), Limit: 2}, "": {Before: new(int64(0))}, "3": {After: new(int64(2)), Before: new(int64(4))},
	} {
		messages, more, err := r.Messages(r.ctx, "n", page)
		check(err)
		var got []string
		for _, m := range messages {
			got = append(got, fmt.Sprint(m.Seq))
		}
		if more {
			got = append(got, "more")
		}
		equal(t, "page", strings.Join(got, " "), want)
	}
}
