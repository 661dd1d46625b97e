package chat

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"crows.example/crows/internal/door/cli/screen"
)

// nearby is how many bytes on each side of the cursor are laid out, however long the text is.
const nearby = 4 << 10

// editor holds what is being written, byte for byte: tabs and control characters are only shown
// as something else.
type editor struct {
	text   string
	cursor int // in bytes

	history []string
	back    int    // how far Up has gone into it
	unsent  string // what was there before that
}

func (e *editor) set(text string) { e.text, e.cursor = text, len(text) }

func (e *editor) insert(text string) { e.replace(e.cursor, e.cursor, text) }

func (e *editor) replace(from, to int, text string) {
	e.text, e.cursor = e.text[:from]+text+e.text[to:], from+len(text)
}

// putAway moves the text into the history.
func (e *editor) putAway() {
	if e.back > 0 && e.unsent != "" {
		e.history = append(e.history, e.unsent)
	}
	if e.text != "" {
		e.history = append(e.history, e.text)
	}
	e.text, e.cursor, e.back = "", 0, 0
}

// continueLine turns a final backslash into a new line, for terminals that keep Alt-Enter to themselves.
func (e *editor) continueLine() bool {
	if e.cursor < len(e.text) || !strings.HasSuffix(e.text, `\`) {
		return false
	}
	e.replace(e.cursor-1, e.cursor, "\n")
	return true
}

// press takes a key that is not text. The keys are a shell's.
func (e *editor) press(key string) {
	switch key {
	case "alt+enter", "shift+enter", "ctrl+j":
		e.insert("\n")
	case "left", "ctrl+b":
		e.cursor = e.previous()
	case "right", "ctrl+f":
		e.cursor = e.next()
	case "alt+left", "ctrl+left", "alt+b":
		e.cursor = e.wordStart()
	case "alt+right", "ctrl+right", "alt+f":
		e.cursor = e.wordEnd()
	case "home", "ctrl+a":
		e.cursor = e.lineStart(e.cursor)
	case "end", "ctrl+e":
		e.cursor = e.lineEnd(e.cursor)
	case "up", "ctrl+p":
		e.up()
	case "down", "ctrl+n":
		e.down()
	case "backspace", "ctrl+h":
		e.replace(e.previous(), e.cursor, "")
	case "delete", "ctrl+d":
		e.replace(e.cursor, e.next(), "")
	case "ctrl+w", "alt+backspace":
		e.replace(e.wordStart(), e.cursor, "")
	case "ctrl+u":
		e.replace(e.lineStart(e.cursor), e.cursor, "")
	case "ctrl+k":
		e.replace(e.cursor, e.lineEnd(e.cursor), "")
	}
}

func (e *editor) up() {
	if start := e.lineStart(e.cursor); start > 0 {
		e.moveToLine(e.lineStart(start - 1))
	} else if e.back < len(e.history) {
		if e.back == 0 {
			e.unsent = e.text
		}
		e.back++
		e.set(e.history[len(e.history)-e.back])
	}
}

func (e *editor) down() {
	switch end := e.lineEnd(e.cursor); {
	case end < len(e.text):
		e.moveToLine(end + 1)
	case e.back == 1:
		e.back = 0
		e.set(e.unsent)
	case e.back > 1:
		e.back--
		e.set(e.history[len(e.history)-e.back])
	}
}

// moveToLine keeps the cursor's column, as far as the line reaches.
func (e *editor) moveToLine(start int) {
	column, end := uniseg.GraphemeClusterCount(e.text[e.lineStart(e.cursor):e.cursor]), e.lineEnd(start)
	for e.cursor = start; column > 0 && e.cursor < end; column-- {
		e.cursor = e.next()
	}
}

func (e *editor) next() int {
	character, _, _, _ := uniseg.FirstGraphemeClusterInString(e.text[e.cursor:], -1)
	return e.cursor + len(character)
}

func (e *editor) previous() int {
	from, _ := e.near()
	last := 0
	for characters := uniseg.NewGraphemes(e.text[from:e.cursor]); characters.Next(); {
		last = len(characters.Str())
	}
	return e.cursor - last
}

func (e *editor) wordStart() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.text[:e.cursor], unicode.IsSpace), inWord))
}

func (e *editor) wordEnd() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.cursor:], unicode.IsSpace), inWord))
}

func inWord(r rune) bool { return !unicode.IsSpace(r) }

func (e *editor) lineStart(at int) int { return strings.LastIndexByte(e.text[:at], '\n') + 1 }

func (e *editor) lineEnd(at int) int {
	line, _, _ := strings.Cut(e.text[at:], "\n")
	return at + len(line)
}

func (e *editor) near() (from, to int) {
	from, to = max(0, e.cursor-nearby), min(len(e.text), e.cursor+nearby)
	for from > 0 && !utf8.RuneStart(e.text[from]) {
		from--
	}
	for to < len(e.text) && !utf8.RuneStart(e.text[to]) {
		to++
	}
	return from, to
}

// wordAt gives the width of the word that starts at a byte, or 0 if none does or no row could hold it.
func (e *editor) wordAt(at, width int) int {
	if at == 0 || e.text[at-1] != ' ' {
		return 0
	}
	word := start(e.text[at:])
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word = word[:end]
	}
	if cells := ansi.StringWidth(screen.Safe(word)); cells <= width {
		return cells
	}
	return 0
}

// layout folds the text to a width, and gives at most so many rows of it, with the cursor's place in them.
func (e *editor) layout(width, most int) (rows []screen.Styled, row, column int) {
	at, to := e.near()
	rows, used := []screen.Styled{""}, 0
	for characters := uniseg.NewGraphemes(e.text[at:to]); characters.Next(); {
		character := characters.Str()
		shown := screen.Safe(strings.ReplaceAll(character, "\t", "  "))
		cells := ansi.StringWidth(shown)
		if used+max(cells, e.wordAt(at, width)) > width {
			rows, used = append(rows, ""), 0
		}
		if at <= e.cursor {
			row, column = len(rows)-1, used
		}
		if shown == "\n" {
			rows, used = append(rows, ""), 0
		} else {
			rows[len(rows)-1] += screen.Styled(shown)
			used += cells
		}
		at += len(character)
	}
	if e.cursor == len(e.text) {
		row, column = len(rows)-1, used
	}
	first := max(0, row-most+1)
	return rows[first:min(len(rows), first+most)], row - first, column
}
