// Package outline gathers what a reader finds in a document into one text, and cuts that into
// passages of about a paragraph, each with the place where a person would look it up.
package outline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/rules/words"
)

const maxPassages = 250_000

// Passage is a piece of a document.
type Passage struct {
	At   string // "page 3", "lines 40-58", "Orders, rows 2-9", "Benefits > Leave"
	Text string
}

// Outline is a document as far as it has been read. Once Err is set, it takes no more.
type Outline struct {
	// Markdown asks for a text that keeps tables, code and formats, and of which no passages are wanted.
	Markdown bool

	ctx   context.Context
	limit int
	err   error

	text      strings.Builder
	spans     []span
	growing   bool // whether the last span may grow
	afterItem bool // whether the last block was a row or an item
	afterMark bool // whether the text ends with a part's mark
	depth     int  // of the last item of a Markdown list

	part, place string
	headings    [9]string
	paragraphs  int
	batch       batch
}

// span is a passage, as offsets into the text.
type span struct {
	place       string
	block       // with its first and last numbers, but no text
	start, end  int
	size        int
	onlyHeading bool
}

// block is a paragraph, a row or the like. Its unit and numbers say where it is within its place.
type block struct {
	text        string
	unit        string
	first, last int
}

// New gives an outline that takes limit bytes of text, until ctx ends.
func New(ctx context.Context, limit int) *Outline { return &Outline{ctx: ctx, limit: limit} }

// Err tells a reader to stop, and why.
func (o *Outline) Err() error { return cmp.Or(o.err, o.ctx.Err()) }

// Overflow gives the error of an outline that has passed a limit on its size, whatever the time.
func (o *Outline) Overflow() error { return o.err }

// Expect makes room for a text of about this size, which spares copying it as it grows.
func (o *Outline) Expect(bytes int) { o.text.Grow(min(bytes, o.limit)) }

// Inner gives an empty outline for a file inside this one. It takes as much text as there is room for.
func (o *Outline) Inner() *Outline {
	return &Outline{Markdown: o.Markdown, ctx: o.ctx, limit: o.Room()}
}

// Room gives how many more bytes of text the outline takes.
func (o *Outline) Room() int { return max(o.limit-o.text.Len(), 0) }

// Include adds what was read of a file inside this one. Its places start with its name, if it has one.
func (o *Outline) Include(name string, inner *Outline) {
	if inner.Empty() || !o.write(o.gap(false), inner.Text()) {
		return
	}
	offset, place := o.text.Len()-inner.text.Len(), cmp.Or(grid.Label(name), o.place)
	for _, s := range inner.spans {
		s.place, s.start, s.end = joinFilled(" > ", place, s.place), s.start+offset, s.end+offset
		if s.unit == "paragraph" && place == "" {
			s.first, s.last = s.first+o.paragraphs, s.last+o.paragraphs
		}
		o.start(s)
	}
	o.paragraphs += inner.paragraphs
	o.growing, o.afterItem, o.afterMark = false, false, false
}

// Text gives the whole document.
func (o *Outline) Text() string { return o.text.String() }

// Passages gives the document's passages in order.
func (o *Outline) Passages() []Passage {
	spans := o.spans
	if n := len(spans); n > 1 && spans[n-1].joinsPrevious(spans[n-2]) {
		joined := spans[n-2]
		joined.end, joined.last = spans[n-1].end, spans[n-1].last
		spans = append(spans[:n-2:n-2], joined)
	}
	return words.Each(spans, func(s span) Passage { return Passage{At: s.at(), Text: o.Text()[s.start:s.end]} })
}

// joinsPrevious reports whether a file's last lines are too short for a passage, and fit in the one before.
func (s span) joinsPrevious(before span) bool {
	return s.unit == "line" && before.unit == s.unit && before.place == s.place && s.size < shortPassage/3 && before.size <= longPassage
}

// Empty reports whether there is no passage.
func (o *Outline) Empty() bool { return len(o.spans) == 0 }

func (s span) at() string {
	switch {
	case s.unit == "":
		return s.place
	case s.first == s.last:
		return joinFilled(", ", s.place, fmt.Sprintf("%s %d", s.unit, s.first))
	}
	return joinFilled(", ", s.place, fmt.Sprintf("%ss %d-%d", s.unit, s.first, s.last))
}

