package crows

import (
	"context"
	"strings"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turns"
	"crows.example/crows/internal/words"
)

const maxModelName = 256

// Again has the crow that answered a direct request answer it anew, with the same history and
// without that answer, which the new one replaces. Only the owner may choose another model.
func (f *Flock) Again(ctx context.Context, nest, id string, choice Choice) (Thread, error) {
	choice.Provider, choice.Model = words.Storable(strings.TrimSpace(choice.Provider)), words.Storable(strings.TrimSpace(choice.Model))
	return f.steer(ctx, nest, id, "ask for it again", func(e *threadTx) error {
		if err := f.checkChoice(choice); err != nil {
			return err
		}
		standing, err := answerToReplace(e.Thread, e.Entry(record.SeqOf(e.Room.ID, id)))
		if err != nil {
			return err
		}
		for _, turn := range e.Turns {
			switch {
			case turn.Request != standing.Request || turn.State == record.Closed:
			case turn.Work.Choice == choice: // asked twice
				return nil
			default:
				return refuse(CodeConflict, "it is being answered again already; wait for that answer, or stop it first")
			}
		}
		if err := f.admit(e.tx, 1); err != nil {
			return err
		}
		return e.reopen([]record.Turn{turns.Again(e.Thread, *standing, standing.Purpose, choice)})
	})
}

func (f *Flock) checkChoice(choice Choice) error {
	if choice == (Choice{}) {
		return nil
	}
	if err := f.ownerOnly("choose a provider or a model"); err != nil {
		return err
	}
	if _, found := f.settings.Load().provider(Crow{Provider: choice.Provider}); !found && choice.Provider != "" {
		return refuse(CodeInvalid, "there is no provider named %q; use one that is connected, or leave it out", words.Brief(choice.Provider))
	}
	if len(choice.Model) > maxModelName {
		return refuse(CodeInvalid, "the model's name has %d bytes; use at most %d", len(choice.Model), maxModelName)
	}
	return nil
}

// answerToReplace gives the turn of an answer's newest version.
func answerToReplace(t record.Thread, answer *record.Entry) (*record.Turn, error) {
	if answer.Stall != "" {
		return nil, refuse(CodeInvalid, "this is a stall, not an answer; retry its thread instead")
	}
	if answer.Kind != Deliver || t.Entry(record.SeqOf(t.Room.ID, answer.RefersTo)).Mode != Direct {
		return nil, refuse(CodeInvalid, "only a crow's answer to a direct request can be asked for again; edit the question instead")
	}
	request := t.Entry(record.SeqOf(t.Room.ID, answer.RefersTo))
	switch standing := turns.Standing(t, request); {
	case request.Erased || t.Root().Erased:
		return nil, refuse(CodeInvalid, "the question is erased, so it cannot be answered again; post it anew")
	case t.Root().Until != 0:
		return nil, refuse(CodeConflict, "the question has been edited since; ask again on the answer to the edit")
	case t.Entry(standing.Answer).Kind != Deliver:
		return nil, refuse(CodeConflict, "the question has been passed on since; ask again on the answer to that")
	default:
		return standing, nil
	}
}

// edited gives the newest version of the message that a post replaces, or nil. The post takes on
// that one's place: its topic, what it replies to, and whether it is fresh.
func (f *Flock) edited(tx store.Tx, room *record.Room, post *Post) (*record.Entry, error) {
	if post.Replaces == "" {
		return nil, nil
	}
	old, err := findEntry(tx, room, post.Replaces, CodeInvalid)
	switch {
	case err != nil:
		return nil, err
	case old.Author != f.who || old.ByCrow():
		return nil, refuse(CodeForbidden, "this message is %s's, and only its author may edit it", old.Author)
	case old.Root != old.Seq:
		return nil, refuse(CodeInvalid, "a word on a draft cannot be edited; say what has changed in a new message")
	case post.Topic != "" && topicOf(post.Topic) != old.Topic:
		return nil, refuse(CodeInvalid, "an edit stays in the topic of the message that it replaces; leave the topic out")
	}
	for old.Until != 0 {
		if old, err = findEntry(tx, room, record.MessageID(room.ID, old.Until), CodeInvalid); err != nil {
			return nil, err
		}
	}
	if post.RefersTo == "" {
		post.RefersTo = old.RefersTo
	}
	post.Topic, post.Fresh = old.Topic, post.Fresh || old.Fresh
	return old, nil
}

// topicOf gives the Topic of a message that is posted to a topic or to MainLog.
func topicOf(id string) string {
	if id == MainLog {
		return ""
	}
	return id
}

// giveWay stops a thread and takes it out of later prompts, for an edit that is logged next.
func (e *threadTx) giveWay(who string, edit *record.Entry) error {
	if err := e.cancel(who); err != nil {
		return err
	}
	for i := range e.Entries[1:] {
		if reply := &e.Entries[i+1]; reply.Until == 0 {
			if err := e.retire(reply); err != nil {
				return err
			}
		}
	}
	return e.replace(e.Root(), edit)
}
