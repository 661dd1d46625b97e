// Package stall is the error that ends a turn without an answer.
package stall

import (
	"cmp"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Error is an error that ends a turn: the crow says why it has no answer, and what to do.
type Error struct {
	Code record.Stall
	Text string
}

// New gives a stall.
func New(code record.Stall, text string) *Error { return &Error{code, text} }

func (s *Error) Error() string { return s.Text }

// Entry gives the message that the turn ends in.
func (s *Error) Entry() record.Entry {
	return record.Entry{Message: record.Message{Kind: record.Say, Stall: s.Code, Body: s.Text}}
}

// CrowGone is the stall of a crow that was deleted.
func CrowGone(crow string) *Error {
	return New(record.StallUnknownCrow, crow+" was deleted before it could answer. Ask another crow, or create it again and retry.")
}

// Offer starts the end of a stall over large files, which names the workflows that can take them.
const Offer = "\n\nA workflow can go through all of the request's files, part by part: "

// Offers reports whether a message is such a stall, so that a door can say how it starts one.
func Offers(m record.Message) bool {
	return m.Stall == record.StallTooLong && strings.Contains(m.Body, Offer)
}

// MaxReason is how many characters of a failure's own words are kept.
const MaxReason = 600

// Sentence makes one short sentence of a provider's or a program's words.
func Sentence(text string) string {
	text = words.Clip(words.OneLine(cmp.Or(text, "no reason was given")), MaxReason)
	if strings.TrimRight(text, ".!?…") == text {
		text += "."
	}
	return text
}
