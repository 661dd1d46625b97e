package test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/topics"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

func TestErasingAnyVersionErasesAll(t *testing.T) {
	for chosen := range 3 {
		t.Run(fmt.Sprint("version ", chosen+1), func(t *testing.T) {
			r := newRig(t, three)
			r.brain.script("Quill", `RELAY {"crow":"Hugin","task":"guard `+marker+`"}`)
			r.brain.script("Hugin", "guarded")
			post, versions := crows.Post{Body: "the safe opens with " + marker, Attachments: notes(marker)}, []crows.Message{}
			for range 3 {
				versions = append(versions, r.run(post).Message)
				post.Replaces = versions[len(versions)-1].ID
			}
			equal(t, "erased", must(r.Erase(r.ctx, "n", versions[chosen].ID)).ID, versions[chosen].ID)
			equal(t, "found", len(must(r.View().Log.Search(r.ctx, marker, "n", 0))), 0)
			for where, text := range r.traces() {
				equal(t, "it is left in "+where, strings.Contains(text, marker), false)
			}
		})
	}
}

func TestErasingAnAnswerLeavesTheEditOfItsQuestion(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Hugin", "yes")
	first := r.ask("@Hugin ready?")
	edit := r.run(crows.Post{Body: "@Hugin set?", Replaces: first.Message.ID})
	must(r.Erase(r.ctx, "n", lastReply(first).ID))
	equal(t, "the edit", r.wait(edit.Message), edit)
}

func TestANameThatIsUsedAgainOwnsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.brain.script("Hugin", "yes")
		bob := must(r.SignIn(r.ctx, r.admit("bob")))
		post := crows.Post{Body: "@Hugin mine", Key: "k", Wait: time.Minute}
		old := must(bob.Post(r.ctx, "n", post))
		topic := must(bob.View().Topics.CreateTopic(r.ctx, "n", topics.NewTopic{}))
		must(bob.Post(r.ctx, "n", crows.Post{Body: "here", Kind: crows.Say, Topic: topic.ID}))
		r.say("@bob look")
		check(bob.View().Log.MarkRead(r.ctx, "n", record.MainLog, 1))
		check(r.RemovePerson(r.ctx, "bob"))
		pass(time.Second)

		bob, id := must(r.SignIn(r.ctx, r.admit("bob"))), old.Message.ID
		for deed, code := range map[string]crows.Code{
			"erase":  codeOf(bob.Erase(r.ctx, "n", id)),
			"edit":   codeOf(bob.Post(r.ctx, "n", crows.Post{Body: "@Hugin no", Replaces: id})),
			"cancel": codeOf(bob.Cancel(r.ctx, "n", id)),
			"retry":  codeOf(bob.Retry(r.ctx, "n", id)),
			"again":  codeOf(bob.View().Threads.Again(r.ctx, "n", lastReply(old).ID, record.Choice{})),
			"topic":  crows.CodeOf(bob.View().Topics.DeleteTopic(r.ctx, "n", topic.ID)),
		} {
			equal(t, deed, code, crows.CodeForbidden)
		}
		mark := must(bob.View().Log.Marks(r.ctx))[0]
		equal(t, "read and mentioned", []int{int(mark.Seq), len(mark.Mentions)}, []int{0, 0})

		own := must(bob.Post(r.ctx, "n", post)).Message
		equal(t, "the key gives the other's message", own.ID == id, false)
		equal(t, "the key again", must(bob.Post(r.ctx, "n", post)).Message.ID, own.ID)
		pass(time.Second)
		bob = must(r.SignIn(r.ctx, must(r.View().People.ReplaceToken(r.ctx, "bob"))))
		equal(t, "their own, after a new token", must(bob.Erase(r.ctx, "n", own.ID)).Erased, true)
	})
}

func TestATopicIsItsBeginners(t *testing.T) {
	r := newRig(t, three)
	ada := must(r.SignIn(r.ctx, r.admit("ada")))
	begin := func(f *crows.Flock) string {
		return must(f.View().Topics.CreateTopic(r.ctx, "n", topics.NewTopic{})).ID
	}
	remove := func(id string) crows.Code { return crows.CodeOf(ada.View().Topics.DeleteTopic(r.ctx, "n", id)) }
	owners, old := begin(r.Flock), record.StoredTopic{Topic: record.Topic{CreatedAt: record.Now()}}
	equal(t, "the owner's, empty", remove(owners), crows.CodeForbidden)
	must(ada.Post(r.ctx, "n", crows.Post{Body: "hi", Kind: crows.Say, Topic: owners}))
	equal(t, "the owner's, in which only she wrote", remove(owners), crows.CodeForbidden)
	r.write(func(tx store.Tx, room int64) error { return tx.PutTopic(room, &old) })
	equal(t, "an old store's, empty", remove(old.ID), crows.CodeForbidden)
	equal(t, "her own", remove(begin(ada)), "")
}

// write changes the store of the nest n behind the flock's back.
func (r *rig) write(change func(tx store.Tx, room int64) error) {
	check(store.Unwrap(r.store).Write(r.ctx, func(tx store.Tx) error { return change(tx, must(tx.Room("n")).ID) }))
}

func TestANestHasALimitedNumberOfTopics(t *testing.T) {
	r := newRig(t, three)
	r.write(func(tx store.Tx, room int64) error {
		for range topics.MaxTopics - 1 {
			check(tx.PutTopic(room, &record.StoredTopic{}))
		}
		return nil
	})
	view := r.View().Topics
	last := must(view.CreateTopic(r.ctx, "n", topics.NewTopic{}))
	_, err := view.CreateTopic(r.ctx, "n", topics.NewTopic{})
	holds(t, fmt.Sprint(err), "10000 topics", "delete some")
	check(view.DeleteTopic(r.ctx, "n", last.ID))
	must(view.CreateTopic(r.ctx, "n", topics.NewTopic{}))
}
