package crows

import (
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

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
