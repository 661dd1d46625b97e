package extract

import (
	"regexp"
	"strings"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/markdown"
)

var (
	markdownHeading = regexp.MustCompile(`^ {0,3}(#{1,6})[ \t]+(.*?)([ \t]+#+)?\s*$`)
	markdownRule    = regexp.MustCompile(`^ {0,3}(=+|--+)\s*$`)
	markdownColumns = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)+\|?\s*$`)
	inlinePicture   = regexp.MustCompile(`;base64,[A-Za-z0-9+/]{100,}=*`)
)

// lines walks a text file, and hands its blocks to an outline as they stand in the file.
type lines struct {
	doc        *outline.Outline
	text       string
	start, end int // of the block so far
	first, n   int // the numbers of its first line and of the last line taken
}

func (l *lines) take(line string) {
	if l.n++; l.start == l.end {
		l.first = l.n
	}
	l.end += len(line)
}

func (l *lines) block() string { return l.text[l.start:l.end] }

func (l *lines) flush(heading bool) {
	l.doc.Lines(l.first, strings.TrimRight(l.block(), "\n"), heading)
	l.start = l.end
}

// skip ends the block before a line, and leaves that out.
func (l *lines) skip(line string) {
	l.flush(false)
	l.take(line)
	l.start = l.end
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// readLines cuts prose and code at empty lines, but not before an indented line, which in code
// goes on with the same function.
func readLines(text string, doc *outline.Outline) {
	l, afterBlank := lines{doc: doc, text: text}, false
	for line := range strings.Lines(text) {
		if afterBlank && !strings.ContainsAny(line[:1], " \t\n") {
			l.flush(false)
		}
		l.take(line)
		afterBlank = isBlank(line)
	}
	l.flush(false)
}

// readMarkdown cuts at headings and empty lines, outside fenced code.
func readMarkdown(text string, doc *outline.Outline) {
	l, codeEnd := lines{doc: doc, text: text}, 0
	var columns *grid.Table
	for line := range strings.Lines(text) {
		oneLineBefore := l.start < l.end && l.first == l.n
		if !strings.Contains(line, "|") {
			columns = nil
		}
		switch {
		case doc.Err() != nil:
			return
		case l.end < codeEnd:
			if l.take(line); l.end == codeEnd {
				l.flush(false)
			}
		case isBlank(line):
			l.skip(line)
		case columns != nil:
			l.skip(line)
			doc.Lines(l.n, grid.Row{Cells: markdownCells(line), Table: columns}.Text(), false)
		case markdownHeading.MatchString(line):
			l.flush(false)
			parts := markdownHeading.FindStringSubmatch(line)
			doc.Section(len(parts[1]), parts[2])
			l.take(line)
			l.flush(true)
		case oneLineBefore && markdownRule.MatchString(line):
			doc.Section(1+min(strings.Count(line, "-"), 1), l.block())
			l.take(line)
			l.flush(true)
		case l.start < l.end && markdownColumns.MatchString(line):
			before := strings.TrimSuffix(l.block(), "\n")
			columns = grid.Named(markdownCells(before[strings.LastIndexByte(before, '\n')+1:]))
			l.skip(line)
		default:
			fence, _ := markdown.FenceAt(text, l.end)
			codeEnd = fence.End
			l.take(line)
		}
	}
	l.flush(false)
}

func markdownCells(line string) []grid.Cell {
	const mostColumns, escapedBar = 1000, "\x00" // no text holds a NUL
	line = strings.TrimPrefix(strings.TrimSpace(strings.ReplaceAll(line, `\|`, escapedBar)), "|")
	texts := strings.SplitN(line, "|", mostColumns)
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], escapedBar, "|")
	}
	return grid.Cells(texts)
}

// withoutPictures cuts the bytes of the pictures that are written into a text, as editors export them.
func withoutPictures(text string) string {
	if !strings.Contains(text, ";base64,") { // spares a copy
		return text
	}
	return inlinePicture.ReplaceAllString(text, ";base64,…")
}
