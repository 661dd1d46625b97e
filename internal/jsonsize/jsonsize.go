// Package jsonsize bounds JSON by its number of values, before it is decoded. A limit in bytes is
// not enough: the three bytes of "{}," take hundreds in memory.
package jsonsize

import (
	"errors"
	"io"
)

// ErrTooMany is a Reader's error once a document is past its limit.
var ErrTooMany = errors.New("the JSON has too many values")

// Reader reads one JSON document, or several in a row, and fails once any has more than most items
// and fields in all. Whether they are well formed is left to the decoder.
func Reader(r io.Reader, most int) io.Reader { return &reader{source: r, most: most} }

// Fits reports whether Reader would pass all of data.
func Fits(data []byte, most int) bool { return (&reader{most: most}).scan(data) == len(data) }

type reader struct {
	source io.Reader
	most   int

	values, depth     int
	inString, escaped bool
}

func (r *reader) Read(p []byte) (int, error) {
	if r.values > r.most {
		return 0, ErrTooMany
	}
	n, err := r.source.Read(p)
	if passed := r.scan(p[:n]); passed < n {
		return passed, ErrTooMany
	}
	return n, err
}

// scan gives how much of data is within the limit.
func (r *reader) scan(data []byte) int {
	for i, c := range data {
		switch {
		case c == '\n': // no string holds one, so a stray quote between documents hides nothing
			r.inString, r.escaped = false, false
		case r.escaped:
			r.escaped = false
		case r.inString:
			r.inString, r.escaped = c != '"', c == '\\'
		case c == '"':
			r.inString = true
		case c == '{', c == '[':
			r.depth++
			r.values++
		case c == ',':
			r.values++
		case c == '}', c == ']':
			r.depth = max(r.depth-1, 0)
			if r.depth == 0 {
				r.values = 0
			}
		}
		if r.values > r.most {
			return i
		}
	}
	return len(data)
}
