// Package review is what code does in a review of code: it cuts a change into numbered parts, checks
// each finding against its part, and writes the report.
package review

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Change is all that is under review, in the order of its attachments.
type Change []File

// File is what one commit does to one path, or an attachment that is no diff.
type File struct {
	Path       string
	Lines      []Line
	PassedOver string // why nobody reads it, such as "a lock file"

	attachment int
	message    string // of its commit
	fate       string // "new", "deleted" or "renamed from …"
	whole      bool   // it is no diff
}

// Line is a line of code.
type Line struct {
	N    int    `json:"n"`              // in the new file; a removed line has that of the line that now stands there
	Mark string `json:"mark,omitempty"` // + or -
	Text string `json:"text"`

	at    int    // in its attachment's text
	under string // of a hunk's first line: the declaration that git found above it
}

// longestLine is how many bytes a Line holds. A longer one becomes several, so that any part can be cut to size.
const longestLine = 1000

var (
	hunkHeader = regexp.MustCompile(`^@(@+) -\d+(?:,(\d+))? .*?\+(\d{1,9})(?:,(\d+))? @@+ ?(.*)`)
	generated  = regexp.MustCompile(`^\s*(?://|#|/?\*|--|<!--).*(?:@generated\b|(?i:generated).*DO NOT EDIT)`)

	lockFiles      = []string{"go.sum", "go.work.sum", "npm-shrinkwrap.json", "package.resolved", "pylock.toml"}
	lockEnds       = []string{".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl"}
	generatedEnds  = []string{".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py"}
	commitsHeaders = regexp.MustCompile(`(?m)^(?:commit [0-9a-f]{7}|From [0-9a-f]{40}|From:|Author:|Date:|Merge:).*\n`)
)

// Read reads a request's attachments.
func Read(files []record.File) (change Change) {
	all, _ := sections(files) // a post with too many was refused
	var message string
	for _, section := range all {
		file, text := File{Path: section.Name, attachment: section.File, whole: section.Spans == nil}, files[section.File].Text
		switch {
		case files[section.File].IsImage():
			file.PassedOver = "binary"
		case file.whole:
			file.readWhole(text)
		default:
			from, to := section.Spans[0][0], section.Spans[0][1]
			before, after := file.readDiff(text[from:to], from)
			if from == 0 {
				message = before
			}
			file.message, message = message, cmp.Or(after, message)
		}
		file.PassedOver = cmp.Or(file.reasonToPass(), file.PassedOver)
		change = append(change, file)
	}
	return change
}

func (f *File) readWhole(text string) {
	n, at := 1, 0
	for row := range strings.Lines(text) {
		f.add(Line{N: n, Text: strings.TrimRight(row, "\r\n"), at: at})
		n, at = n+1, at+len(row)
	}
	if f.Lines == nil {
		f.PassedOver = "empty"
	}
}

// readDiff reads one path's section, and gives the commits' messages that stand before and after it. It
// trusts a hunk's counts only to tell its end from a message, since a diff that was edited has wrong ones.
func (f *File) readDiff(text string, at int) (before, after string) {
	var prose [2]strings.Builder
	var started, ended bool
	var marks, n, oldLeft, newLeft int
	var under string
	for raw := range strings.Lines(text) {
		row, from := strings.TrimRight(raw, "\r\n"), at
		if at += len(raw); strings.Contains(row, "\x1b") {
			row = colours.ReplaceAllString(row, "")
		}
		inHunk := oldLeft > 0 || newLeft > 0
		switch m := hunkHeader.FindStringSubmatch(row); {
		case !started && !strings.HasPrefix(row, "diff -") && !strings.HasPrefix(row, "--- ") && !strings.HasPrefix(row, "Index: "):
			prose[0].WriteString(row + "\n")
		case m != nil:
			marks, n, oldLeft, newLeft, ended, under = len(m[1]), number(m[3]), number(m[2]), number(m[4]), false, m[5]
		case ended || !inHunk && (row == "-- " || commitsHeaders.MatchString(row+"\n")):
			ended = true
			prose[1].WriteString(row + "\n")
		case marks == 0:
			started = true
			f.readHeader(row)
		case strings.HasPrefix(row, `\`), row == "" && !inHunk:
		default:
			sign := row[:min(marks, len(row))]
			if strings.Trim(sign, "+- ") != "" { // its space was lost, or it is prose
				sign = ""
			}
			line := Line{N: max(n, 1), Mark: strings.TrimSpace(sign), Text: row[len(sign):], at: from, under: words.Clip(under, longestLine/10)}
			under = ""
			if line.Mark = line.Mark[:min(len(line.Mark), 1)]; line.Mark != "+" {
				oldLeft--
			}
			if line.Mark != "-" {
				n, newLeft = n+1, newLeft-1
			}
			f.add(line)
		}
	}
	if f.Lines == nil {
		f.PassedOver = cmp.Or(f.PassedOver, "no line changed")
	}
	return messageOf(prose[0].String()), messageOf(prose[1].String())
}

func (f *File) readHeader(row string) {
	switch {
	case strings.HasPrefix(row, "Binary files "), row == "GIT binary patch":
		f.PassedOver = "binary"
	case strings.HasPrefix(row, "--- /dev/null"):
		f.fate = "new"
	case strings.HasPrefix(row, "+++ /dev/null"):
		f.fate = "deleted"
	case strings.HasPrefix(row, "rename from "):
		f.fate = "renamed" + strings.TrimPrefix(row, "rename")
	}
}

// number reads a hunk's count, which is 1 where it is left out.
func number(digits string) int {
	n, _ := strconv.Atoi(cmp.Or(digits, "1"))
	return n
}

// messageOf gives a commit's words without its hash, its author and its date, which would only sway a crow.
func messageOf(prose string) string {
	if first := commitsHeaders.FindStringIndex(prose); first != nil {
		prose = prose[first[0]:]
	}
	return strings.TrimSpace(strings.ReplaceAll(commitsHeaders.ReplaceAllString(prose, ""), "\n    ", "\n"))
}

func (f *File) add(line Line) {
	for len(line.Text) > longestLine {
		cut, start := longestLine, line
		for cut > longestLine-utf8.UTFMax && !utf8.RuneStart(line.Text[cut]) {
			cut--
		}
		start.Text, line.Text, line.at = line.Text[:cut], line.Text[cut:], line.at+cut
		f.Lines = append(f.Lines, start)
	}
	f.Lines = append(f.Lines, line)
}

func (f *File) reasonToPass() string {
	const headLines = 10
	name := strings.ToLower(path.Base(f.Path))
	ends := func(end string) bool { return strings.HasSuffix(name, end) }
	saysSo := func(otherSide string) bool {
		return slices.ContainsFunc(f.Lines[:min(len(f.Lines), 2*headLines)], func(line Line) bool {
			return line.N <= headLines && line.Mark != otherSide && generated.MatchString(line.Text)
		})
	}
	// Both sides must say so, or adding the words to a file would hide its change.
	isGenerated := (f.fate == "new" || saysSo("+")) && (f.fate == "deleted" || saysSo("-"))
	switch {
	case slices.Contains(lockFiles, name), slices.ContainsFunc(lockEnds, ends):
		return "a lock file"
	case slices.ContainsFunc(generatedEnds, ends), isGenerated:
		return "generated"
	default:
		return ""
	}
}
