package crows

import (
	"strings"
	"unicode/utf8"
)

// storable gives text that every store and every JSON reader takes as it is.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func blank(text string) bool { return strings.TrimFunc(text, invisible) == "" }

// clip cuts text to at most n characters, and marks the cut.
func clip(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return strings.TrimSpace(text[:i]) + "…"
		}
	}
	return text
}

// What a prompt's parts weigh besides their text, in tokens.
const (
	labelTokens = 14
	imageTokens = 1600
)

// tokens estimates a text's size for any model's tokenizer. It errs on the high side for prose, so
// that code, numbers and other scripts fit too.
func tokens(text string) int {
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

// firstTokens gives the start of a text, of at most n tokens.
func firstTokens(text string, n int) string {
	quarters := 0
	for i, r := range text {
		if quarters += quarterTokens(r); quarters > 4*n {
			return text[:i]
		}
	}
	return text
}

// callTokens estimates all that a call sends.
func callTokens(call Call) int {
	n := tokens(call.System)
	for _, tool := range call.Tools {
		n += labelTokens + tokens(tool.Name) + tokens(tool.Description) + tokens(string(tool.Schema))
	}
	for _, turn := range call.Chat {
		n += 4
		for _, part := range turn.Parts {
			if n += tokens(part.Text); part.Image != nil {
				n += imageTokens
			}
		}
		for _, use := range turn.ToolCalls {
			n += labelTokens + tokens(use.Name) + tokens(use.Arguments)
		}
		for _, result := range turn.ToolResults {
			n += labelTokens + tokens(result.Text)
		}
	}
	return n
}
