package test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/messages"
	"crows.example/crows/internal/store"
)

func (r *rig) topic(from string) string {
	return must(r.CreateTopic(r.ctx, "n", crows.NewTopic{From: from})).ID
}

func (r *rig) askIn(topic, body string) crows.Thread {
	return r.run(crows.Post{Topic: topic, Body: body})
}

// told asks in a topic, and gives the prompt. It holds the trace to having the same.
func (r *rig) told(post crows.Post) string {
	r.t.Helper()
	r.brain.script("Hugin", "fine")
	post.To = "Hugin"
	thread, prompt := r.run(post), r.brain.last().prompt
	equal(r.t, "the trace", r.traced(thread.Message), prompt)
	return prompt
}

// traced gives the prompt of a thread's last call.
func (r *rig) traced(m crows.Message) string {
	calls := must(r.Trace(r.ctx, "n", m.ID))
	var texts []string
	for _, traced := range calls[len(calls)-1].Messages {
		texts = append(texts, traced.Content)
	}
	return strings.Join(texts, "\n")
}

func (r *rig) titles() (titles []string) {
	for _, topic := range must(r.View().Topics.Topics(r.ctx, "n")) {
		titles = append(titles, topic.Title)
	}
	return titles
}

// person adds someone to the nest, and gives their view.
func (r *rig) person(name string) *crows.Flock {
	token := must(r.AddPerson(r.ctx, name))
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{People: new(append(must(r.Nest(r.ctx, "n")).People, name))}))
	return must(r.SignIn(r.ctx, token))
}

func TestATopicHasItsOwnHistoryAndEveryPin(t *testing.T) {
	r := newRig(t, "Hugin")
	a, b := r.topic(""), r.topic("")
	r.say("quinces")
	r.send(crows.Post{Topic: a, Body: "medlars", Kind: crows.Say})
	must(r.Pin(r.ctx, "n", r.send(crows.Post{Topic: b, Body: "house-rule", Kind: crows.Say}).ID, true))
	holds(t, r.told(crows.Post{Topic: a, Body: "one"}), "medlars", "house-rule", "!quinces")
	holds(t, r.told(crows.Post{Body: "two"}), "quinces", "house-rule", "!medlars")

	for topic, count := range map[string]int{"": 7, a: 3, b: 1, crows.MainLog: 3} {
		page, _, err := r.Messages(r.ctx, "n", crows.Page{Topic: topic})
		check(err)
		equal(t, "messages of "+topic, len(page), count)
	}
	page, more, _ := r.Messages(r.ctx, "n", crows.Page{Topic: a, After: new(int64(2)), Limit: 1})
	equal(t, "a page", []any{page[0].Body, page[0].Topic, more}, []any{"one", a, true})

	r.nest("other")
	equal(t, "another nest's topic", codeOf(r.Post(r.ctx, "other", crows.Post{Topic: a, Body: "x"})), crows.CodeInvalid)
	_, _, err := r.Messages(r.ctx, "other", crows.Page{Topic: a})
	equal(t, "its messages", crows.CodeOf(err), crows.CodeNotFound)
}

func TestRecallKeepsToWhatATopicSees(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	fork := r.say("the boathouse code is 1111")
	r.say("the boathouse code is 2222")
	topic, other := r.topic(fork.ID), r.topic("")
	for range 120 { // more matches elsewhere than recall would read
		r.send(crows.Post{Topic: other, Kind: crows.Say, Body: "the boathouse code is 3333"})
		r.send(crows.Post{Topic: topic, Kind: crows.Say, Body: strings.Repeat("some ordinary words ", 20)})
	}
	holds(t, r.told(crows.Post{Topic: topic, Body: "what is the boathouse code?"}), "1111", "!2222", "!3333")
}

