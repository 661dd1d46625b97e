package parts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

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
		regexp.MustCompile(`(\n)`),
		regexp.MustCompile(`([.!?]["'”’)]*\s+|[。！？])`),
		regexp.MustCompile(`(\s+)`),
	}
)

// cutText gives spans of at most so many tokens that together hold all of a text's words, each once. At
// is a span's first heading.
func cutText(text string, room int) (pieces []record.Part) {
	fences := slices.Collect(markdown.Fences(text))
	inCode := func(at int) bool {
		i, _ := slices.BinarySearchFunc(fences, at, func(f markdown.Fence, at int) int { return cmp.Compare(f.Start, at) })
		return i > 0 && at < fences[i-1].End
	}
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
