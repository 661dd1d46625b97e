package chat

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// errand is what an entered line asks for. It runs on the chat's goroutine once the lines before it are done, so
// it finds the chat as they left it. It gives the request to make of the server, or nil.
type errand func(ctx context.Context) trip

// trip is the part of an errand that waits for the server. It runs on another goroutine, so it changes the chat
// only through the change that it returns.
type trip func(ctx context.Context) (change, error)

// outbox carries out lines in the order they were entered, and keeps each until it is done.
type outbox struct {
	lines []line
	abort func() // of the first line's trip; nil when none is under way
}

type line struct {
	text   string // empty for a key
	errand errand
}

func (o *outbox) add(text string, e errand) { o.lines = append(o.lines, line{text, e}) }

func (o *outbox) busy() bool { return len(o.lines) > 0 }

// stuck reports whether Ctrl-C or Ctrl-D should act at once, without waiting for the request under way: the server
// is lost, or such a key is waiting already.
func (o *outbox) stuck(lost bool) bool {
	return o.abort != nil && (lost || slices.ContainsFunc(o.lines[1:], func(l line) bool { return l.text == "" }))
}

func (o *outbox) texts() (texts []string) {
	for _, l := range o.lines {
		if l.text != "" {
			texts = append(texts, l.text)
		}
	}
	return texts
}

// takeBack empties the outbox, and gives its lines followed by what has been typed since.
func (o *outbox) takeBack(typed string) string {
	texts := o.texts()
	if typed != "" {
		texts = append(texts, typed)
	}
	o.lines = nil
	return strings.Join(texts, "\n")
}

func (c *chat) sendNext(ctx context.Context) {
	o := &c.outbox
	for o.busy() && o.abort == nil && !c.over {
		work := o.lines[0].errand(ctx)
		if work == nil {
			o.lines = o.lines[1:]
			continue
		}
		under, abort := context.WithCancel(ctx)
		o.abort = abort
		c.helpers.Go(func() {
			defer abort()
			apply, err := work(under)
			c.hand(ctx, func() { c.finish(apply, err) })
		})
	}
}

// finish ends the first line's trip.
func (c *chat) finish(apply change, err error) {
	o := &c.outbox
	o.abort = nil
	if err == nil {
		o.lines = o.lines[1:]
		apply()
		return
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("gave up waiting for the server")
	}
	c.complain(err)
	c.editor.set(o.fail(c.editor.text))
}

// fail empties the outbox after its first line has failed, and gives the lines back for the editor. The later ones
// may make no sense any more, such as a message for a topic that was not found.
func (o *outbox) fail(typed string) string {
	if first := &o.lines[0]; isCommand(first.text) && !carriesWords(first.text) {
		first.text = "" // Up brings it back
	}
	return o.takeBack(typed)
}

// failing is a trip that only reports an error.
func failing(err error) trip {
	return func(context.Context) (change, error) { return nil, err }
}
