package crows

import (
	"context"
	"fmt"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// composer decides what of a nest goes into one prompt. In order of claim on the context: the
// script, the turn's own thread and the pins, which must fit; the thread that it replies to; the
// newest history; and older messages that are recalled.
type composer struct {
	*sheet

	job  *job
	room *record.Room
	left int // tokens still free
}

// noteTokens is kept free for the notes between the messages.
const noteTokens = 48

// compose fills in a call's chat, and gives the layout from which it can be written again.
func (f *Flock) compose(ctx context.Context, j *job, s script, p Provider, call *Call) (record.Layout, error) {
	work := j.turn.Work
	c := &composer{job: j, room: j.thread.room, sheet: newSheet(call.Crow, s.Examples, record.Layout{
		Nameless: s.nameless, Blind: work.Blind, Closing: s.closing, Steps: len(work.Steps),
	})}
	c.steps = work.Steps
	c.layout.Thread, c.layout.Judged = c.list(j.thread.visible(j.turn)...), c.list(s.judged...)
	if err := c.addRequired(*call, p); err != nil {
		return c.layout, err
	}
	recallTokens := 0
	err := f.store.Read(ctx, func(tx store.Tx) (err error) {
		if err := c.addQuoted(tx); err != nil {
			return err
		}
		if !j.thread.root().Fresh && len(s.judged) == 0 {
			if recallTokens, err = c.addHistory(tx, p.ContextTokens/recallShare); err != nil {
				return err
			}
		}
		return c.loadFiles(tx, c.room)
	})
	if err == nil && recallTokens > 0 && c.room.Hidden == nil {
		err = f.recall(ctx, c, recallTokens)
	}
	if err == nil {
		call.Chat = c.chat()
	}
	return c.layout, err
}

// addRequired adds the pins, and stalls the turn if what it cannot do without is too much.
func (c *composer) addRequired(call Call, p Provider) error {
	pins, pinTokens := c.job.pins, 0
	var optional []*record.Entry // those whose attachments may be left out
	for i := range pins {
		if pin := &pins[i]; pin.Seq < c.job.turn.Request && pin.Stall == "" && c.entries[pin.Seq] == nil {
			c.layout.Pins = append(c.layout.Pins, c.list(pin)...)
			optional, pinTokens = append(optional, pin), pinTokens+bodyTokens(pin)
		}
	}
	root, fileTokens := c.job.thread.root(), 0
	if len(c.layout.Judged) > 0 {
		optional = append(optional, root)
	} else {
		fileTokens = root.FileTokens
	}
	call.Chat = c.chat() // without any attachment yet
	need := callTokens(call) + fileTokens + noteTokens
	need -= c.abridge(need - p.promptTokens())
	if c.left = p.promptTokens() - need; c.left < 0 {
		advice := "Shorten it"
		if pinTokens > -c.left {
			advice = "Unpin some messages"
		}
		return &stall{StallTooLong, fmt.Sprintf(
			"This request needs about %d tokens even without history, and I have room for %d: ContextTokens is %d, of which MaxReplyTokens keeps %d for my reply. %s, or raise ContextTokens.",
			need, p.promptTokens(), p.ContextTokens, p.MaxReplyTokens, advice)}
	}
	for _, entry := range optional {
		c.fitFiles(entry)
	}
	return nil
}

// abridge saves some tokens by showing only the start of the thread's answers, the longest first,
// and of a relay that repeats the person's words. It gives how many it saved.
func (c *composer) abridge(excess int) (saved int) {
	if excess <= 0 {
		return 0
	}
	root := c.job.thread.root()
	seqs := slices.DeleteFunc(slices.Concat(c.layout.Thread, c.layout.Judged), func(seq int64) bool {
		return seq == root.Seq || seq == c.job.turn.Request && c.entries[seq].Body != root.Body
	})
	slices.SortStableFunc(seqs, func(a, b int64) int { return len(c.entries[b].Body) - len(c.entries[a].Body) })
	for _, seq := range seqs {
		if saving := tokens(c.entries[seq].Body) - abridgedTokens - stubTokens; saving > 0 && saved < excess {
			c.layout.NoBody, saved = append(c.layout.NoBody, seq), saved+saving
		}
	}
	return saved
}

// addQuoted adds the thread that the person's message replies to, even a fresh or a long-gone one.
func (c *composer) addQuoted(tx store.Tx) error {
	root := c.job.thread.root()
	if root.RefersTo == "" {
		return nil
	}
	target, err := findEntry(tx, c.room, root.RefersTo, CodeNotFound)
	if err != nil {
		return err
	}
	replied, err := readThread(tx, c.room.ID, target.Root)
	if err != nil {
		return err
	}
	// The message replied to has the first claim on the room, then the one that has the attachments.
	candidates := []*record.Entry{target, replied.root()}
	for i := range slices.Backward(replied.entries) {
		candidates = append(candidates, &replied.entries[i])
	}
	for _, entry := range candidates {
		if entry.Seq > root.Seq || entry.Stall != "" || entry.Erased || slices.Contains(c.layout.Quoted, entry.Seq) {
			continue
		}
		if c.entries[entry.Seq] != nil { // pinned, so it is paid for once already, with its attachments
			if entry.Seq != target.Seq || len(entry.Attachments) > 0 || bodyTokens(entry) > c.left {
				continue
			}
		}
		if cost := bodyTokens(entry); cost <= c.left {
			c.left -= cost
		} else {
			c.layout.NoBody, c.left = append(c.layout.NoBody, entry.Seq), c.left-stubTokens
		}
		c.fitFiles(entry)
		c.layout.Quoted = append(c.layout.Quoted, c.list(entry)...)
	}
	slices.Sort(c.layout.Quoted)
	if i := slices.Index(c.layout.Quoted, target.Seq); i >= 0 {
		c.layout.Quoted = append(slices.Delete(c.layout.Quoted, i, i+1), target.Seq)
	}
	return nil
}

// fitFiles pays for a message's attachments, or notes that they are left out.
func (c *composer) fitFiles(entry *record.Entry) {
	switch {
	case len(entry.Attachments) == 0:
	case entry.FileTokens <= c.left:
		c.left -= entry.FileTokens
	default:
		c.layout.NoFiles, c.left = append(c.layout.NoFiles, entry.Seq), c.left-stubTokens*len(entry.Attachments)
	}
}

// stubTokens is what it takes to say that something is left out.
const stubTokens = 2 * labelTokens

func bodyTokens(entry *record.Entry) int {
	return labelTokens + tokens(entry.Author) + tokens(entry.Body)
}
