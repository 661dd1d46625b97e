package markdown

import (
	"regexp"
	"strings"
)

// Some input takes the parser quadratic time or memory, and every reader of its nest would pay for
// that on every visit. BenchmarkWorstInput measures what these limits let through.
const (
	maxEffort  = 50_000_000 // in bytes scanned
	cellEffort = 1000       // what a table's cell costs; short rows are filled up with cells
	// formulaEffort is what a byte costs in which a formula's end is looked for.
	formulaEffort = 20
	// maxHighlighted is the longest message whose code is coloured.
	maxHighlighted = 32 << 10
)

var nestedTooDeep = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){33}`)

// affordable reports whether a text can be parsed quickly. It supposes the worst: that each mark
// has the parser look through the rest of its paragraph.
func affordable(source string) bool {
	var effort, bytes, marks, rows, columns int64
	for line := range strings.Lines(source + "\n\n") {
		if strings.Trim(line, " \t\r\n") == "" {
			effort += marks*bytes + rows*columns*cellEffort
			bytes, marks, rows, columns = 0, 0, 0, 0
			continue
		}
		for _, mark := range []string{"[", "*", "_", "~", "`", "<", "@"} {
			marks += int64(strings.Count(line, mark))
		}
		for _, opening := range []string{"$", `\(`, `\[`} {
			effort += int64(strings.Count(line, opening) * min(len(line), longestFormula) * formulaEffort)
		}
		bytes, rows, columns = bytes+int64(len(line)), rows+1, max(columns, int64(strings.Count(line, "|")))
	}
	return effort <= maxEffort && !nestedTooDeep.MatchString(source)
}
