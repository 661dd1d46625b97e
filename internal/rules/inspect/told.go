package inspect

import (
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Told gives an answer as one text, for a door that has no other place for its sources and its flaws.
// One that has data is told as that alone, without the words around it.
func Told(m record.Message) string {
	if m.Data != nil && m.Outcome == nil {
		m.Body = string(m.Data)
	}
	return words.Paragraphs(m.Body, cite.Lines(m.Citations), m.FlawsNote())
}
