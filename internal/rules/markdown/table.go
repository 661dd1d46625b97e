package markdown

import "strings"

// Table writes rows under their header. written gives a cell as it can stand between bars.
func Table(rows [][]string, written func(cell string) string) string {
	var out strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			out.WriteString("| " + written(cell) + " ")
		}
		if out.WriteString("|\n"); i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return out.String()
}
