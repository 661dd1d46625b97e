package crows

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/hub"
)

// Post is a person's message. Only Body is needed.
type Post struct {
	Body string `json:"body"`
	// Kind is Say to wake nobody. Otherwise To, Mode and the mentions in Body decide who answers.
	Kind Kind   `json:"kind,omitempty"`
	To   string `json:"to,omitempty"`
	Mode Mode   `json:"mode,omitempty"`

	// For a conspiracy: the most crows to invite, how many times they answer, how their answers
	// become a decision, and what a Vote may be for. A lone choice is read as a list with commas.
	Invited *int     `json:"invited,omitempty"`
	Rounds  *int     `json:"rounds,omitempty"`
	Verdict Verdict  `json:"verdict,omitempty"`
	Choices []string `json:"choices,omitempty"`

	// For a workflow: its Steps, or the name of a saved one; and the values of its {inputs}.
	// With the Mode AsWorkflow and neither, Quill plans.
	Steps    []Step            `json:"steps,omitempty"`
	Workflow string            `json:"workflow,omitempty"`
	Inputs   map[string]string `json:"inputs,omitempty"`

	// Topic is the ID of one of the nest's topics. Without one, the post goes to the main log.
	Topic string `json:"topic,omitempty"`
	// Replaces is the ID of a message of the poster's own, of which this is an edit. It sees what
	// that one saw, and that one's thread leaves later prompts.
	Replaces string `json:"replaces,omitempty"`
	// RefersTo is the ID of a message of the same nest that this one replies to.
	RefersTo string `json:"refers_to,omitempty"`
	// Fresh keeps history out of the thread, and the thread out of history.
	Fresh       bool     `json:"fresh,omitempty"`
	Attachments []Upload `json:"attachments,omitempty"`

	// Key makes posting safe to repeat: the same post with the same key gives the first thread.
	Key string `json:"-"`
	// Wait is how long Post waits for the thread to settle.
	Wait time.Duration `json:"-"`
}

const (
	maxKeyBytes    = 255
	maxAttachments = 100
)

// Post adds a message to a nest, with the turns that it opens, and returns once both are on disk.
// The crows answer in the background; the post's Wait, Flock.Wait and Subscribe follow them.
// A wait that fails gives the thread as it was stored, since the post stands.
func (f *Flock) Post(ctx context.Context, nest string, post Post) (Thread, error) {
	draft, err := f.draft(ctx, post)
	if err != nil {
		return Thread{}, err
	}
	var replaced *threadTx
	draft.gaveWay = func(e *threadTx) { replaced = e }
	var w *hub.Waiter
	defer func() { f.hub.Dismiss(w) }()
	posted, err := inRoom(ctx, f, write, nest, func(tx store.Tx, room *record.Room) (Thread, error) {
		thread, err := f.post(tx, room, draft)
		f.hub.Dismiss(w)   // of an earlier run
		if post.Wait > 0 { // listening from before the commit saves a read after it
			w = f.hub.Await(room.ID, thread.Message.Seq)
		}
		return thread, err
	})
	if err == nil {
		f.observe(replaced)
	}
	if err != nil || posted.Settled || post.Wait <= 0 {
		return posted, err
	}
	ctx, cancel := context.WithTimeout(ctx, post.Wait)
	defer cancel()
	if thread, err := f.settled(ctx, w); err == nil {
		return thread, nil
	}
	return posted, nil
}

// draft is a post with all that can be worked out before the nest is locked.
type draft struct {
	Post

	prose  string // Body without the places where a mention does not count
	files  []record.File
	parts  []record.Part // of a workflow's files
	digest string        // of a post that has a key
	// The name of whichever posts it for the owner.
	schedule, hook string
	// gaveWay hears of the thread that an edit has stopped, to observe it after the commit.
	gaveWay func(*threadTx)
}

func (f *Flock) draft(ctx context.Context, post Post) (draft, error) {
	if err := f.checkSize(post); err != nil {
		return draft{}, err
	}
	if words.Blank(post.Body) {
		return draft{}, refuse(CodeInvalid, "the message is blank; write something in its body")
	}
	post.Body = words.Storable(post.Body)
	d := draft{Post: post, prose: mention.Prose(post.Body)}
	var err error
	d.files, err = f.readFiles(ctx, post.Attachments)
	if err == nil && post.isWorkflow() {
		d.parts, err = partsOf(d.files)
	}
	if err != nil || post.Key == "" {
		return d, err
	}
	whole, err := json.Marshal(post)
	d.Key, d.digest = digest([]byte(f.who+"/"+post.Key)), digest(whole) // each person has their own keys
	return d, err
}

