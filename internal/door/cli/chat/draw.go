package chat

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"crows.example/crows/internal/door/cli/screen"
)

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
		rows = append(rows, c.out.Faint(screen.Line("Tab: "+strings.Join(candidates, ", "))))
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

// start gives as much of a text as any row could show.
func start(text string) string { return strings.ToValidUTF8(text[:min(len(text), 1<<10)], "") }
