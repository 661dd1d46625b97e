package jsonsize

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestValuesAreCountedAndTextIsNot(t *testing.T) {
	for text, fits := range map[string]bool{
		`[1,2,3]`:                       true,
		`[1,2,3,4]`:                     false,
		`{"a":1,"b":2,"c":3,"d":4}`:     false,
		`[[[[]]]]`:                      false,
		"[\n1,\n2,\n3,\n4]":             false,
		`["a,b,c,d {[[[", "\",,,,"]`:    true,
		`["\\",1,2,3]`:                  false,
		`["]",1,"}",2]`:                 false,
		"[1,2,3]\n[1,2,3]":              true,
		": a \"ping\ndata: [1,2,3,4]\n": false,
	} {
		got, err := io.ReadAll(Reader(iotest.OneByteReader(strings.NewReader(text)), 3))
		if Fits([]byte(text), 3) != fits || errors.Is(err, ErrTooMany) == fits || (string(got) == text) != fits {
			t.Errorf("%s: read %q, %v; want it to fit: %t", text, got, err, fits)
		}
	}
}
