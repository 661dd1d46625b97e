package cite

import (
	"fmt"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Place says where a passage is, for a person.
func Place(path, at string) string {
	if at == "" {
		return path
	}
	return path + ", " + at
}

// Line says what a citation stands for, and warns of a missing or abridged quotation.
func Line(c record.Citation) string {
	line := fmt.Sprintf("[%d] %s", c.N, Place(c.Path, c.At))
	if c.Query != "" {
		line += ": " + words.OneLine(c.Query)
	}
	switch c.Quote {
	case record.QuoteMissing:
		return line + " (warning: the quotation is missing from this passage)"
	case record.QuoteAbridged:
		return line + " (the quotation leaves words out)"
	default:
		return line
	}
}

// Lines gives a line for each citation.
func Lines(citations []record.Citation) string {
	return strings.Join(words.Each(citations, Line), "\n")
}
