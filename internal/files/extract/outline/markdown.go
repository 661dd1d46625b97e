package outline

import (
	"iter"
	"regexp"
	"strings"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/rules/words"
)

var listMarker = regexp.MustCompile(`^(-|\d{1,9}[.)]) `)

// Listed adds an item of a list, at a depth from 0. Markdown has no list whose items start like "(a)" or
// "3.2", so there those are paragraphs.
func (o *Outline) Listed(depth int, text string) {
	switch {
	case !o.Markdown:
		o.Item(text)
	case !listMarker.MatchString(text):
		o.Paragraph(text)
	default:
		if !o.afterItem {
			o.depth = -1
		}
		o.depth = min(max(depth, 0), o.depth+1) // more would make it code
		o.add(block{text: strings.Repeat("    ", o.depth) + strings.TrimSpace(text)}, true, false)
	}
}

// Code adds a block of code to a Markdown text.
func (o *Outline) Code(text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if !words.Blank(text) {
		o.Paragraph(fence + "\n" + strings.Trim(text, "\n") + "\n" + fence)
	}
}

// markdownTable keeps each cell in its column. Its first row is the header, since Markdown needs one.
func (o *Outline) markdownTable(rows iter.Seq2[int, []grid.Cell]) {
	const mostColumns = 1000 // a cell that lies further out comes next
	var text strings.Builder
	width, first := 0, 0
	for _, cells := range rows {
		at := 0
		for _, cell := range cells {
			if !words.Blank(cell.Text) {
				skipped := max(min(cell.First, mostColumns)-at, 0)
				text.WriteString(strings.Repeat("| ", skipped+1) + strings.ReplaceAll(words.OneLine(cell.Text), "|", `\|`) + " ")
				at += skipped + 1
			}
		}
		if width == 0 {
			first = at
		}
		if width = max(width, at); at > 0 {
			text.WriteString("|\n")
		}
		if text.Len() > o.Room() || o.Err() != nil {
			break
		}
	}
	if header, rest, found := strings.Cut(text.String(), "\n"); found {
		o.Paragraph(header + strings.Repeat(" |", width-first) + "\n" + strings.Repeat("|---", width) + "|\n" + rest)
	}
}
