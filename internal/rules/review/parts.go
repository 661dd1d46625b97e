package review

import (
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const (
	// What each part repeats is cut to so many characters, to leave room for the code.
	longestMessage, longestNames = 2000, 5000

	diffLegend = "Each line starts with its number in the new file. Then + marks an added line, and - a removed one."
	gap        = "…"
)

// Cut packs the change into parts of about room tokens. A file is split only if it fills more than a part.
func (c Change) Cut(room int, tokens func(string) int) (parts []record.Part) {
	var packed [][]string // the paths of each part
	used, names := 0, tokens(c.names())
	for _, file := range c {
		if file.PassedOver != "" {
			continue
		}
		head, weights, total := tokens(file.heading()+words.Clip(file.message, longestMessage)), make([]int, len(file.Lines)), 0
		for i, line := range file.Lines {
			weights[i] = tokens(line.under+line.String()) + 1
			total += weights[i]
		}
		free := max(room-names-head, room/3)
		for i, line := range file.Lines {
			need := weights[i]
			if i == 0 {
				need, weights[0] = total+tokens(file.heading()), weights[0]+tokens(file.heading())
			}
			if last := len(parts) - 1; last < 0 || parts[last].File != file.attachment || used+need > free {
				parts, packed, used = append(parts, record.Part{File: file.attachment, Spans: [][2]int{{line.at, 0}}}), append(packed, nil), 0
			}
			last := len(parts) - 1
			if parts[last].Spans[0][1], used = line.at+1, used+weights[i]; i == 0 || packed[last] == nil {
				packed[last] = words.AppendNew(packed[last], file.Path)
			}
		}
	}
	for i, paths := range packed {
		parts[i].Name, parts[i].Tokens = words.Some(paths, 1), tokens(c.Show(parts[i]))
	}
	return parts
}

// In gives what a part has of the change.
func (c Change) In(part record.Part) (in Change) {
	for _, file := range c {
		if file.attachment != part.File || file.PassedOver != "" {
			continue
		}
		from := func(at int) int {
			i, _ := slices.BinarySearchFunc(file.Lines, at, func(line Line, at int) int { return line.at - at })
			return i
		}
		if part.Spans == nil {
			in = append(in, file)
		}
		for _, span := range part.Spans {
			if piece := file; from(span[0]) < from(span[1]) {
				piece.Lines = file.Lines[from(span[0]):from(span[1])]
				in = append(in, piece)
			}
		}
	}
	return in
}

// Show writes a part for a crow.
func (c Change) Show(part record.Part) string {
	in := c.In(part)
	var texts []string
	if len(in) < len(c) {
		texts = append(texts, c.names())
	}
	if len(in) > 0 && !in[0].whole {
		texts = append(texts, diffLegend)
	}
	for i, file := range in {
		if file.message != "" && (i == 0 || file.message != in[i-1].message) {
			texts = append(texts, "The commit's message:\n> "+strings.ReplaceAll(words.Clip(file.message, longestMessage), "\n", "\n> "))
		}
		texts = append(texts, file.heading()+"\n"+numbered(file.Lines))
	}
	return words.Paragraphs(texts...)
}

func (c Change) names() string {
	var paths []string
	for _, file := range c {
		paths = words.AppendNew(paths, file.Path)
	}
	return fmt.Sprintf("You see a part of the change. All of its files (%d): %s", len(paths), words.Clip(strings.Join(paths, ", "), longestNames))
}

func (f File) heading() string {
	if f.fate == "" {
		return "File: " + f.Path
	}
	return "File: " + f.Path + " (" + f.fate + ")"
}

// String gives the line with its number and its mark.
func (l Line) String() string { return fmt.Sprintf("%d %1s %s", l.N, l.Mark, l.Text) }

// numbered writes lines, and marks where some are left out between them.
func numbered(lines []Line) string {
	var rows []string
	for i, line := range lines {
		if line.under != "" {
			rows = append(rows, gap+" (after "+line.under+")")
		} else if i > 0 && line.N > lines[i-1].N+1 {
			rows = append(rows, gap)
		}
		rows = append(rows, line.String())
	}
	return strings.Join(rows, "\n")
}
