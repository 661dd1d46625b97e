package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"crows.example/crows"
)

type mentionCase struct {
	Text    string
	Members []string
	Want    json.RawMessage
}

func TestMentionsAsPeopleTypeThem(t *testing.T) {
	r := newRig(t, three)
	for i, c := range cases[mentionCase](t, "mentions.jsonl") {
		nest := "n"
		if c.Members != nil {
			nest = fmt.Sprint("n", i)
			r.nest(nest, c.Members...)
		}
		plan, err := r.Plan(r.ctx, nest, crows.Post{Body: c.Text})
		var got any = plan.Asked
		if err != nil {
			got = crows.CodeOf(err)
		}
		equal(t, c.Text, string(must(json.Marshal(got))), string(must(json.Marshal(c.Want))))
	}
}

func TestTheFirstRuleThatFitsDecides(t *testing.T) {
	r := newRig(t, three)
	must(r.AddPerson(r.ctx, "ada"))
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{People: &[]string{"Ada"}}))
	r.answers(three, "yes")
	answer, note := lastReply(r.ask("@Munin hi")).ID, r.say("a note").ID
	for _, c := range []struct {
		post  crows.Post
		quiet bool
		want  string
	}{
		{crows.Post{Body: "@Hugin hi", Kind: crows.Say, To: "Soot"}, false, ""},
		{crows.Post{Body: "@all @Hugn", To: "soot"}, false, "Soot"},
		{crows.Post{Body: "@Hugin hi", RefersTo: answer}, false, "Hugin"},
		{crows.Post{Body: "@ada shorter", RefersTo: answer}, true, "Munin"},
		{crows.Post{Body: "and so?", RefersTo: note}, false, "Quill"},
		{crows.Post{Body: "@ada lunch?"}, false, ""},
		{crows.Post{Body: "@ada ask @Hugin"}, false, "Hugin"},
		{crows.Post{Body: "lunch?"}, true, ""},
		{crows.Post{Body: "@Quill lunch?"}, true, "Quill"},
	} {
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Quiet: &c.quiet}))
		equal(t, c.post.Body, strings.Join(must(r.Plan(r.ctx, "n", c.post)).Asked, " "), c.want)
	}
}

func TestAPlanCountsTheCalls(t *testing.T) {
	r := newRig(t, three)
	for _, c := range []struct {
		post        crows.Post
		least, most int
	}{
		{crows.Post{Kind: crows.Say}, 0, 0},
		{crows.Post{}, 1, 2},
		{crows.Post{Body: "@Hugin @Soot"}, 2, 2},
		{crows.Post{Body: "@all", Verdict: crows.Vote, Rounds: new(2)}, 3, 6},
		{crows.Post{Body: "@all", Verdict: crows.Merge, Rounds: new(2)}, 7, 7},
		{crows.Post{Body: "@all", Verdict: crows.Rank}, 7, 7},
	} {
		plan := must(r.Plan(r.ctx, "n", c.post))
		equal(t, fmt.Sprint(c.post), []int{plan.Calls, plan.MaxCalls}, []int{c.least, c.most})
	}
}

func TestARefusedPostNamesTheFixAndStoresNothing(t *testing.T) {
	r := newRig(t, three, func(g *crows.Guardrails) { g.MaxBodyBytes, g.MaxAttachmentBytes = 100, 100 })
	r.nest("empty")
	elsewhere := must(r.Post(r.ctx, "empty", crows.Post{Body: "x", Kind: crows.Say})).Message.ID
	for _, c := range []struct {
		post crows.Post
		code crows.Code
		says string
	}{
		{crows.Post{Body: " \n\u3000"}, crows.CodeInvalid, "blank"},
		{crows.Post{Body: "x", Kind: crows.Deliver}, crows.CodeInvalid, "say and request"},
		{crows.Post{Body: "x", Mode: "parliament"}, crows.CodeInvalid, "parliament"},
		{crows.Post{Body: "x", RefersTo: elsewhere}, crows.CodeInvalid, "no message"},
		{crows.Post{Body: "@Hugn hi"}, crows.CodeUnknownCrow, "Hugn is not in the nest n; did you mean Hugin?"},
		{crows.Post{Body: "@Quil hi"}, crows.CodeUnknownCrow, "Quill?"},
		{crows.Post{Body: "x", To: "Rook"}, crows.CodeUnknownCrow, "Rook"},
		{crows.Post{Body: "x", To: "Hugin", Mode: crows.Conspiracy}, crows.CodeInvalid, "no to"},
		{crows.Post{Body: "@all x", Invited: new(0)}, crows.CodeInvalid, "invited"},
		{crows.Post{Body: "@all x", Rounds: new(4)}, crows.CodeInvalid, "MaxRounds"},
		{crows.Post{Body: "@all x", Verdict: "coin"}, crows.CodeInvalid, "vote, merge or rank"},
		{crows.Post{Body: "@all x", Choices: []string{"a", "b"}}, crows.CodeInvalid, "belong to a vote"},
		{crows.Post{Body: "@all x", Verdict: crows.Vote, Choices: []string{"Yes", "yes."}}, crows.CodeInvalid, "twice"},
		{crows.Post{Body: "@Hugin x", Verdict: crows.Vote}, crows.CodeInvalid, "belong to a conspiracy"},
		{crows.Post{Body: strings.Repeat("x", 101)}, crows.CodeTooLarge, "MaxBodyBytes"},
		{crows.Post{Body: "x", Attachments: notes(strings.Repeat("x", 101))}, crows.CodeTooLarge, "MaxAttachmentBytes"},
		{crows.Post{Body: "x", Attachments: notes("\x00\x01\x02\xff")}, crows.CodeBadAttachment, "notes.md"},
	} {
		_, err := r.Post(r.ctx, "n", c.post)
		equal(t, c.says, crows.CodeOf(err), c.code)
		holds(t, fmt.Sprint(err), c.says)
	}
	equal(t, "a conspiracy of nobody", codeOf(r.Post(r.ctx, "empty", conspiracy("x"))), crows.CodeInvalid)
	equal(t, "messages", len(r.log()), 0)
}

func TestAKeyMakesPostingRepeatable(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "yes")
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() { equal(t, "seq", r.run(crows.Post{Body: "@Hugin hi", Key: "k"}).Message.Seq, 1) })
	}
	group.Wait()
	equal(t, "another body", codeOf(r.Post(r.ctx, "n", crows.Post{Body: "@Hugin bye", Key: "k"})), crows.CodeConflict)
	equal(t, "messages", len(r.log()), 2)
}