func TestABranchSeesWhatItsMessageSaw(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, three), make(chan struct{})
		r.say("before")
		r.brain.script("Hugin", gated(gate, "by-hugin"))
		r.brain.script("Munin", "by-munin")
		question := r.start("@all @Hugin @Munin question")
		r.brain.script("Soot", "by-soot")
		synctest.Wait()
		r.say("meanwhile")
		close(gate)
		branch := r.topic(lastReply(r.wait(question)).ID)
		r.say("afterwards")
		holds(t, r.told(crows.Post{Topic: branch, Body: "first-twig"}), "before", "question", "by-hugin", "!by-munin", "!meanwhile", "!afterwards")

		twig := r.topic(r.send(crows.Post{Topic: branch, Body: "second-twig", Kind: crows.Say}).ID)
		r.send(crows.Post{Topic: branch, Body: "third-twig", Kind: crows.Say})
		holds(t, r.told(crows.Post{Topic: twig, Body: "x"}), "before", "by-hugin", "first-twig", "second-twig", "!third-twig", "!afterwards")

		check(r.View().Topics.DeleteTopic(r.ctx, "n", branch))
		holds(t, r.told(crows.Post{Topic: twig, Body: "x"}), "before", "by-hugin", "!-twig")
	})
}

func TestABranchOfAFreshThreadSeesOnlyThat(t *testing.T) {
	r := newRig(t, "Hugin")
	r.say("before")
	r.brain.script("Hugin", "the-answer")
	answer := lastReply(r.run(crows.Post{Body: "@Hugin apart", Fresh: true}))
	branch := r.topic(answer.ID)
	holds(t, r.told(crows.Post{Topic: branch, Body: "x"}), "apart", "the-answer", "!before")
	must(r.Erase(r.ctx, "n", answer.ID))
	holds(t, r.told(crows.Post{Topic: branch, Body: "x"}), "apart", "!the-answer")
}

func TestABranchSeesWhatItsMessageRepliedTo(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "answer-1", "answer-2", "answer-3")
	var last crows.Message
	for _, question := range []string{"question-1", "question-2", "question-3"} {
		last = lastReply(r.run(crows.Post{Body: "@Hugin " + question, Fresh: true, RefersTo: last.ID}))
	}
	holds(t, r.told(crows.Post{Topic: r.topic(last.ID), Body: "x"}), "question-1", "answer-1", "question-2", "answer-2", "answer-3")
}

func TestAReplyAcrossTopicsQuotesOnlyWhatItPointsAt(t *testing.T) {
	r := newRig(t, three)
	r.answers(three, "by-one", "by-two", "by-three")
	thread := r.ask("@Hugin @Munin @Soot question")
	holds(t, r.told(crows.Post{Topic: r.topic(""), Body: "x", RefersTo: thread.Replies[0].ID}), "question", "by-one", "!by-two")
}

func TestTitles(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "fine")
	auto := r.topic("")
	named := must(r.CreateTopic(r.ctx, "n", crows.NewTopic{Title: " Two\nlines "})).ID
	equal(t, "the newest first", r.titles(), []string{"Two lines", ""})
	first := r.askIn(auto, "@Hugin "+strings.Repeat("quinces and ", 20)).Message
	equal(t, "the last used first", r.titles(), []string{"quinces and quinces and quinces and quinces and quinces…", "Two lines"})
	edit := r.run(crows.Post{Body: "@Hugin medlars", Replaces: first.ID}).Message
	r.askIn(named, "@Hugin pears")
	equal(t, "after an edit", r.titles(), []string{"Two lines", "medlars"})
	must(r.Erase(r.ctx, "n", edit.ID))
	equal(t, "after erasing", r.titles(), []string{"Two lines", ""})
	equal(t, "renamed", must(r.View().Topics.RenameTopic(r.ctx, "n", auto, "Fruit")).Title, "Fruit")
	for _, title := range []string{" ", strings.Repeat("x", 201)} {
		equal(t, "a bad title", codeOf(r.View().Topics.RenameTopic(r.ctx, "n", auto, title)), crows.CodeInvalid)
	}
}

