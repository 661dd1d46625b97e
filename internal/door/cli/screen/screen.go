// Package screen writes for people: in colour on a terminal, as plain text anywhere else, and never
// with a control character that came from a model or another person.
package screen

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"crows.example/crows/internal/rules/words"
)

// Styled is text that this package has made safe and may have coloured. It is printed as it is.
type Styled string

// Screen is one output stream. It is safe for concurrent use.
type Screen struct {
	size      func() (width, height int) // nil unless it is a terminal
	rendering budget

	mu     sync.Mutex
	w      io.Writer
	failed error
	status int // rows that Status has drawn
}

// New gives a screen that writes to w.
func New(w io.Writer, getenv func(string) string) *Screen {
	if !IsTerminal(w) || getenv("TERM") == "dumb" {
		return &Screen{w: w}
	}
	file := w.(*os.File)
	lipgloss.EnableLegacyWindowsANSI(file)
	profile := colorprofile.Env([]string{"TERM=" + getenv("TERM"), "COLORTERM=" + getenv("COLORTERM")})
	profile = max(profile, colorprofile.ANSI)
	if getenv("NO_COLOR") != "" {
		profile = colorprofile.ASCII
	}
	return &Screen{w: &colorprofile.Writer{Forward: w, Profile: profile}, size: func() (int, int) {
		width, height, err := term.GetSize(file.Fd())
		if err != nil || width == 0 || height == 0 {
			return 80, 24
		}
		return width, height
	}}
}

// IsTerminal reports whether a person is at the other end of a stream.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// Rich reports whether the screen is a terminal that can style text and move its cursor.
func (s *Screen) Rich() bool { return s.size != nil }

// Size gives a Rich screen's columns and rows.
func (s *Screen) Size() (width, height int) { return s.size() }

// Err gives the first failure to write, such as a full disk.
func (s *Screen) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed
}

// Sprintf formats like fmt.Sprintf, making every argument Safe that is not Styled or a number.
func Sprintf(format string, args ...any) Styled {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case Styled, int, int64, float64:
			safe[i] = arg
		default:
			safe[i] = Safe(fmt.Sprint(arg))
		}
	}
	return Styled(fmt.Sprintf(format, safe...))
}

// Printf writes what Sprintf gives, in place of any status.
func (s *Screen) Printf(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(s.wipe() + string(Sprintf(format, args...)))
}

// Notef writes a faint line, for what a person may skip.
func (s *Screen) Notef(format string, args ...any) {
	s.Printf("%s\n", s.Faint(fmt.Sprintf(format, args...)))
}

// Field writes one line of a record, unless it has no value.
func (s *Screen) Field(name string, value any) {
	if text := Sprintf("%v", value); text != "" {
		s.Printf("%s %s\n", s.Faint(fmt.Sprintf("%-12s", name)), text)
	}
}

// PrintJSON writes a value and a line feed. An empty indent keeps it on one line.
func (s *Screen) PrintJSON(value any, indent string) error {
	text, err := JSON(value, indent)
	if err != nil {
		return err
	}
	s.Printf("%s\n", Styled(text))
	return s.Err()
}

// Status shows rows that the next Status or Printf replaces. The screen must be Rich.
func (s *Screen) Status(rows ...Styled) {
	s.mu.Lock()
	defer s.mu.Unlock()
	width, _ := s.size()
	var text strings.Builder
	text.WriteString(s.wipe())
	for _, row := range rows {
		// A row that wrapped would throw off the count that wipe goes by.
		text.WriteString(ansi.Truncate(string(row), width-1, "…") + "\n")
	}
	s.status = len(rows)
	s.write(text.String())
}

func (s *Screen) wipe() string {
	rows := s.status
	if s.status = 0; rows == 0 {
		return ""
	}
	return "\r" + ansi.CursorUp(rows) + ansi.EraseScreenBelow
}

func (s *Screen) write(text string) {
	if _, err := io.WriteString(s.w, text); err != nil && s.failed == nil {
		s.failed = err
	}
}

