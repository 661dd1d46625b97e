package chat

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"crows.example/crows/internal/door/cli/screen"
)

// terminal reads keys one by one, and keeps a frame under what has been printed.
type terminal struct {
	events    chan uv.Event   // closed when the keyboard is
	unprinted strings.Builder // Styled text, which the next draw puts above its frame

	screen  *screen.Screen
	drawn   frame
	release func()
}

// frame is rows that are each narrower than the screen, and the cursor's place among them.
type frame struct {
	rows        []screen.Styled
	row, column int
}

func openTerminal(keys *os.File, kind string, s *screen.Screen) (*terminal, error) {
	cooked, err := term.MakeRaw(keys.Fd())
	if err != nil {
		return nil, fmt.Errorf("cannot read this terminal key by key (%w); use `crows ask`", err)
	}
	reader, err := uv.NewCancelReader(keys)
	if err != nil {
		_ = term.Restore(keys.Fd(), cooked)
		return nil, fmt.Errorf("cannot read this terminal (%w); use `crows ask`", err)
	}
	t := &terminal{events: make(chan uv.Event), screen: s}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer close(t.events)
		_ = uv.NewTerminalReader(reader, kind).StreamEvents(ctx, t.events) // however it ends, no more keys come
	}()
	t.release = func() {
		stop()
		reader.Cancel()
		for open := true; open; {
			_, open = <-t.events
		}
		reader.Close()
		_ = term.Restore(keys.Fd(), cooked) // it fails only if the terminal is gone
	}
	t.write(ansi.SetModeBracketedPaste)
	return t, nil
}

func (t *terminal) close() {
	t.draw(frame{})
	t.write(ansi.ResetModeBracketedPaste)
	t.release()
}

func (t *terminal) draw(f frame) {
	if t.unprinted.Len() == 0 && f.row == t.drawn.row && f.column == t.drawn.column && slices.Equal(f.rows, t.drawn.rows) {
		return
	}
	width, _ := t.screen.Size()
	var text strings.Builder
	text.WriteString(ansi.HideCursor + up(t.drawn.aboveCursor(width)))
	// Erasing from the very corner would make tmux keep the old frame in its scrollback.
	text.WriteString(" " + ansi.EraseScreenBelow + "\r" + t.unprinted.String())
	for i, row := range f.rows {
		if i > 0 {
			text.WriteString("\n")
		}
		text.WriteString(string(row))
	}
	text.WriteString(up(len(f.rows) - 1 - f.row))
	if f.column > 0 {
		text.WriteString(ansi.CursorForward(f.column))
	}
	t.write(strings.ReplaceAll(text.String(), "\n", "\r\n") + ansi.ShowCursor)
	t.unprinted.Reset()
	t.drawn = f
}

func (t *terminal) write(text string) { t.screen.Printf("%s", screen.Styled(text)) }

// up moves the cursor to the start of a row above it, or of its own.
func up(rows int) string {
	if rows < 1 {
		return "\r"
	}
	return "\r" + ansi.CursorUp(rows)
}

// aboveCursor gives how many of the screen's rows a frame takes above the cursor. A terminal that
// has been narrowed since has folded the long ones.
func (f frame) aboveCursor(width int) int {
	rows := f.column / width
	for _, row := range f.rows[:f.row] {
		rows += 1 + max(0, ansi.StringWidth(string(row))-1)/width
	}
	return rows
}

const (
	prompt     = "> "
	editorRows = 10
)

// draw lays out, from the top: the open turns, what waits to be sent, where the person is, the
// editor, and what Tab would complete.
func (c *chat) draw() {
	width, height := c.Screen.Size()
	typed, row, column := c.editor.layout(max(2, width-len(prompt)-1), max(1, min(editorRows, height/3)))

	rows := c.state()
	row += len(rows)
	for i, line := range typed {
		margin := prompt
		if i > 0 {
			margin = "  "
		}
		rows = append(rows, c.out.Bold(margin)+line)
	}
	if _, candidates := c.completions(); len(candidates) > 0 {
		rows = append(rows, c.out.Faint("Tab: "+screen.List(candidates)))
	}
	if board := c.room.board.Rows(width, max(1, height-len(rows)-3)); len(board) > 0 {
		rows, row = append(append(board, ""), rows...), row+len(board)+1
	}

	// A row that wrapped or scrolled off the top could not be wiped.
	excess := min(row, max(0, len(rows)-height))
	rows, row = rows[excess:], row-excess
	for i := range rows {
		rows[i] = screen.Styled(ansi.Truncate(string(rows[i]), width-1, "…"))
	}
	c.term.draw(frame{rows, row, len(prompt) + column})
}

// state gives the rows over the editor.
func (c *chat) state() (rows []screen.Styled) {
	if c.room.lost != nil {
		rows = append(rows, c.out.Bad("Lost the server; trying again. Your words are kept. Is `crows serve` running?"))
	}
	if waiting := c.outbox.texts(); len(waiting) > 0 {
		rows = append(rows, c.out.Faint("Sending: "+screen.Line(start(strings.Join(waiting, " | ")))))
	}
	if c.question.asking() != "" {
		rows = append(rows, c.out.Bold(c.question.text()))
	}
	facts := []string{c.room.title()}
	if c.next.edits != nil {
		facts = append(facts, fmt.Sprintf("editing message %d (Esc gives up)", c.next.edits.Seq))
	}
	for _, file := range c.next.files {
		facts = append(facts, "with "+file.Name)
	}
	if c.room.answering(c.me.Name) {
		facts = append(facts, "Ctrl-C stops")
	}
	return append(rows, c.out.Faint(screen.Line(strings.Join(facts, " · "))))
}

// start cuts a text to 1 KiB, which is more than any row could show.
func start(text string) string { return strings.ToValidUTF8(text[:min(len(text), 1<<10)], "") }
