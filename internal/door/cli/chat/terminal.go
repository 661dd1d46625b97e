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
