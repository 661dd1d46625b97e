package write

import (
	"fmt"
	"html"
	"strings"

	"crows.example/crows/internal/rules/cite"
	syntax "crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

// Preview shows, as inert HTML, the file that File makes, or the start of a long table or text. A picture has its name as
// data-file, and no source.
func Preview(name string, c Content) (string, error) {
	const mostRows, mostColumns, longest = 200, 50, 200_000
	text := ""
	switch kind := words.Ending(name); kind {
	case "docx", "html", "htm", "md", "markdown":
		text = c.markdown()
	case "xlsx", "csv", "tsv":
		sheets := c.sheets()
		for i, sheetName := range sheetNames(sheets[:min(len(sheets), maxSheets)]) {
			rows := sheets[i].rows
			if len(sheets) > 1 {
				text += "## " + literal(sheetName) + "\n\n"
			}
			for n, row := range rows[:min(len(rows), mostRows+1)] {
				rows[n] = row[:min(len(row), mostColumns)]
			}
			text += syntax.Table(rows[:min(len(rows), mostRows+1)], func(cell string) string {
				return inCell.Replace(literal(cite.InCell(cell, c.Citations)))
			}) + "\n"
			if len(rows) > mostRows+1 {
				text += fmt.Sprintf("These are the first %d of %d rows.\n\n", mostRows, len(rows)-1)
			}
			if len(text) > longest {
				break
			}
		}
		c = Content{}
	default:
		if kind == "txt" {
			c.Text = c.plain()
		}
		return `<div class="code"><pre><code>` + html.EscapeString(strings.TrimRight(words.Clip(c.Text, longest), "\n")) + "</code></pre></div>", nil
	}
	return c.document(name, text).body("<sup>[%d]</sup>", func(p picture) string { return `data-file="` + html.EscapeString(p.name) + `"` })
}
