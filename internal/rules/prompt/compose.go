package prompt

import (
	"cmp"
	"fmt"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
)

// Size is how many tokens a model takes.
type Size struct {
	Context int // a prompt and its reply together
	Reply   int
	Window  int // the model's real context, if that is larger
}

// Prompt gives the part of the context that is not kept for the reply.
func (s Size) Prompt() int { return s.Context - s.Reply }

// Most gives how far a prompt may grow for what its turn cannot do without.
func (s Size) Most() int { return max(s.Context, s.Window) - s.Reply }

// Input is what one prompt is made of, besides the log.
type Input struct {
	Speaker      Speaker
	Instructions Instructions
	Thread       record.Thread
	Turn         record.Turn
	Pins         []record.Entry
	Material     Material
	Renames      int   // how many of the nest's the speaker's name follows
	ToolTokens   int   // of the tools that are offered
	ToolTrouble  error // why some are missing
}

// TooLong is the error of a turn that does not fit even without history.
type TooLong struct {
	Tokens int
	// It would fit without these.
	ByPins, ByTools bool
	Folds           bool // it would fit once the answers that it sees were folded
}

func (e *TooLong) Error() string { return fmt.Sprintf("the prompt needs %d tokens", e.Tokens) }

// composer decides what of a nest goes into one prompt. In order of claim on the context: the
// instructions, the turn's own thread and the pins, which must fit; the thread that it replies to;
// the list of documents, those that are named, and excerpts; the newest history; and older messages that are recalled.
type composer struct {
	*Sheet
	Input

	log   Log
	left  int // tokens still free, of the most that the prompt may have
	spent int // on what the turn could do without
}

const (
	noteTokens = 48 // kept free for the notes between the messages
)

// Compose makes the sheet of one call, or gives a *TooLong. After a tool step it makes the same sheet
// as long as the steps fit beside it, since providers bind a model's reasoning to all before it.
func Compose(log Log, in Input) (*Sheet, error) {
	if in.Instructions.forQuery.Any() { // it stands apart from the turn's other calls
		in.Turn.Work.Layout, in.Turn.Work.Steps = nil, nil
	}
	work, closing := in.Turn.Work, in.Instructions.closing
	space := in.Speaker.Size.Most() - in.Instructions.tokens() - in.ToolTokens // it shrinks if the crow or its model is changed
	if last := work.Layout; last != nil && last.Space <= space && StepTokens(work.Steps, last.ResultCap) <= last.StepRoom {
		same := *last
		same.Steps, same.Renames = len(work.Steps), in.Renames
		return Reload(log, in.Turn, in.Speaker.Name, in.Instructions.Preface, same)
	}
	if in.ToolTrouble != nil {
		closing = words.Paragraphs(toolTroubleClosing(in.ToolTrouble), closing)
	}
	if work.OnlyReasoned {
		closing = words.Paragraphs(closing, answerNowClosing)
	}
	c := &composer{Input: in, log: log, Sheet: newSheet(log, in.Turn, in.Speaker.Name, in.Instructions.Preface, record.Layout{
		Nameless: in.Instructions.nameless, NoImages: work.NoImages, Closing: closing, Steps: len(work.Steps), ToolsMissing: in.ToolTrouble != nil,
		From: log.Sight().Horizon(), To: log.Sight().Horizon(), Day: in.Speaker.Day, Renames: in.Renames,
	})}
	c.Layout.Thread, c.Layout.Judged = c.list(turns.Visible(in.Thread, in.Turn)...), c.list(in.Instructions.judged...)
	for _, add := range []func() error{c.addWorkflow, c.addThread, c.addQuoted, c.addList, c.addTables, c.addPassages, c.addHistory, c.addTables} {
		if err := add(); err != nil {
			return nil, err
		}
	}
	if c.ToolTokens > 0 {
		c.Layout.Space = space
		c.Layout.StepRoom = StepTokens(work.Steps, c.Layout.ResultCap) + min(c.left, c.Speaker.Size.Prompt())
	}
	return c.Sheet, c.finish(log)
}

// spare gives the tokens that are free for what the turn could do without. That never uses the
// window beyond the context, but where the rest does, it still gets a little.
func (c *composer) spare() int {
	size := c.Speaker.Size
	spare := c.left - (size.Most() - size.Prompt())
	if size.Most() > size.Prompt() {
		spare = max(spare, min(size.Prompt()/4-c.spent, c.left))
	}
	return spare
}

// besideTools gives what is spare once room is kept for tools' results: half, or a quarter for a crow
// that has only the tools that all get, which it seldom uses.
func (c *composer) besideTools() int {
	switch {
	case c.ToolTokens == 0:
		return c.spare()
	case len(c.Speaker.Tools) == 0:
		return c.spare() * 3 / 4
	default:
		return c.spare() / 2
	}
}

// spend pays for something out of spare.
func (c *composer) spend(tokens int) { c.left, c.spent = c.left-tokens, c.spent+tokens }

// addRequired adds the pins, and checks that what the turn cannot do without fits.
func (c *composer) addRequired() error {
	pinTokens := 0
	var optional []*record.Entry // those whose attachments may be left out
	for i := range c.Pins {
		if pin := &c.Pins[i]; cmp.Or(pin.First, pin.Seq) < c.Turn.Request && pin.Stall == "" && c.entries[pin.Seq] == nil {
			c.Layout.Pins = append(c.Layout.Pins, c.list(pin)...)
			optional, pinTokens = append(optional, pin), pinTokens+c.bodyTokens(pin)
		}
	}
	need := c.tokens() + c.ToolTokens + Tokens(c.Layout.Closing) + Tokens(c.Layout.Item) + noteTokens
	for _, entry := range c.entries {
		need += c.bodyTokens(entry)
	}
	var required []*record.Entry
	if root := c.Thread.Root(); len(c.Layout.Judged) > 0 || c.Turn.Purpose == record.ToPlan {
		optional = append(optional, root)
	} else {
		need, required = need+c.requestFileTokens(), append(required, root)
	}
	for _, seq := range slices.Concat(c.Layout.Thread[min(1, len(c.Layout.Thread)):], c.Layout.Steers) {
		need, required = need+c.entries[seq].FileTokens, append(required, c.entries[seq])
	}
	room := c.Speaker.Size.Most()
	saved, err := c.shrinkTables(need+min(StepTokens(c.Turn.Work.Steps, 0), room/2)-room, required)
	if err != nil {
		return err
	}
	need -= saved
	c.Layout.ResultCap = resultCap(c.Turn.Work, (room-need)*2/3)
	need += StepTokens(c.Turn.Work.Steps, c.Layout.ResultCap)
	need -= c.abridge(need - room)
	if need > room {
		return &TooLong{Tokens: need, ByPins: need-pinTokens < room, ByTools: need-c.ToolTokens < room}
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
	if excess <= 0 || c.Layout.Step != "" { // a step gets its inputs whole, or not at all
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

// fitFiles pays for a message's attachments, or notes that they are left out.
func (c *composer) fitFiles(entry *record.Entry) {
	switch {
	case entry.FileTokens == 0:
	case entry.FileTokens <= c.left:
		c.left -= entry.FileTokens
	default:
		c.Layout.NoFiles, c.left = append(c.Layout.NoFiles, entry.Seq), c.left-stubTokens*len(entry.Attachments)
	}
}
