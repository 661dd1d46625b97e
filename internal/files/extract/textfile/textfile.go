// Package textfile turns the bytes of a file that a person saved into text.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBinary is the error for a file that is no text in any encoding that Decode knows.
var ErrBinary = errors.New("it is not text; if it should be, save it as UTF-8")

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode reads UTF-8, or UTF-16 that starts with a byte order mark, and ends every line with \n.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return "", ErrBinary
	}
	text, n := lineEnds.Replace(string(decoded)), 0
	for line := range strings.Lines(text) {
		if n++; !utf8.ValidString(line) {
			return "", fmt.Errorf(`line %d is not UTF-8 text; save the file as UTF-8 ("CSV UTF-8" in a spreadsheet)`, n)
		}
	}
	return text, nil
}
