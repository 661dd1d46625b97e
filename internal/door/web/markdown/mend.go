package markdown

import (
	"regexp"
	"slices"
	"strings"
)

var (
	fenceLine   = regexp.MustCompile("^([ \t]*)(```+|~~~+)([^`]*)$")
	formulaOpen = regexp.MustCompile(`^[ \t]*(\$\$|\\\[)`)
	ruleRow     = regexp.MustCompile(`^[ \t]*\|?[ \t:]*-[- \t:]*\|[- \t:|]*$`)
	// A span of code or a formula, in which a pipe ends no cell.
	cellSpan = regexp.MustCompile("`[^`]+`|\\$[^\\s$\\d][^$]*[^\\s$]\\$")
)

// mend rewrites the blocks that are commonly written in a way that CommonMark would cut apart.
func mend(source string) string {
	lines := strings.Split(strings.ReplaceAll(source, "\r\n", "\n"), "\n")
	mended := make([]string, 0, len(lines))
	for len(lines) > 0 {
		block, n := lines[:1], 1
		switch {
		case fenceLine.MatchString(lines[0]):
			block = nestFences(lines)
			n = len(block)
		case formulaOpen.MatchString(lines[0]):
			block, n = joinFormula(lines)
		case len(lines) > 1 && strings.Contains(lines[0], "|") && ruleRow.MatchString(lines[1]):
			block = squareTable(lines)
			n = len(block)
		}
		mended, lines = append(mended, block...), lines[n:]
	}
	return strings.Join(mended, "\n")
}

// nestFences gives the block of code that lines start with. A block of Markdown may hold blocks
// with fences as long as its own, so its own are made longer.
func nestFences(lines []string) []string {
	first := fenceLine.FindStringSubmatch(lines[0])
	nests := slices.Contains([]string{"md", "markdown"}, strings.ToLower(strings.TrimSpace(first[3])))
	longer := func(line string) string { return strings.Replace(line, first[2], first[2]+first[2], 1) }
	depth, nested := 1, false
	for i := 1; i < len(lines); i++ {
		switch fence := fenceLine.FindStringSubmatch(lines[i]); {
		case fence == nil || !strings.HasPrefix(fence[2], first[2]):
		case strings.TrimSpace(fence[3]) == "":
			depth--
		case nests:
			depth, nested = depth+1, true
		}
		if depth == 0 {
			if nested {
				lines[0], lines[i] = longer(lines[0]), longer(lines[i])
			}
			return lines[:i+1]
		}
	}
	return lines
}

// joinFormula puts a displayed formula on one line, since its own may look like lists or headings.
// It also gives how many lines that took.
func joinFormula(lines []string) ([]string, int) {
	opening := formulaOpen.FindStringSubmatch(lines[0])
	closing := strings.Replace(opening[1], "[", "]", 1)
	const mostLines = 60
	for i, line := range lines[:min(len(lines), mostLines)] {
		if i == 0 {
			line = line[len(opening[0]):]
		} else if strings.TrimSpace(line) == "" {
			break
		}
		if strings.Contains(line, closing) {
			return []string{strings.Join(lines[:i+1], " ")}, i + 1
		}
	}
	return lines[:1], 1
}

// squareTable gives the table that lines start with, with a heading as wide as its widest row:
// cells beyond the heading would be dropped.
func squareTable(lines []string) []string {
	n := 2
	for n < len(lines) && strings.Contains(lines[n], "|") {
		n++
	}
	rows, widest := lines[:n], 0
	for i := range rows {
		rows[i] = cellSpan.ReplaceAllStringFunc(rows[i], hidePipes)
		widest = max(widest, cells(rows[i]))
	}
	for i, filler := range []string{" |", "-|"} {
		if missing := widest - cells(rows[i]); missing > 0 {
			rows[i] = strings.TrimSuffix(strings.TrimRight(rows[i], " \t"), "|") + "|" + strings.Repeat(filler, missing)
		}
	}
	return rows
}

func hidePipes(span string) string {
	if span[0] == '`' {
		return strings.NewReplacer(`\|`, `\|`, "|", `\|`).Replace(span)
	}
	return strings.NewReplacer(`\|`, `\Vert `, "|", `\vert{}`).Replace(span)
}

func cells(row string) int {
	row = strings.TrimSpace(strings.ReplaceAll(row, `\|`, "x"))
	return strings.Count(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|") + 1
}
