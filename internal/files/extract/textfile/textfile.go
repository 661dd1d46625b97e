// Package textfile turns the bytes of a file that a person saved into text.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary is the error for a file that is no text in any encoding that Decode knows.
var ErrBinary = errors.New("it is not text; if it should be, save it as UTF-8")

// Decode reads UTF-8, or UTF-16 that starts with a byte order mark, and ends every line with \n.
// It copies UTF-8 once, as a file may be large.
func Decode(data []byte) (string, error) {
	var err error
	if bytes.HasPrefix(data, []byte("\xFF\xFE")) || bytes.HasPrefix(data, []byte("\xFE\xFF")) {
		data, err = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	}
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", ErrBinary
	}
	var decoded strings.Builder
	decoded.Grow(len(data))
	for rest := bytes.TrimPrefix(data, []byte("\uFEFF")); len(rest) > 0; {
		line, after, found := bytes.Cut(rest, []byte("\r"))
		decoded.Write(line)
		if found {
			decoded.WriteByte('\n')
		}
		rest = bytes.TrimPrefix(after, []byte("\n"))
	}
	n := 0
	for line := range strings.Lines(decoded.String()) {
		if n++; !utf8.ValidString(line) {
			return "", fmt.Errorf(`line %d is not UTF-8 text; save the file as UTF-8 ("CSV UTF-8" in a spreadsheet)`, n)
		}
	}
	return decoded.String(), nil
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
