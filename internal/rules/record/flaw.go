package record

import (
	"strings"

	"crows.example/crows/internal/rules/words"
)

// Flaw is one thing that code has found wrong with an answer.
type Flaw struct {
	Kind   string `json:"kind"`   // source, quote, figure, fields or file
	Detail string `json:"detail"` // the words at fault and the fix, for a model and a person alike
}

// The kinds of flaw.
const (
	FlawSource = "source" // a mark names a source that was not given
	FlawQuote  = "quote"  // a quotation is in none of its sentence's sources
	FlawFigure = "figure" // a figure is in none of its sentence's results
	FlawFields = "fields" // the answer lacks what its fields ask for
	FlawFile   = "file"   // its file is not sound for its kind
)

// FlawsText joins the details of some flaws.
func FlawsText(flaws []Flaw, between string) string {
	return strings.Join(words.Each(flaws, func(flaw Flaw) string { return flaw.Detail }), between)
}

// FlawsNote tells a message's reader its flaws, in Markdown. It is "" if there are none.
func (m *Message) FlawsNote() string {
	if len(m.Flaws) == 0 {
		return ""
	}
	return "Crows found flaws in this answer:\n- " + FlawsText(m.Flaws, "\n- ")
}
