package table

import (
	"iter"
	"strings"
)

// maxRowBytes bounds the cells of one row. A longer one is taken as a line of text.
const maxRowBytes = 256 << 10

// Rows yields every row of a text whose columns are not known, empty ones too, as a spreadsheet
// would number them. A line that is not CSV is a row of one cell, so that nothing is lost.
func Rows(text string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if hint, rest, _ := strings.Cut(text, "\n"); len(hint) == len("sep=;") && strings.HasPrefix(hint, "sep=") {
			text = rest
		}
		for cells := range rows(text, Separator(text)) {
			if !yield(cells) {
				return
			}
		}
	}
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