// Table writes rows in aligned columns. The first row is the heading.
func (s *Screen) Table(rows [][]any) {
	cells, widths := make([][]Styled, len(rows)), make([]int, len(rows[0]))
	for i, row := range rows {
		for j, value := range row {
			cell, styled := value.(Styled)
			if i == 0 {
				cell = s.Faint(fmt.Sprint(value))
			} else if !styled {
				cell = Styled(Line(fmt.Sprint(value)))
			}
			cells[i] = append(cells[i], cell)
			widths[j] = max(widths[j], ansi.StringWidth(string(cell)))
		}
	}
	for _, row := range cells {
		var line string
		for j, cell := range row {
			line += string(cell) + strings.Repeat(" ", widths[j]-ansi.StringWidth(string(cell))+2)
		}
		if line = strings.TrimRight(line, " "); s.Rich() {
			width, _ := s.size()
			line = ansi.Truncate(line, width, "…")
		}
		s.Printf("%s\n", Styled(line))
	}
}

// Bold is for what matters most. Like every style, it gives plain Safe text unless the screen is Rich.
func (s *Screen) Bold(text string) Styled { return s.paint(ansi.Style{}.Bold(), text) }

// Faint is for what matters less.
func (s *Screen) Faint(text string) Styled { return s.paint(ansi.Style{}.Faint(), text) }

// Bad is for what went wrong.
func (s *Screen) Bad(text string) Styled {
	return s.paint(ansi.Style{}.ForegroundColor(ansi.Red), text)
}

// Good is for what went right.
func (s *Screen) Good(text string) Styled {
	return s.paint(ansi.Style{}.ForegroundColor(ansi.Green), text)
}

// Name gives a crow's or a person's name in its own colour.
func (s *Screen) Name(name string) Styled {
	return s.paint(ansi.Style{}.Bold().ForegroundColor(colourOf(name)), Line(name))
}

// Names gives several, with commas between.
func (s *Screen) Names(names []string) Styled {
	return Styled(strings.Join(words.Each(names, func(name string) string { return string(s.Name(name)) }), ", "))
}

func (s *Screen) paint(style ansi.Style, text string) Styled {
	if text = Safe(text); s.Rich() && text != "" {
		text = style.Styled(text)
	}
	return Styled(text)
}

// palette holds middle tones, which read on a dark and on a light background.
var palette = [...]ansi.IndexedColor{33, 166, 35, 170, 136, 37, 99, 168, 64, 67, 131, 102}

var colours struct {
	sync.Mutex
	owners [len(palette)]string
}

// colourOf gives a name the same colour in every run, unless another name of this run has it
// already and there is one to spare.
func colourOf(name string) ansi.IndexedColor {
	colours.Lock()
	defer colours.Unlock()
	if i := slices.Index(colours.owners[:], name); i >= 0 {
		return palette[i]
	}
	wish := int(crc32.ChecksumIEEE([]byte(name)) % uint32(len(palette)))
	for step := range palette {
		if i := (wish + step) % len(palette); colours.owners[i] == "" {
			colours.owners[i] = name
			return palette[i]
		}
	}
	return palette[wish]
}

// Into gives a screen that styles and measures as s does, but writes to w. What w gathers is Styled.
func (s *Screen) Into(w io.Writer) *Screen { return &Screen{w: w, size: s.size} }

// Safe makes a text harmless to a terminal. Line feeds and tabs stay; any other control character
// becomes its picture, such as ␛, so that nothing is hidden.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r), r == '\u202d', r == '\u202e': // the overrides show text backwards
			return unicode.ReplacementChar
		default:
			return r
		}
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Line is Safe for a text that must stay on one line.
func Line(text string) string { return Safe(words.OneLine(text)) }

// List gives texts on one line, with commas between.
func List(texts []string) string { return Line(strings.Join(texts, ", ")) }

// Excerpt gives the start of a text, on one line.
func Excerpt(text string, width int) string { return ansi.Truncate(Line(text), width, "…") }

// JSON encodes a value, escaping also the control characters that JSON would let stand.
func JSON(value any, indent string) (string, error) {
	var raw bytes.Buffer
	encoder := words.JSONEncoder(&raw)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	var text strings.Builder
	for _, r := range strings.TrimSuffix(raw.String(), "\n") {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String(), nil
}
