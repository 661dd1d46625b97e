package review

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const colour = `\x1b\[[\d;]*m`

var (
	colours     = regexp.MustCompile(colour)
	gitHeader   = regexp.MustCompile(`(?m)^(?:` + colour + `)?diff --(?:git|cc) .*`)
	plainHeader = regexp.MustCompile(`(?m)^(?:diff .*\n|Index: .*\n=+\r?\n)?--- .*\n\+\+\+ .*\n@@ `)
	pathRows    = []*regexp.Regexp{
		regexp.MustCompile(`(?m)^\+\+\+ ([^\t\r\n]+)`),
		regexp.MustCompile(`(?m)^--- ([^\t\r\n]+)`),
		regexp.MustCompile(`(?m)^diff --git .* ("?[biw]/[^\r\n]+)`),
		regexp.MustCompile(`(?m)^diff --(?:cc|git \S+) ([^\r\n]+)`),
	}
	// Git marks the two sides a/ and b/, or by what they are: commit, index, object or work tree.
	side, namedSide = regexp.MustCompile(`^[ab]/`), regexp.MustCompile(`^[ciow]/`)
	namesSides      = regexp.MustCompile(`^diff --git "?[cio]/.* "?[iw]/`)
)

// MaxChanges is how many changes of a path the diffs of one request may hold.
const MaxChanges = 1000

// Parts gives the files that a step for each attachment goes through, without their Tokens. A diff
// counts as one for each path that it changes. It reports whether there are at most MaxChanges.
func Parts(files []record.File) (parts []record.Part, ok bool) {
	all, ok := sections(files)
	for _, section := range all {
		if i := slices.IndexFunc(parts, func(p record.Part) bool { return p.File == section.File && p.Name == section.Name }); i >= 0 {
			parts[i].Spans = append(parts[i].Spans, section.Spans...)
		} else {
			parts = append(parts, section)
		}
	}
	return parts, ok
}

// sections gives, in order, a part with one span for each change of a path, and a part with none for each
// attachment that is no diff.
func sections(files []record.File) (all []record.Part, ok bool) {
	left := MaxChanges
	for n, file := range files {
		starts := gitHeader.FindAllStringIndex(file.Text, left+1)
		if starts == nil {
			starts = plainHeader.FindAllStringIndex(file.Text, left+1)
		}
		if starts == nil || markdown.OpenFence(file.Text[:starts[0][0]]) != "" { // it only quotes one
			all = append(all, record.Part{File: n, Name: file.Name})
			continue
		}
		left -= len(starts)
		if left < 0 {
			return nil, false
		}
		from := 0 // what comes before the first path, such as a commit's message, goes with it
		for i, start := range starts {
			to := len(file.Text)
			if i+1 < len(starts) {
				to = starts[i+1][0]
			}
			all = append(all, record.Part{File: n, Name: changedPath(file.Text[start[0]:to], file.Name), Spans: [][2]int{{from, to}}})
			from = to
		}
	}
	return all, true
}

func changedPath(section, fallback string) string {
	const longestPath = 300
	header, _, _ := strings.Cut(colours.ReplaceAllString(section, ""), "\n@@")
	prefix := side
	if namesSides.MatchString(header) {
		prefix = namedSide
	}
	for _, row := range pathRows {
		m := row.FindStringSubmatch(header)
		if m == nil || m[1] == "/dev/null" {
			continue
		}
		path := strings.TrimSpace(m[1])
		if unquoted, err := strconv.Unquote(path); err == nil { // git quotes as C does
			path = words.OneLine(words.Storable(unquoted))
		}
		return words.Clip(prefix.ReplaceAllString(path, ""), longestPath)
	}
	return fallback
}
