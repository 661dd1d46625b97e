// Package table reads CSV as people and spreadsheets save it: with any usual separator and line
// end, a byte-order mark, a title above the header, empty rows, and column names in any case.
package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/rules/words"
)

const (
	separators = ",;\t|"
	// The header is looked for in this many lines, of at most this length.
	headerLines, headerBytes = 100, 64 << 10
)

// Column is a column that the caller wants.
type Column struct {
	// Names are what the column may be called, the best first. Row.Cells is keyed by the first.
	Names    []string
	Required bool
}

// Row is a row under the header that is not empty.
type Row struct {
	Line  int               // where it starts in the file, from 1
	Cells map[string]string // trimmed; "" for an empty cell or a column that is not there
}

// Table is what Read found.
type Table struct {
	Rows      []Row
	Separator rune
	Ignored   []string // the names of the columns that nobody wanted
}

// Editors leave spaces after a closing quote, where CSV allows none.
var spacedQuote = regexp.MustCompile(`(?m)" +$`)

// Key gives the form in which a column's names are equal: without case, spaces or punctuation.
func Key(name string) string {
	return strings.Join(strings.FieldsFunc(words.Key(name), func(r rune) bool { return !words.InWord(r) }), "")
}

// Read gives the rows under the first line that names every required column. An error names the
// line and the fix, but not the file.
func Read(data []byte, columns ...Column) (Table, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return Table{}, err
	}
	in := &cursor{rest: spacedQuote.ReplaceAllString(text, `"`), line: 1}
	head, err := findHeader(in, columns)
	if err != nil {
		return Table{}, err
	}
	table := Table{Separator: head.separator, Ignored: head.ignored}
	for in.skipEmptyLines() {
		line := in.line
		cells, err := in.record(head.separator)
		switch {
		case err != nil:
			return Table{}, fmt.Errorf(`line %d has a quoted cell that does not end at a separator; close it, and double any quote inside it ("")`, line)
		case head.isFiller(cells):
			continue
		case len(cells) > len(head.cells) && filled(cells[len(head.cells):]) > 0:
			return Table{}, fmt.Errorf("line %d has %d cells under %d column names; put quotes around any cell that holds %q", line, len(cells), len(head.cells), head.separator)
		}
		row := Row{Line: line, Cells: make(map[string]string, len(head.places))}
		for name, at := range head.places {
			if at < len(cells) {
				row.Cells[name] = cells[at]
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table, nil
}

// header is the line of column names.
type header struct {
	separator rune
	cells     []string
	places    map[string]int // of each wanted column that is there, by its first name
	ignored   []string
}

// findHeader tries each line with each separator, so that neither is ever guessed.
func findHeader(in *cursor, columns []Column) (header, error) {
	for tried := 0; tried < headerLines && in.skipEmptyLines(); tried++ {
		line := in.line
		text := in.nextLine()
		if len(text) > headerBytes {
			continue
		}
		var best header
		for _, separator := range separators {
			cells, err := (&cursor{rest: text}).record(separator)
			if head, ok := match(cells, columns); err == nil && ok && len(head.places) > len(best.places) {
				best = head
				best.separator = separator
			}
		}
		if best.places != nil {
			return best, best.checkTwins(line)
		}
	}
	var wanted []string
	for _, column := range columns {
		if column.Required {
			wanted = append(wanted, fmt.Sprintf("%q", column.Names[0]))
		}
	}
	return header{}, fmt.Errorf("no line names the columns %s; put those names in the first row", strings.Join(wanted, " and "))
}

func match(cells []string, columns []Column) (head header, ok bool) {
	head = header{cells: cells, places: map[string]int{}}
	keys := words.Each(cells, Key)
	for _, column := range columns {
		best := slices.IndexFunc(column.Names, func(name string) bool { return slices.Contains(keys, Key(name)) })
		if best >= 0 {
			at := slices.Index(keys, Key(column.Names[best]))
			head.places[column.Names[0]], keys[at] = at, ""
		} else if column.Required {
			return header{}, false
		}
	}
	for i, key := range keys {
		if key != "" {
			head.ignored = append(head.ignored, cells[i])
		}
	}
	return head, true
}

// checkTwins refuses a header that names a wanted column twice.
func (h header) checkTwins(line int) error {
	for _, name := range h.ignored {
		for _, at := range h.places {
			if Key(name) == Key(h.cells[at]) {
				return fmt.Errorf("line %d names the column %q twice; rename or remove one", line, name)
			}
		}
	}
	return nil
}

// isFiller reports whether a row is empty, a comment, a code fence, or the header again.
func (h header) isFiller(cells []string) bool {
	switch filled(cells) {
	case 0:
		return true
	case 1:
		if strings.HasPrefix(cells[0], "#") || strings.HasPrefix(cells[0], "```") {
			return true
		}
	}
	return slices.Equal(cells, h.cells)
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// cursor is the unread part of a text.
type cursor struct {
	rest string
	line int
	// buffer serves every record, as a new one for each would be most of the work of a large file.
	buffer bufio.Reader
}

// skipEmptyLines reports whether any text is left.
func (c *cursor) skipEmptyLines() bool {
	c.advance(len(c.rest) - len(strings.TrimLeft(c.rest, "\n")))
	return c.rest != ""
}

func (c *cursor) nextLine() string {
	line, _, _ := strings.Cut(c.rest, "\n")
	c.advance(len(line))
	return line
}

func (c *cursor) advance(bytes int) {
	c.line += strings.Count(c.rest[:bytes], "\n")
	c.rest = c.rest[bytes:]
}

// record reads one row. Only a row with a quote inside an unquoted cell (a 5" nail) is read with
// LazyQuotes, which would otherwise let one unclosed quote swallow the rest of the file.
func (c *cursor) record(separator rune) (cells []string, err error) {
	for _, lazy := range []bool{false, true} {
		c.buffer.Reset(strings.NewReader(c.rest))
		in := csv.NewReader(&c.buffer)
		in.Comma, in.LazyQuotes, in.TrimLeadingSpace = separator, lazy, separator != '\t'
		cells, err = in.Read()
		if !errors.Is(err, csv.ErrBareQuote) {
			c.advance(int(in.InputOffset()))
			break
		}
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

// maxRowBytes bounds the cells of one row. A longer one is taken as a line of text.
const maxRowBytes = 256 << 10

// Rows yields every row of a text whose columns are not known, empty ones too, as a spreadsheet
// would number them. A line that is not CSV is a row of one cell, so that nothing is lost.
func Rows(text string) iter.Seq[[]string] {
	if hint, rest, _ := strings.Cut(text, "\n"); len(hint) == len("sep=;") && strings.HasPrefix(hint, "sep=") {
		text = rest
	}
	return rows(text, Separator(text))
}

func rows(text string, separator rune) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var in cursor
		for rest := text; rest != ""; {
			line, next, _ := strings.Cut(rest, "\n")
			cells := []string{line}
			switch {
			case len(line) > maxRowBytes:
			case !strings.Contains(line, `"`):
				cells = strings.Split(line, string(separator))
			default:
				window := rest[:min(len(rest), maxRowBytes)]
				in.rest = window
				if quoted, err := in.record(separator); err == nil && (in.rest != "" || len(window) == len(rest)) {
					cells, next = quoted, rest[len(window)-len(in.rest):]
				}
			}
			if rest = next; !yield(cells) {
				return
			}
		}
	}
}

// Separator is the one that cuts the most of the first rows into the same number of cells.
// The comma loses a tie, being the likeliest to stand inside a cell.
func Separator(text string) rune {
	best, bestRows, bestWidth := ',', 0, 0
	for _, separator := range separators {
		widths, n := map[int]int{}, 0
		for cells := range rows(text, separator) {
			width := len(cells)
			if widths[width]++; width > 1 && (widths[width] > bestRows || widths[width] == bestRows && width >= bestWidth) {
				best, bestRows, bestWidth = separator, widths[width], width
			}
			if n++; n == headerLines {
				break
			}
		}
	}
	return best
}