func (f *Flock) checkSize(post Post) error {
	size, inputBytes := 0, 0
	for name, value := range post.Inputs {
		inputBytes += len(name) + len(value)
	}
	for _, upload := range post.Attachments {
		size += len(upload.Data)
	}
	switch {
	case len(post.Body) > f.limits().MaxBodyBytes:
		return refuse(CodeTooLarge, "the message has %d bytes and MaxBodyBytes is %d; shorten it, or attach the text as a file", len(post.Body), f.limits().MaxBodyBytes)
	case size > f.limits().MaxAttachmentBytes:
		return refuse(CodeTooLarge, "the attachments have %d bytes and MaxAttachmentBytes is %d; send less, or raise it", size, f.limits().MaxAttachmentBytes)
	case len(post.Attachments) > maxAttachments:
		return refuse(CodeTooLarge, "a message takes at most %d attachments, not %d; send fewer", maxAttachments, len(post.Attachments))
	case inputBytes > f.limits().MaxBodyBytes:
		return refuse(CodeTooLarge, "the inputs have %d bytes and MaxBodyBytes is %d; attach long texts as files", inputBytes, f.limits().MaxBodyBytes)
	case len(post.Key) > maxKeyBytes:
		return refuse(CodeInvalid, "the idempotency key has %d bytes; use at most %d", len(post.Key), maxKeyBytes)
	}
	return nil
}

// post stores a draft in a locked room.
func (f *Flock) post(tx store.Tx, room *record.Room, d draft) (Thread, error) {
	if d.Key != "" {
		if thread, err := repeated(tx, room, d); !errors.Is(err, store.ErrNotFound) {
			return thread, err
		}
	}
	at, err := f.place(tx, room, &d.Post)
	if err != nil {
		return Thread{}, err
	}
	target := at.target
	message, err := f.route(tx, room, d, target)
	if err != nil {
		return Thread{}, err
	}
	if err := f.admit(tx, max(len(message.Asked), len(message.Steps))); err != nil {
		return Thread{}, err
	}
	message.Author, message.Body, message.RefersTo, message.Fresh = f.who, d.Body, d.RefersTo, d.Fresh
	message.Schedule, message.Hook = d.schedule, d.hook
	entry := record.Entry{Message: message, History: !d.Fresh, Key: d.Key, Digest: d.digest}
	if at.replaced != nil {
		old, err := f.lockThread(tx, room.ID, at.replaced.Seq)
		if err != nil {
			return Thread{}, err
		}
		old.Room = room
		d.gaveWay(old)
		if err := old.giveWay(f.who, &entry); err != nil {
			return Thread{}, err
		}
	}
	entry.Root, entry.Topic, entry.Parts = room.LastSeq+1, topicOf(d.Topic), d.parts
	if target != nil {
		entry.Follows = target.Follows
		if target.Fresh {
			entry.Follows = target.Seq
		}
	}
	if err := noteSteer(tx, room, target, entry); err != nil {
		return Thread{}, err
	}
	e := &threadTx{Thread: record.Thread{Room: room}, tx: tx, limits: f.limits(), notifier: f.notifier}
	if err := e.log(entry, d.files); err != nil {
		return Thread{}, err
	}
	if at.track != nil {
		if err := noteInTopic(tx, room, at.track, e.Root(), at.replaced); err != nil {
			return Thread{}, err
		}
	}
	if err := e.advance(turns.Opens(e.Thread, e.Root(), nil, e.limits.MaxSteps)); err != nil {
		return Thread{}, err
	}
	return publicThread(e.Thread), nil
}

// repeated gives the thread that a post's key began, or store.ErrNotFound.
func repeated(tx store.Tx, room *record.Room, d draft) (Thread, error) {
	first, err := tx.ByKey(room, d.Key)
	if err != nil {
		return Thread{}, err
	}
	if first.Digest != d.digest && !first.Erased {
		return Thread{}, refuse(CodeConflict, "this idempotency key was used for another message; send a new key with each new message")
	}
	return readThread(tx, room.ID, first.Root)
}