func TestWhoMayDeleteATopic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", gated(nil, ""))
		ada := r.person("ada")
		own, shared := must(ada.CreateTopic(r.ctx, "n", crows.NewTopic{})).ID, must(ada.CreateTopic(r.ctx, "n", crows.NewTopic{})).ID
		running := must(ada.Post(r.ctx, "n", crows.Post{Topic: own, Body: "@Hugin go"})).Message
		must(ada.Post(r.ctx, "n", crows.Post{Topic: shared, Body: "x", Kind: crows.Say}))
		r.send(crows.Post{Topic: shared, Body: "y", Kind: crows.Say})
		equal(t, "with others in it", crows.CodeOf(ada.View().Topics.DeleteTopic(r.ctx, "n", shared)), crows.CodeForbidden)
		check(ada.View().Topics.DeleteTopic(r.ctx, "n", own))
		equal(t, "its thread", shape(r.wait(running)), "Hugin cancelled")
		equal(t, "twice", crows.CodeOf(ada.View().Topics.DeleteTopic(r.ctx, "n", own)), crows.CodeNotFound)
		equal(t, "a late post", codeOf(r.Post(r.ctx, "n", crows.Post{Topic: own, Body: "x"})), crows.CodeInvalid)
		equal(t, "a stranger", codeOf(must(r.SignIn(r.ctx, must(r.AddPerson(r.ctx, "bob")))).View().Topics.Topics(r.ctx, "n")), crows.CodeNotFound)
		equal(t, "what is left", r.titles(), []string{"x"})
	})
}

// dyingStore fails every Write after its first few.
type dyingStore struct {
	store.Store

	writes atomic.Int64
}

func (s *dyingStore) Write(ctx context.Context, fn func(store.Tx) error) error {
	if s.writes.Add(-1) < 0 {
		return errors.New("the power is out")
	}
	return s.Store.Write(ctx, fn)
}

func TestErasingATopicGoesOnAfterARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		topic := r.topic("")
		for range 100 {
			r.send(crows.Post{Topic: topic, Body: marker, Kind: crows.Say})
		}
		r.crash()
		dying := &dyingStore{Store: store.Unwrap(r.store)}
		dying.writes.Store(100)
		r.Flock = must(crows.New(store.Wrap(dying), r.brain, r.limits))
		synctest.Wait()
		dying.writes.Store(2)
		equal(t, "cut short", crows.CodeOf(r.View().Topics.DeleteTopic(r.ctx, "n", topic)), crows.CodeUnavailable)
		equal(t, "half way", []bool{r.log()[0].Erased, r.log()[99].Erased}, []bool{true, false})
		r.restart()
		<-time.After(time.Minute)
		synctest.Wait()
		equal(t, "after the restart", r.log()[99].Erased, true)
	})
}

func TestEachTopicHasItsOwnReadMark(t *testing.T) {
	r := newRig(t)
	ada, a, b := r.person("ada"), r.topic(""), r.topic("")
	for _, topic := range []string{a, "", a, b} {
		r.send(crows.Post{Topic: topic, Body: "@ada look"})
	}
	check(ada.View().Log.MarkRead(r.ctx, "n", b, 4))
	check(ada.View().Log.MarkRead(r.ctx, "n", a, 1))
	mark := must(ada.View().Log.Marks(r.ctx))[0]
	equal(t, "unread", mark.Unread, []messages.Unread{{LastSeq: 2, Count: 1}, {Topic: a, After: 1, LastSeq: 3, Count: 1}})
	equal(t, "mentions", mark.Mentions, []int64{2, 3})
	check(r.View().Topics.DeleteTopic(r.ctx, "n", a))
	check(ada.View().Log.MarkRead(r.ctx, "n", crows.MainLog, 2))
	equal(t, "at the end", len(must(ada.View().Log.Marks(r.ctx))[0].Unread), 0)
}

func TestAWorkflowInATopic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", "the-draft", "ok")
		ada, topic := r.person("ada"), r.topic("")
		post := job(with(step("a", "Hugin"), func(s *crows.Step) { s.Confirm = true }))
		post.Topic = topic
		message := must(ada.Post(r.ctx, "n", post)).Message
		synctest.Wait()
		check(r.Approve(r.ctx, must(r.Approvals(r.ctx))[0].ID, true))
		equal(t, "deleting what the owner confirmed in", crows.CodeOf(ada.View().Topics.DeleteTopic(r.ctx, "n", topic)), crows.CodeForbidden)
		r.askIn(r.topic(lastReply(r.wait(message)).ID), "@Hugin shorten it")
		holds(t, r.brain.last().prompt, "the-draft")
	})
}