// Part starts a page, a slide or a sheet. A mark, such as "page 3", is written in brackets into the
// whole text, and left out of the passages.
func (o *Outline) Part(at, mark string) {
	o.part, o.place, o.headings = grid.Label(at), grid.Label(at), [9]string{}
	o.growing, o.afterItem = false, false
	o.afterMark = mark != "" && o.write("\n\n", "["+mark+"]")
}

// Section starts what stands under a heading, of a level from 1. The next block is the heading.
func (o *Outline) Section(level int, title string) {
	level = min(max(level, 1), len(o.headings))
	o.headings[level-1] = grid.Label(title)
	clear(o.headings[level:])
	o.place, o.afterItem = joinFilled(" > ", append([]string{o.part}, o.headings[:]...)...), false
	if o.growing && o.spans[len(o.spans)-1].onlyHeading {
		o.spans[len(o.spans)-1].place = o.place
	} else {
		o.growing = false
	}
}

// Heading starts a section, and adds its title.
func (o *Outline) Heading(level int, title string) {
	if title = words.OneLine(title); title != "" {
		o.Section(level, title)
		o.add(block{text: strings.Repeat("#", min(max(level, 1), 6)) + " " + title}, false, true)
	}
}

// Paragraph adds running text.
func (o *Outline) Paragraph(text string) { o.add(o.paragraph(text), false, false) }

// Item adds an item of a list, or a row that has no number.
func (o *Outline) Item(text string) { o.add(o.paragraph(text), true, false) }

// Lines adds lines of a text file as they are, the first of which has the given number.
func (o *Outline) Lines(first int, text string, heading bool) {
	o.add(block{text: text, unit: "line", first: first}, false, heading)
}

// paragraph makes a block, and numbers it unless a part or a heading already says where it is.
func (o *Outline) paragraph(text string) block {
	if text = strings.TrimSpace(text); text == "" || o.place != "" {
		return block{text: text}
	}
	o.paragraphs++
	return block{text: text, unit: "paragraph", first: o.paragraphs, last: o.paragraphs}
}

// gap gives what stands before the next block: no empty line after a mark, nor between rows or items.
func (o *Outline) gap(isItem bool) string {
	if o.afterMark || o.afterItem && isItem {
		return "\n"
	}
	return "\n\n"
}

func (o *Outline) add(b block, isItem, heading bool) {
	if strings.TrimSpace(b.text) == "" || !o.write(o.gap(isItem), b.text) {
		return
	}
	o.afterItem, o.afterMark = isItem, false
	offset, counted := o.text.Len()-len(b.text), 0
	for from, to := range pieces(b.text) {
		if b.unit == "line" {
			b.first += strings.Count(b.text[counted:from], "\n")
			b.last, counted = b.first+strings.Count(b.text[from:to], "\n"), from
		}
		o.gather(span{o.place, block{"", b.unit, b.first, b.last}, offset + from, offset + to, size(b.text[from:to]), heading})
	}
}

// gather joins a piece to the passage before it, where either would be too short to stand alone.
func (o *Outline) gather(next span) {
	if o.growing {
		last := &o.spans[len(o.spans)-1]
		grows := last.size < shortPassage && (last.onlyHeading || last.size+next.size <= longPassage)
		tooShort := next.size < shortPassage/3 && last.size <= longPassage && !o.afterItem // a short row still makes sense alone
		if last.unit == next.unit && (grows || tooShort) {
			last.end, last.last, last.size = next.end, next.last, last.size+next.size+1
			last.onlyHeading, o.growing = last.onlyHeading && next.onlyHeading, grows
			return
		}
	}
	o.start(next)
}

// start adds a passage.
func (o *Outline) start(next span) {
	if len(o.spans) == maxPassages {
		o.err = fmt.Errorf("it has more than %d passages; split it into smaller files", maxPassages)
		return
	}
	o.spans, o.growing = append(o.spans, next), true
}

func (o *Outline) write(gap, text string) bool {
	if o.err == nil && o.text.Len()+len(text) > o.limit {
		o.err = fmt.Errorf("it holds more than %d MiB of text; split it into smaller files", o.limit>>20)
	}
	if o.err != nil {
		return false
	}
	o.text.Grow(len(gap) + len(text)) // which doubles, where writing would copy more often
	if o.text.Len() > 0 {
		o.text.WriteString(gap)
	}
	o.text.WriteString(text)
	return true
}

func joinFilled(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
