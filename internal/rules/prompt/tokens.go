package prompt

import (
	"unicode/utf8"

	"crows.example/crows/internal/rules/record"
)

// What a prompt's parts weigh besides their text, in tokens.
const (
	roleTokens  = 4
	LabelTokens = 14
	ImageTokens = 1600
)

// Tokens estimates a text's size for any model's tokenizer. It errs on the high side for prose, so
// that code, numbers and other scripts fit too.
func Tokens(text string) int {
	quarters := 0
	for _, r := range text {
		quarters += quarterTokens(r)
	}
	return (quarters + 3) / 4
}

func quarterTokens(r rune) int {
	switch {
	case r == ' ' || 'a' <= r|0x20 && r|0x20 <= 'z':
		return 1
	case r < utf8.RuneSelf: // digits and punctuation rarely join their neighbours
		return 3
	case r < 0x800: // Latin with accents, Greek, Cyrillic, Hebrew, Arabic
		return 2
	default:
		return 5
	}
}

// FirstTokens gives the start of a text, of at most n tokens.
func FirstTokens(text string, n int) string {
	quarters := 0
	for i, r := range text {
		quarters += quarterTokens(r)
		if quarters > 4*n {
			return text[:i]
		}
	}
	return text
}

// FileTokens gives what an attachment weighs in a prompt.
func FileTokens(file record.File) int {
	if file.IsImage() {
		return 2*LabelTokens + ImageTokens
	}
	if file.Text == "" || file.Origin == record.Drafted {
		return 0
	}
	return LabelTokens + Tokens(file.Name) + Tokens(file.Text)
}

// stubTokens is what it takes to say that something is left out.
const stubTokens = 2 * LabelTokens

// bodyTokens gives what a message weighs on the sheet, without its files.
func (s *Sheet) bodyTokens(entry *record.Entry) int {
	n := LabelTokens + Tokens(entry.Author) + Tokens(documentsAttribute(entry)+s.stepAttributes(entry)) + Tokens(entry.Body)
	if s.own(entry) && entry.ToolResults != "" {
		n += stubTokens + Tokens(entry.ToolResults)
	}
	return n
}

func (p Preface) tokens() int {
	n := Tokens(p.System)
	for _, ex := range p.Examples {
		n += 2*roleTokens + LabelTokens + Tokens(ex.Says) + Tokens(ex.Reply)
	}
	return n
}
