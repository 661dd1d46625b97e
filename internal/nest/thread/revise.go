package thread

import (
	"context"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// Revise sends a draft of a settled workflow back to its crow with a note. The steps after it run
// again, and a new closing message replaces the old.
func (v View) Revise(ctx context.Context, nest, id, note string) (Thread, error) {
	return v.steer(ctx, nest, id, "revise it", func(e *Tx) error {
		draft := e.Entry(record.SeqOf(e.Room.ID, id))
		n := slices.IndexFunc(e.Turns, func(turn record.Turn) bool { return turn.Answer == draft.Seq })
		switch {
		case words.Blank(note):
			return refusal.New(refusal.Invalid, "the note is empty; say what is to change")
		case len(note) > e.Limits.MaxBodyBytes:
			return refusal.New(refusal.TooLarge, "the note has %d bytes and MaxBodyBytes is %d; shorten it", len(note), e.Limits.MaxBodyBytes)
		case n < 0 || e.Turns[n].Purpose != record.ToDraft || draft.Stall != "":
			return refusal.New(refusal.Invalid, "only a draft of a workflow's step can be revised; to have another answer changed, reply to it")
		case draft.Erased || e.Root().Erased || e.Entry(e.Turns[n].Request).Erased:
			return refusal.New(refusal.Invalid, "the draft or its request is erased, so it cannot be revised; start the workflow anew")
		case e.Root().Until != 0:
			return refusal.New(refusal.Conflict, "the request has been edited since; revise a draft of the new run")
		case !e.Settled():
			return refusal.New(refusal.Conflict, "the workflow is still running; wait for its end, or reply to it to steer it")
		}
		if err := v.Keeper.Admit(v.Who, e.Store, 1); err != nil {
			return err
		}
		return e.revise(e.Turns[n], record.Message{Kind: record.Say, Author: v.Who, Body: strings.TrimSpace(note), Confirmation: record.Revise})
	})
}

// revise adds the turn of a person's word on a draft, and ends it at once in their note.
func (e *Tx) revise(draft record.Turn, note record.Message) error {
	word, outdated, err := workflow.Of(e.Thread, e.Entry(draft.Request)).Revision(draft)
	if err != nil {
		return err
	}
	for _, entry := range outdated {
		if err := e.Retire(entry); err != nil {
			return err
		}
	}
	word = e.hold(turns.Another(e.Thread, word))
	if err := e.Store.AddTurn(word); err != nil {
		return err
	}
	if err := e.NoteWriter(note.Author); err != nil {
		return err
	}
	if err := e.End(word.N, record.Entry{Message: note}); err != nil {
		return err
	}
	owed := turns.Opens(e.Thread, &e.Entries[len(e.Entries)-1], &e.Turns[word.N], e.Limits.MaxCallsPerWorkflow)
	return e.reopen(append(owed, turns.Another(e.Thread, record.Turn{Request: draft.Request, Crow: record.Quill, Purpose: record.ToClose})))
}

// NoteWriter notes that a person, by a word on a draft, has written in the thread's topic.
func (e *Tx) NoteWriter(person string) error {
	if e.Root().Topic == "" {
		return nil
	}
	topic, err := access.FindTopic(e.Store, e.Room, e.Root().Topic, refusal.NotFound)
	if err != nil {
		return err
	}
	topic.Writers = words.AppendNew(topic.Writers, person)
	return e.Store.PutTopic(e.Room.ID, topic)
}
