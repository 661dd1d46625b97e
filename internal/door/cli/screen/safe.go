package screen

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"crows.example/crows/internal/rules/words"
)

// Safe makes a text harmless to a terminal. Line feeds and tabs stay; any other control character
// becomes its picture, such as ␛, so that nothing is hidden.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r), r == '\u202d', r == '\u202e': // the overrides show text backwards
			return unicode.ReplacementChar
		default:
			return r
		}
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Line is Safe for a text that must stay on one line.
func Line(text string) string { return Safe(words.OneLine(text)) }

// JSON encodes a value, escaping also the control characters that JSON would let stand.
func JSON(value any, indent string) (string, error) {
	var raw bytes.Buffer
	encoder := words.JSONEncoder(&raw)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	var text strings.Builder
	for _, r := range strings.TrimSuffix(raw.String(), "\n") {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String(), nil
}
