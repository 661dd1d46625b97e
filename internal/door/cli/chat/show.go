package chat

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
)

const indent = "    "

// turn is an open turn of the room's topic.
type turn struct {
	thread, asker string
	reasoning     bool // the board has its reasoning, and not yet its answer
}

// forgetTurns drops what is known of the open turns, and of the approvals that they wait for.
func (c *chat) forgetTurns() {
	c.room.board, c.room.turns = &display.Board{Screen: c.Screen, Live: true}, map[string]*turn{}
	c.question.queue = nil
}

func (r *room) update(status crows.TurnStatus, asker string) {
	r.board.Update(status)
	if status.State == crows.TurnDone {
		delete(r.turns, status.ID)
	} else if r.turns[status.ID] == nil {
		r.turns[status.ID] = &turn{thread: status.Thread, asker: asker}
	}
}

// extend adds to a turn's text on the board, where its answer takes the place of its reasoning.
func (r *room) extend(delta crows.Delta, reasoning bool) {
	t := r.turns[delta.Turn]
	if t == nil {
		return
	}
	delta.Reset = delta.Reset || t.reasoning != reasoning
	if reasoning && delta.Reset {
		delta.Text = "Reasoning: " + delta.Text
	}
	t.reasoning = reasoning
	r.board.Extend(delta)
}

// threadsOf gives the open threads that a person began or last set going.
func (r *room) threadsOf(person string) (threads []string) {
	for _, t := range r.turns {
		if t.asker == person || t.thread == r.started {
			threads = words.AppendNew(threads, t.thread)
		}
	}
	return threads
}

func (r *room) answering(person string) bool { return len(r.threadsOf(person)) > 0 }

// first reports whether this stay has not yet been told of something, and notes that it now is.
func (r *room) first(subject string) bool {
	told := r.told[subject]
	r.told[subject] = true
	return !told
}

func (c *chat) print(m crows.Message, thoughts string) {
	r := c.room
	if m.Partial != "" {
		r.first("partial of " + m.ID)
	}
	if thoughts != "" {
		c.printReasoning(m, thoughts)
	}
	var hints []string
	if m.Replaces != "" && m.Model != "" {
		hints = append(hints, "by "+m.Model)
	}
	if m.Reasoned && thoughts == "" {
		hints = append(hints, fmt.Sprintf("/reasoning %d shows how it thought", m.Seq))
	}
	if stall.Offers(m) {
		hints = append(hints, "/file, then /run read TEXT or /run rewrite TEXT, starts one")
	}
	if m.Stall != "" {
		hints = append(hints, "/again tries once more")
	}
	if m.Kind == crows.Say && m.Author == c.me.Name && m.Confirmation == "" && r.first("say") {
		hints = append(hints, "It asks no crow; mention one for an answer.")
	}

	var text strings.Builder
	r.printer.Print(c.out.Into(&text), "", m)
	c.out.Printf("%s\n", screen.Styled(strings.TrimRight(text.String(), "\n")))
	if hints != nil {
		c.out.Printf("%s%s\n", indent, c.out.Faint(screen.Line(strings.Join(hints, " · "))))
	}
	c.out.Printf("\n")
}

// changed tells what has become of a message that the scrollback has as it was.
func (c *chat) changed(m crows.Message) {
	switch r := c.room; {
	case m.Topic != r.topic:
	case m.Erased:
		c.note(fmt.Sprintf("Message %d has been erased.", m.Seq))
	case m.Partial != "" && r.first("partial of "+m.ID):
		c.print(m, "")
	}
}

func (c *chat) printReasoning(m crows.Message, thoughts string) {
	const margin = indent + "│ "
	width, _ := c.out.Size()
	c.out.Notef("%s's reasoning for message %d", screen.Line(m.Author), m.Seq)
	for line := range strings.SplitSeq(ansi.Wrap(screen.Safe(thoughts), max(20, width-len(margin)), ""), "\n") {
		c.out.Notef("%s%s", margin, line)
	}
	c.out.Printf("\n")
}

func (c *chat) showReasoning(_ context.Context, argument string) trip {
	switch strings.ToLower(argument) {
	case "on":
		c.unfolded.Store(true)
		c.note("Reasoning is shown as it comes.")
		return nil
	case "off":
		c.unfolded.Store(false)
		c.note("Reasoning is shown when you ask for it.")
		return nil
	}
	r := c.room
	return func(ctx context.Context) (change, error) {
		m, err := c.pick(ctx, r, argument, "answer", func(m crows.Message) bool { return m.Model != "" })
		if err != nil {
			return nil, err
		}
		if !m.Reasoned {
			return func() { c.note(fmt.Sprintf("Message %d came with no reasoning.", m.Seq)) }, nil
		}
		thoughts, err := c.Client.Reasoning(ctx, r.nest, m.ID)
		return func() { c.printReasoning(m, thoughts) }, err
	}
}
