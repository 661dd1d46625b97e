package workflow

import (
	"regexp"
	"strings"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/words"
)

var (
	gitHeader   = regexp.MustCompile(`(?m)^diff --(?:git|cc) .*`)
	plainHeader = regexp.MustCompile(`(?m)^(?:diff .*\n|Index: .*\n=+\r?\n)?--- .*\n\+\+\+ .*\n@@ `)
	pathRows    = []*regexp.Regexp{
		regexp.MustCompile(`(?m)^\+\+\+ "?(?:b/)?([^\t\r\n"]+)`),
		regexp.MustCompile(`(?m)^--- "?(?:a/)?([^\t\r\n"]+)`),
		regexp.MustCompile(`(?m)^diff --(?:git .* "?b/|cc |git \S+ )([^\r\n"]+)`),
	}
)

// MaxChanges is how many changes of a path the diffs of one request may hold.
const MaxChanges = 1000

// Parts gives the files that a step for each attachment goes through, without their Tokens. A diff
// counts as one for each path that it changes. It reports whether there are at most MaxChanges.
func Parts(files []record.File) (parts []record.Part, ok bool) {
	left := MaxChanges
	for n, file := range files {
		starts := gitHeader.FindAllStringIndex(file.Text, left+1)
		if starts == nil {
			starts = plainHeader.FindAllStringIndex(file.Text, left+1)
		}
		if starts == nil || strings.Count(file.Text[:starts[0][0]], "```")%2 == 1 { // it only quotes one
			parts = append(parts, record.Part{File: n, Name: file.Name})
			continue
		}
		left -= len(starts)
		if left < 0 {
			return nil, false
		}
		places, from := map[string]int{}, 0 // what comes before the first path, such as a commit's message, goes with it
		for i, start := range starts {
			to := len(file.Text)
			if i+1 < len(starts) {
				to = starts[i+1][0]
			}
			name := changedPath(file.Text[start[0]:to], file.Name)
			if _, known := places[name]; !known {
				places[name], parts = len(parts), append(parts, record.Part{File: n, Name: name})
			}
			part := &parts[places[name]]
			part.Spans, from = append(part.Spans, [2]int{from, to}), to
		}
	}
	return parts, true
}

func changedPath(section, fallback string) string {
	const longestPath = 300
	header, _, _ := strings.Cut(section, "\n@@")
	for _, row := range pathRows {
		if m := row.FindStringSubmatch(header); m != nil && m[1] != "/dev/null" {
			return words.Clip(strings.TrimSpace(m[1]), longestPath)
		}
	}
	return fallback
}
