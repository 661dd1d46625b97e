package cite

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Numbered numbers a text's marks from 1 in order of use, and gives their citations under the new
// numbers. Each number is written by format, such as "[%d]". A number with no citation stays in its
// brackets, and gets a question mark where it could be taken for one of the new ones.
func Numbered(text string, citations []record.Citation, format string) (string, []record.Citation) {
	var used []record.Citation
	renumbered := map[int]int{}
	text = rewrite(text, citations, func(n int, c *record.Citation) string {
		switch {
		case c == nil && n <= len(citations):
			return fmt.Sprintf("[%d?]", n)
		case c == nil:
			return fmt.Sprintf("[%d]", n)
		case renumbered[n] == 0:
			used = append(used, *c)
			used[len(used)-1].N, renumbered[n] = len(used), len(used)
		}
		return fmt.Sprintf(format, renumbered[n])
	})
	return text, used
}

// Placed writes each mark as the path and place that it stands for, for a text that no list follows.
func Placed(text string, citations []record.Citation) string {
	if !strings.ContainsAny(text, "[［【") { // as most cells of a table
		return text
	}
	return rewrite(text, citations, func(n int, c *record.Citation) string {
		if c == nil {
			return fmt.Sprintf("[%d]", n)
		}
		return "[" + Named(*c) + "]"
	})
}

// Listed gives a message's text as it is sent on: numbered from 1, with its sources below it.
func Listed(text string, citations []record.Citation) string {
	if text, used := Numbered(Unlisted(text, citations), citations, "[%d]"); used != nil {
		return strings.TrimRight(text, "\n") + "\n\nSources:\n" + Lines(used)
	}
	return text
}

var (
	// A line such as "- [1] hr/leave.md", and a few words that may head some of them.
	listLine    = regexp.MustCompile(`^[-*\s]*\[\^?(\d+)\]`)
	listHeading = regexp.MustCompile(`(?:^|\n)(?:-{3,}\s+)?(?:#+ .{1,30}|\*\*.{1,30}\*\*:?|\S{1,20}(?: \S{1,20})? ?[:：]|-{3,})$`)
)

// Unlisted takes off the list of sources that a model has put at a text's end, for a text that gets
// one from code. The list stays if it says more than where the sources are, or alone cites one.
func Unlisted(text string, citations []record.Citation) string {
	const mostOtherWords = 4
	rest := text
	for {
		above := strings.TrimRightFunc(rest, unicode.IsSpace)
		at := strings.LastIndexByte(above, '\n') + 1
		line, m := above[at:], listLine.FindStringSubmatch(above[at:])
		if m == nil {
			break
		}
		if !slices.ContainsFunc(citations, func(c record.Citation) bool {
			return c.N == number(m[1]) && strings.Contains(line, path.Base(c.Path)) && len(strings.Fields(line)) <= len(strings.Fields(Line(c)))+mostOtherWords
		}) {
			return text
		}
		rest = above[:at]
	}
	if rest == text {
		return text
	}
	rest, _ = CutListHeading(rest)
	rest += "\n"
	_, before := Numbered(text, citations, "%d")
	if _, after := Numbered(rest, citations, "%d"); len(after) < len(before) {
		return text
	}
	return rest
}

// CutListHeading trims a text, and takes off its last line if that could head a list of sources.
func CutListHeading(text string) (rest string, found bool) {
	text = strings.TrimSpace(text)
	rest = strings.TrimSpace(listHeading.ReplaceAllString(text, ""))
	return rest, rest != text
}

// mostGrowth is how many bytes rewriting may add to a text. Past it, marks say that they are unknown.
const mostGrowth = 4 << 20

// rewrite replaces each number of each mark. Its citation is nil if there is none.
func rewrite(text string, citations []record.Citation, write func(n int, c *record.Citation) string) string {
	if len(citations) == 0 {
		return text
	}
	var out strings.Builder
	end := 0
	for _, m := range everyMark(text) {
		out.WriteString(strings.TrimSuffix(text[end:m.from], `\`))
		if end = m.to; out.Len() > end+mostGrowth {
			out.WriteString("[?]")
			continue
		}
		for _, n := range m.numbers {
			var cited *record.Citation
			if i := slices.IndexFunc(citations, func(c record.Citation) bool { return c.N == n }); i >= 0 {
				cited = &citations[i]
			}
			out.WriteString(write(n, cited))
		}
	}
	return out.String() + text[end:]
}

// Place says where a passage is, for a person.
func Place(path, at string) string {
	if at == "" {
		return path
	}
	return path + ", " + at
}

// Named says what a citation stands for, and warns of a missing or abridged quotation.
func Named(c record.Citation) string {
	name := Place(c.Path, c.At)
	if c.Query != "" {
		name += ": " + words.OneLine(c.Query)
	}
	switch c.Quote {
	case record.QuoteMissing:
		return name + " (warning: the quotation is missing from this passage)"
	case record.QuoteAbridged:
		return name + " (the quotation leaves words out)"
	default:
		return name
	}
}

// Line is Named with the citation's number before it.
func Line(c record.Citation) string { return fmt.Sprintf("[%d] %s", c.N, Named(c)) }

// Lines gives a line for each citation.
func Lines(citations []record.Citation) string {
	return strings.Join(words.Each(citations, Line), "\n")
}
