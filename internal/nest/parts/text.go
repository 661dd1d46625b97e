package parts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// A heading is Markdown's, or the mark with which a file's reader starts a page or a slide.
const headingRow = `(?:#{1,6} +([^\r\n]+)|\[((?:page|slide) \d+)\])`

var (
	heading = regexp.MustCompile(`(?m)^` + headingRow)
	// breaks is where a text may be cut, the best first. Each cuts at the end of its first group.
	breaks = []*regexp.Regexp{
		regexp.MustCompile(`(\n)` + headingRow),
		regexp.MustCompile(`(\n[ \t\r]*\n)`),
		regexp.MustCompile(`(\n)(?:[-*+] |\d+[.)] )`),
		regexp.MustCompile(`([.!?。！？]["'”’)]*[ \t\r]*\n)`),
		regexp.MustCompile(`(\n)`),
		regexp.MustCompile(`([.!?]["'”’)]*\s+|[。！？])`),
		regexp.MustCompile(`(\s+)`),
	}
)

// cutText gives spans of at most so many tokens that together hold all of a text's words, each once. At
// is a span's first heading.
func cutText(text string, room int) (pieces []record.Part) {
	fenceAround := fencesOf(text)
	inCode := func(at int) bool { return fenceAround(at) != nil }
	for from := 0; from < len(text); {
		_, least := utf8.DecodeRuneInString(text[from:])
		to := from + max(len(prompt.FirstTokens(text[from:], room)), least)
		if to < len(text) {
			to = bestBreak(text, from, to, inCode)
		}
		piece := record.Part{Spans: [][2]int{{from, to}}, Tokens: prompt.Tokens(text[from:to]), Text: text[from:to]}
		for _, m := range heading.FindAllStringSubmatchIndex(text[from:to], -1) {
			if piece.At == "" && !inCode(from+m[0]) {
				piece.At = strings.Trim(text[from+m[0]:from+m[1]], "#[] ")
			}
		}
		if !words.Blank(text[from:to]) {
			pieces = append(pieces, piece)
		}
		from = to
	}
	return pieces
}

// fencesOf gives a function that finds the fenced block around a place in a text, or nil.
func fencesOf(text string) func(at int) *markdown.Fence {
	fences := slices.Collect(markdown.Fences(text))
	return func(at int) *markdown.Fence {
		i, _ := slices.BinarySearchFunc(fences, at, func(f markdown.Fence, at int) int { return cmp.Compare(f.Start, at) })
		if i > 0 && at < fences[i-1].End {
			return &fences[i-1]
		}
		return nil
	}
}

// cutSections is cutText for sections, whose answers are put together again. It notes what each cut has
// parted. In a file of prose, both halves of a block of code get fences, or a model takes the one for
// prose and what follows the other for code.
func cutSections(name, text string, room int) []record.Part {
	pieces, fenceAround := cutText(text, room), fencesOf(text)
	isProse := inspect.IsProse(name) || words.Ending(name) == ""
	for i := 1; i < len(pieces); i++ {
		before, piece := &pieces[i-1], &pieces[i]
		end := len(strings.TrimRightFunc(text[:before.Spans[0][1]], unicode.IsSpace))
		start := len(text) - len(strings.TrimLeftFunc(text[piece.Spans[0][0]:], unicode.IsSpace))
		switch f := fenceAround(piece.Spans[0][0]); {
		case isProse && f != nil && f.Closed && f.Mark[0] == '`':
			before.Text = strings.TrimSuffix(before.Text, "\n") + "\n" + f.Mark
			piece.Text, piece.Within = f.Mark+"\n"+piece.Text, record.WithinCode
			before.Tokens, piece.Tokens = prompt.Tokens(before.Text), prompt.Tokens(piece.Text)
		case strings.Count(text[end:start], "\n") < 2:
			piece.Within = record.WithinProse
		}
	}
	return pieces
}

// bestBreak gives the last of the best breaks in the later three quarters of a span, or else its end. Code
// is cut only where nothing else can be.
func bestBreak(text string, from, to int, inCode func(int) bool) int {
	from += (to - from) / 4
	for _, cutsCode := range []bool{false, true} {
		for _, kind := range breaks {
			for _, m := range slices.Backward(kind.FindAllStringSubmatchIndex(text[from:to], -1)) {
				if cutsCode || !inCode(from+m[3]) {
					return from + m[3]
				}
			}
		}
	}
	return to
}
