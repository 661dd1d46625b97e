package posts

import (
	"cmp"
	"errors"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/nest/topics"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/store"
)

// Check gives the fields that say who would answer a post, or how it would be refused. It stores nothing.
func (p *Poster) Check(tx store.Tx, room *record.Room, d Prepared) (record.Message, error) {
	at, err := place(tx, room, d.viewer(), &d.Post)
	if err != nil {
		return record.Message{}, err
	}
	return p.route(tx, room, d, at.target)
}

// route gives the fields that say who must answer a post, and from which documents.
func (p *Poster) route(tx store.Tx, room *record.Room, d Prepared, target *record.Entry) (record.Message, error) {
	if err := library.CheckPatterns(tx, room, d.Documents); err != nil {
		return record.Message{}, err
	}
	message, err := p.Route(tx, room, d.Post, d.Author, d.Prose, target)
	message.Documents = d.Documents
	return message, err
}

// Store adds a post to a locked room, with the turns that it opens.
func (p *Poster) Store(tx store.Tx, room *record.Room, d Prepared) (thread.Thread, error) {
	if d.Key != "" {
		if first, err := repeated(tx, room, d); !errors.Is(err, store.ErrNotFound) {
			return first, err
		}
	}
	at, err := place(tx, room, d.viewer(), &d.Post)
	if err != nil {
		return thread.Thread{}, err
	}
	target := at.target
	message, err := p.route(tx, room, d, target)
	if err != nil {
		return thread.Thread{}, err
	}
	cut, err := d.partsFor(message.Steps)
	if err != nil {
		return thread.Thread{}, err
	}
	if err := p.Threads.Admit(d.Author, tx, max(len(message.Asked), len(message.Steps))); err != nil {
		return thread.Thread{}, err
	}
	message.Author, message.Body, message.RefersTo, message.Fresh = d.Author, d.Body, d.RefersTo, d.Fresh
	message.Schedule, message.Hook = d.Schedule, d.Hook
	entry := record.Entry{Message: message, History: !d.Fresh, Key: d.Key, Digest: d.digest}
	if at.replaced != nil {
		old, err := p.Threads.Lock(tx, room.ID, at.replaced.Seq)
		if err != nil {
			return thread.Thread{}, err
		}
		old.Room = room
		if err := old.GiveWay(d.Author, &entry); err != nil {
			return thread.Thread{}, err
		}
	}
	entry.Root, entry.Topic, entry.Notes = room.LastSeq+1, record.TopicOf(d.Topic), append(entry.Notes, cut.Notes()...)
	if err := cut.Keep(tx, room, &entry); err != nil {
		return thread.Thread{}, err
	}
	if target != nil {
		entry.Follows = target.Follows
		if target.Fresh {
			entry.Follows = target.Seq
		}
	}
	if err := noteSteer(tx, room, target, entry); err != nil {
		return thread.Thread{}, err
	}
	e := p.Threads.Begin(tx, room)
	if err := e.Log(entry, d.Files); err != nil {
		return thread.Thread{}, err
	}
	if at.topic != nil {
		if err := topics.NotePost(tx, room, at.topic, e.Root(), at.replaced); err != nil {
			return thread.Thread{}, err
		}
	}
	if err := e.Advance(turns.Opens(e.Thread, e.Root(), nil, e.Limits.MaxCallsPerWorkflow)); err != nil {
		return thread.Thread{}, err
	}
	return thread.Of(e.Thread), nil
}

// repeated gives the thread that a post's key began, or store.ErrNotFound.
func repeated(tx store.Tx, room *record.Room, d Prepared) (thread.Thread, error) {
	first, err := tx.ByKey(room, d.Key)
	if err != nil {
		return thread.Thread{}, err
	}
	if first.CreatedAt.Before(d.Since) { // a removed person's, who needs the key no more
		first.Key = ""
		return thread.Thread{}, cmp.Or(tx.SaveEntry(room, first), store.ErrNotFound)
	}
	if first.Digest != d.digest && !first.Erased {
		return thread.Thread{}, refusal.New(refusal.Conflict, "this idempotency key was used for another message; send a new key with each new message")
	}
	return thread.Read(tx, room.ID, first.Root)
}

// maxSteers is how many of the says that steer a workflow its steps see: the newest.
const maxSteers = 100

// noteSteer tells a workflow of a say that replies to one of its messages.
func noteSteer(tx store.Tx, room *record.Room, target *record.Entry, say record.Entry) error {
	if target == nil || say.Kind != record.Say {
		return nil
	}
	roots, err := tx.Entries(room, target.Root)
	if err != nil || len(roots) == 0 || roots[0].Mode != record.AsWorkflow {
		return err
	}
	root := roots[0]
	root.Steers = append(root.Steers[max(len(root.Steers)+1-maxSteers, 0):], say.Root)
	return tx.SaveEntry(room, root)
}

func (d Prepared) viewer() *access.Viewer { return &access.Viewer{Who: d.Author, Since: d.Since} }

// placement is what a post points at. Each may be nil.
type placement struct {
	topic    *record.StoredTopic
	target   *record.Entry // that it replies to
	replaced *record.Entry
}

func place(tx store.Tx, room *record.Room, author *access.Viewer, post *record.Post) (at placement, err error) {
	if at.replaced, err = edited(tx, room, author, post); err != nil {
		return at, err
	}
	if record.TopicOf(post.Topic) != "" {
		if at.topic, err = access.FindTopic(tx, room, post.Topic, refusal.Invalid); err != nil {
			return at, err
		}
	}
	if post.RefersTo != "" {
		at.target, err = access.FindEntry(tx, room, post.RefersTo, refusal.Invalid)
	}
	return at, err
}

// edited gives the newest version of the message that a post replaces, or nil. The post takes on
// that one's place: its topic, what it replies to, and whether it is fresh.
func edited(tx store.Tx, room *record.Room, author *access.Viewer, post *record.Post) (*record.Entry, error) {
	if post.Replaces == "" {
		return nil, nil
	}
	old, err := access.FindEntry(tx, room, post.Replaces, refusal.Invalid)
	switch {
	case err != nil:
		return nil, err
	case !author.Is(old.Author, old.CreatedAt) || old.ByCrow():
		return nil, refusal.New(refusal.Forbidden, "this message is %s's, and only its author may edit it", access.Other(old.Author, author.Who))
	case old.Root != old.Seq:
		return nil, refusal.New(refusal.Invalid, "a word on a draft cannot be edited; say what has changed in a new message")
	case post.Topic != "" && record.TopicOf(post.Topic) != old.Topic:
		return nil, refusal.New(refusal.Invalid, "an edit stays in the topic of the message that it replaces; leave the topic out")
	}
	for old.NextVersion() != 0 {
		if old, err = access.FindEntry(tx, room, record.MessageID(room.ID, old.NextVersion()), refusal.Invalid); err != nil {
			return nil, err
		}
	}
	if post.RefersTo == "" {
		post.RefersTo = old.RefersTo
	}
	post.Topic, post.Fresh = old.Topic, post.Fresh || old.Fresh
	return old, nil
}
