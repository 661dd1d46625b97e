package prompt

import (
	"fmt"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/turns"
)

// Size is how many tokens a model takes.
type Size struct {
	Context int // a prompt and its reply together
	Reply   int
}

// Prompt gives the part of the context that is not kept for the reply.
func (s Size) Prompt() int { return s.Context - s.Reply }

// Input is what one prompt is made of, besides the log.
type Input struct {
	Speaker      Speaker
	Instructions Instructions
	Thread       record.Thread
	Turn         record.Turn
	Pins         []record.Entry
	ToolTokens   int // of the tools that are offered
}

// TooLong is the error of a turn that does not fit even without history.
type TooLong struct {
	Tokens int
	ByPins bool // it would fit without them
}

func (e *TooLong) Error() string { return fmt.Sprintf("the prompt needs %d tokens", e.Tokens) }

// composer decides what of a nest goes into one prompt. In order of claim on the context: the
// instructions, the turn's own thread and the pins, which must fit; the thread that it replies to;
// the newest history; and older messages that are recalled.
type composer struct {
	*Sheet
	Input

	log  Log
	left int // tokens still free
}

const (
	noteTokens  = 48   // kept free for the notes between the messages
	recallShare = 8    // recalled messages take at most this fraction of the context
	recallText  = 2000 // characters of a long request that recall goes by
)

// Compose makes the sheet of one call, or gives a *TooLong.
func Compose(log Log, in Input) (*Sheet, error) {
	c := &composer{Input: in, log: log, Sheet: newSheet(in.Speaker.Name, in.Instructions.Preface, record.Layout{
		Nameless: in.Instructions.nameless, Blind: in.Turn.Work.Blind, Closing: in.Instructions.closing, Steps: len(in.Turn.Work.Steps),
	})}
	c.Layout.Thread, c.Layout.Judged = c.list(turns.Visible(in.Thread, in.Turn)...), c.list(in.Instructions.judged...)
	if err := c.addRequired(); err != nil {
		return nil, err
	}
	if err := c.addQuoted(); err != nil {
		return nil, err
	}
	if !in.Thread.Root().Fresh && len(c.Layout.Judged) == 0 {
		recallTokens, err := c.addHistory(in.Speaker.Size.Context / recallShare)
		if err == nil && recallTokens > 0 {
			err = c.addRecalled(recallTokens)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.Sheet, c.loadFiles(log)
}

// addRequired adds the pins, and checks that what the turn cannot do without fits.
func (c *composer) addRequired() error {
	pinTokens := 0
	var optional []*record.Entry // those whose attachments may be left out
	for i := range c.Pins {
		if pin := &c.Pins[i]; pin.Seq < c.Turn.Request && pin.Stall == "" && c.entries[pin.Seq] == nil {
			c.Layout.Pins = append(c.Layout.Pins, c.list(pin)...)
			optional, pinTokens = append(optional, pin), pinTokens+bodyTokens(pin)
		}
	}
	need := c.Preface.tokens() + c.ToolTokens + Tokens(c.Layout.Closing) + StepTokens(c.Turn.Work.Steps) + noteTokens
	for _, entry := range c.entries {
		need += bodyTokens(entry)
	}
	if root := c.Thread.Root(); len(c.Layout.Judged) > 0 {
		optional = append(optional, root)
	} else {
		need += root.FileTokens
	}
	room := c.Speaker.Size.Prompt()
	need -= c.abridge(need - room)
	if need > room {
		return &TooLong{Tokens: need, ByPins: need-pinTokens < room}
	}
	c.left = room - need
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
	root := c.Thread.Root()
	seqs := slices.DeleteFunc(slices.Concat(c.Layout.Thread, c.Layout.Judged), func(seq int64) bool {
		return seq == root.Seq || seq == c.Turn.Request && c.entries[seq].Body != root.Body
	})
	slices.SortStableFunc(seqs, func(a, b int64) int { return len(c.entries[b].Body) - len(c.entries[a].Body) })
	for _, seq := range seqs {
		if saving := Tokens(c.entries[seq].Body) - abridgedTokens - stubTokens; saving > 0 && saved < excess {
			c.Layout.NoBody, saved = append(c.Layout.NoBody, seq), saved+saving
		}
	}
	return saved
}

// addQuoted adds the thread that the person's message replies to, even a fresh or a long-gone one.
func (c *composer) addQuoted() error {
	root := c.Thread.Root()
	if root.RefersTo == "" {
		return nil
	}
	found, err := c.log.Entries(record.SeqOf(c.Turn.Room, root.RefersTo))
	if err != nil || len(found) == 0 {
		return err
	}
	target := &found[0]
	replied, err := c.log.Thread(target.Root)
	if err != nil {
		return err
	}
	// The message replied to has the first claim on the room, then the one that has the attachments.
	candidates := []*record.Entry{target, replied.Root()}
	for i := range slices.Backward(replied.Entries) {
		candidates = append(candidates, &replied.Entries[i])
	}
	for _, entry := range candidates {
		if entry.Seq > root.Seq || entry.Stall != "" || entry.Erased || slices.Contains(c.Layout.Quoted, entry.Seq) {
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
			c.Layout.NoBody, c.left = append(c.Layout.NoBody, entry.Seq), c.left-stubTokens
		}
		c.fitFiles(entry)
		c.Layout.Quoted = append(c.Layout.Quoted, c.list(entry)...)
	}
	slices.Sort(c.Layout.Quoted)
	if i := slices.Index(c.Layout.Quoted, target.Seq); i >= 0 {
		c.Layout.Quoted = append(slices.Delete(c.Layout.Quoted, i, i+1), target.Seq)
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
		c.Layout.NoFiles, c.left = append(c.Layout.NoFiles, entry.Seq), c.left-stubTokens*len(entry.Attachments)
	}
}
