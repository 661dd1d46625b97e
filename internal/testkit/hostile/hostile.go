// Package hostile makes the texts that cost a reader of Markdown the most.
package hostile

import "strings"

// Markdown gives a text of each costly shape, by name. Each has about size bytes.
func Markdown(size int) map[string]string {
	fill := func(unit string, share int) string { return strings.Repeat(unit, size/share/len(unit)) }
	var stairs, ticks strings.Builder
	for row := range 30 {
		stairs.WriteString(strings.Repeat("\t", 8*row) + strings.Repeat("+ ", 16) + "a\n")
	}
	for n := 1; ticks.Len() < size/2; n++ {
		ticks.WriteString("a" + strings.Repeat("`", n))
	}
	texts := map[string]string{
		"deep list, blank lines":  stairs.String() + fill("\n", 1),
		"deep list, tabs":         strings.Repeat("- ", 16) + "a\n" + fill("\t\t\t\t\t\t\t\ta\n", 1),
		"quoted list, blanks":     "> " + strings.Repeat("- ", 15) + "a\n" + fill(">\n", 1),
		"code in a list, blanks":  strings.Repeat("- ", 16) + "```\n" + fill("\n", 1),
		"unpaired ticks":          ticks.String() + fill("\na", 2),
		"wide table":              fill("|a", 3) + "\n" + fill("|-", 3) + fill("\na", 3),
		"long table":              "a|b\n-|-\n" + fill("a|b\n", 1),
		"escaped bars":            "a|b\n-|-\n" + fill("`\\|`\n", 1),
		"nested emphasis":         fill("*", 2) + "a" + fill("*", 2),
		"nested words":            fill("*a ", 2) + fill("a* ", 2),
		"nested images":           fill("![", 3) + fill("](a)", 2),
		"links after a mark":      fill("a\n", 2) + "*a " + fill("[a](b)", 2),
		"a long address, reused":  "[a]: " + fill("b", 2) + "\n\n" + fill("[a] ", 2),
		"brackets closing an URL": "http://a.bc/" + fill(")", 1),
	}
	for _, unit := range []string{
		">", "- ", "- - - - - - - - a\n", ">>>>>>>>a\n\n", "-\n", "a\n", "a\n\n", "#\n", "a\n=\n", "```\n", "```a\n", "[", "]", "[]\n", "[a](", "[a](<",
		"[a](b (\n", "[a]: b\n", "*a_ ", "*a", "a**b*", "~~a ", "`a` ", "\\``", "<", "<a@", "<a:", "a_", "(www.", "a@b_", `\(`, "$a$\n", "$$\n", "$a", `\.`, "&a",
	} {
		texts[unit] = fill(unit, 1)
	}
	return texts
}
