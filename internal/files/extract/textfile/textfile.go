// Package textfile turns the bytes of a file that a person saved into text.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBinary is the error for a file that is no text in any encoding that Decode knows.
var ErrBinary = errors.New("it is not text; if it should be, save it as UTF-8")

// Decode reads UTF-8, or UTF-16 that starts with a byte order mark, and ends every line with \n.
// It copies UTF-8 once, as a file may be large.
func Decode(data []byte) (string, error) {
	var decoded strings.Builder
	decoded.Grow(len(data))
	in := transform.NewReader(bytes.NewReader(data), transform.Chain(unicode.BOMOverride(transform.Nop), &lineEnds{}))
	if _, err := io.CopyBuffer(&decoded, in, make([]byte, min(len(data)+1, 32<<10))); err != nil || strings.Contains(decoded.String(), "\x00") {
		return "", ErrBinary
	}
	n := 0
	for line := range strings.Lines(decoded.String()) {
		if n++; !utf8.ValidString(line) {
			return "", fmt.Errorf(`line %d is not UTF-8 text; save the file as UTF-8 ("CSV UTF-8" in a spreadsheet)`, n)
		}
	}
	return decoded.String(), nil
}

// lineEnds turns \r\n and \r into \n.
type lineEnds struct {
	transform.NopResetter

	afterReturn bool
}

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for read, b := range src {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		if b == '\r' {
			dst[written], written = '\n', written+1
		} else if b != '\n' || !l.afterReturn {
			dst[written], written = b, written+1
		}
		l.afterReturn = b == '\r'
	}
	return written, len(src), nil
}

// ToUTF8 converts a web page or a mail as a browser does: by its byte order mark, the charset that
// came with it, or its meta tag. What is UTF-8 already stays, since such labels are often wrong.
func ToUTF8(data []byte, label string) []byte {
	encoding, name, _ := charset.DetermineEncoding(data, "text/html; charset="+strconv.Quote(label))
	if utf8.Valid(data) && name != "iso-2022-jp" { // which looks like ASCII
		return data
	}
	converted, _ := encoding.NewDecoder().Bytes(data) // it replaces what it cannot read
	return converted
}
