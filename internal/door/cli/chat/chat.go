// Package chat is a nest in a terminal. Messages are printed once, into the terminal's own
// scrollback; only the rows under them, with the open turns and the editor, are drawn again.
//
// One goroutine, that of Run, owns a chat and never waits for the server. Others do the waiting,
// and hand it a change to make.
package chat

import (
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
)

const framePeriod = 80 * time.Millisecond

// Host is what the command line lends a chat.
type Host struct {
	Client *client.Client
	Local  bool // turns run in this process, and so end with it

	Keys   *os.File       // a terminal
	Term   string         // its kind, as in TERM
	Screen *screen.Screen // must be Rich

	// ReadFiles reads the files that a pattern names, for a message that has used some bytes already.
	ReadFiles func(ctx context.Context, pattern string, used int) ([]crows.Upload, error)
}

// change is made to a chat on its own goroutine.
type change func()

type chat struct {
	Host

	me      client.Me
	term    *terminal
	out     *screen.Screen // the scrollback
	changes chan change
	helpers sync.WaitGroup

	editor   editor
	outbox   outbox
	next     nextPost
	room     *room
	question question
	unfolded atomic.Bool // reasoning is shown unasked
	over     bool
}

// Run holds a chat in a nest's topic, or its main log, until the person leaves or ctx ends.
func Run(ctx context.Context, host Host, nest, topic string) (err error) {
	c := &chat{Host: host, changes: make(chan change)}
	if c.me, err = c.Client.Me(ctx); err != nil {
		return err
	}
	found, err := c.Client.FindNest(ctx, nest)
	if err != nil {
		return err
	}
	first, err := c.visit(ctx, refOf(found), topic)
	if err != nil {
		return err
	}
	if c.term, err = openTerminal(host.Keys, host.Term, host.Screen); err != nil {
		return err
	}
	defer c.term.close()
	c.out = host.Screen.Into(&c.term.unprinted)

	defer c.helpers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	c.note("Enter sends, Alt-Enter adds a line, Ctrl-D leaves. /help has the rest.")
	if !c.me.HasModel && !c.me.DryRun {
		c.note("No model is connected yet; `crows doctor` says how to connect one.")
	}
	c.enter(ctx, first)
	c.loop(ctx)
	c.sayWhatIsLeft()
	return nil
}

func (c *chat) loop(ctx context.Context) {
	// Each frame measures the terminal anew, which is all that a resize needs.
	frames := time.NewTicker(framePeriod)
	defer frames.Stop()
	for c.draw(); !c.over; c.sendNext(ctx) {
		select {
		case <-ctx.Done():
			return
		case event, open := <-c.term.events:
			if !open {
				return
			}
			c.input(ctx, event)
			c.draw()
		case apply := <-c.changes:
			apply()
		case <-frames.C:
			c.question.frames++
			c.draw()
		}
	}
}

// hand gives a change to the chat's goroutine, which drops it if ctx has ended by then.
func (c *chat) hand(ctx context.Context, apply change) {
	select {
	case c.changes <- func() {
		if ctx.Err() == nil {
			apply()
		}
	}:
	case <-ctx.Done():
	}
}

func (c *chat) input(ctx context.Context, event uv.Event) {
	if c.editor.text == "" {
		c.question.typedFor = c.question.asking()
	}
	switch event := event.(type) {
	case uv.PasteEvent:
		c.editor.insert(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(event.Content))
	case uv.KeyPressEvent:
		switch key := event.String(); {
		case key == "enter":
			c.submit()
		case key == "tab":
			c.complete()
		case key == "ctrl+c":
			c.interrupt()
		case key == "ctrl+d" && c.editor.text == "":
			c.leave()
		case key == "esc" && c.next.edits != nil:
			c.discard()
		case event.Text == "":
			c.editor.press(key)
		default:
			c.editor.insert(event.Text)
			if c.editor.text == "/nest " || event.Text == "@" {
				c.refresh(ctx)
			}
		}
	}
}

func (c *chat) submit() {
	if c.editor.continueLine() || strings.TrimSpace(c.editor.text) == "" {
		return
	}
	text := strings.TrimRight(c.editor.text, " \t\n")
	if c.answer(text) {
		c.editor.set("")
		return
	}
	c.editor.putAway()
	c.outbox.add(text, c.read(text))
}

// interrupt is Ctrl-C. It stops the nearest thing, and never the chat.
func (c *chat) interrupt() {
	switch {
	case c.outbox.stuck(c.room.lost != nil):
		c.outbox.abort()
	case c.outbox.busy() || c.room.answering(c.me.Name) || c.editor.text == "" && c.next.empty():
		c.outbox.add("", c.stop)
	default:
		c.discard()
	}
}

// discard empties the editor, whose text Up brings back, and drops the files and the edit.
func (c *chat) discard() {
	c.editor.putAway()
	c.next = nextPost{}
}

// leave ends the chat once what was sent has gone, unless that would mean waiting for a lost server.
func (c *chat) leave() {
	if c.outbox.stuck(c.room.lost != nil) {
		c.over = true
		return
	}
	c.outbox.add("", c.quit)
}

func (c *chat) sayWhatIsLeft() {
	if unsent := c.outbox.takeBack(c.editor.text); unsent != "" {
		c.out.Printf("%s\n%s\n", c.out.Faint("Not sent:"), unsent)
	}
	switch open := len(c.room.turns) > 0; {
	case open && c.Local:
		c.note("What is still open goes on with the next `crows chat` or `crows serve`.")
	case open:
		c.note("The crows go on; `crows log` will show their answers.")
	}
}

func (c *chat) note(text string) { c.out.Printf("%s\n\n", c.out.Faint(c.folded(text))) }

func (c *chat) complain(err error) { c.out.Printf("%s\n\n", c.out.Bad(c.folded(err.Error()))) }

func (c *chat) folded(text string) string {
	width, _ := c.out.Size()
	return ansi.Wrap(screen.Safe(text), width, "")
}
