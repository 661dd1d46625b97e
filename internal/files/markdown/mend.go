package markdown

import (
	"regexp"
	"strings"

	"crows.example/crows/internal/rules/markdown"
)

var (
	formulaOpen = regexp.MustCompile(`^[ \t]*(\$\$|\\\[)`)
	ruleRow     = regexp.MustCompile(`^[ \t]*\|?[ \t:]*-[- \t:]*\|[- \t:|]*$`)
	// A span of code or a formula, in which a pipe ends no cell.
	cellSpan = regexp.MustCompile("`[^`]+`|\\$[^\\s$\\d][^$]*[^\\s$]\\$")
)

// mend rewrites the blocks that are commonly written in a way that CommonMark would cut apart.
func mend(source string) string {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	var mended strings.Builder
	end := 0
	for f := range markdown.Fences(source) {
		block := source[f.Start:f.End]
		if opening, _, _ := strings.Cut(block, "\n"); f.Closed && strings.Contains(f.Code, f.Mark) { // its fences must be longer than those inside it
			longer := strings.NewReplacer(f.Mark, f.Mark+f.Mark)
			block = longer.Replace(opening) + "\n" + f.Code + longer.Replace(block[len(opening)+1+len(f.Code):])
		}
		mended.WriteString(mendProse(source[end:f.Start]) + block)
		end = f.End
	}
	return mended.String() + mendProse(source[end:])
}

func mendProse(prose string) string {
	lines := strings.Split(prose, "\n")
	mended := make([]string, 0, len(lines))
	for len(lines) > 0 {
		block, n := lines[:1], 1
		switch {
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
