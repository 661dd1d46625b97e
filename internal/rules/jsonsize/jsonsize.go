// Package jsonsize bounds JSON by its number of values, before it is decoded. A limit in bytes is
// not enough: the three bytes of "{}," take hundreds in memory.
package jsonsize

import (
	"errors"
	"io"
)

// ErrTooMany is a Reader's error once a document is past its limit.
var ErrTooMany = errors.New("the JSON has too many values")

// limit follows one JSON document, or several in a row, and is passed once any has more than most
// items and fields in all. Whether they are well formed is left to the decoder.
type limit struct {
	most int

	values, depth     int
	inString, escaped bool
}

// Fits reports whether a whole text is within a limit.
func Fits(data []byte, most int) bool { return (&limit{most: most}).scan(data) == len(data) }

// Reader reads until a limit is passed, and then fails.
func Reader(r io.Reader, most int) io.Reader { return &reader{r, limit{most: most}} }

type reader struct {
	source io.Reader
	limit  limit
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if within := r.limit.scan(p[:n]); within < n {
		return within, ErrTooMany
	}
	return n, err
}

// scan gives how much of data is within the limit.
func (l *limit) scan(data []byte) int {
	if l.values > l.most {
		return 0
	}
	for i, c := range data {
		switch {
		case c == '\n': // no string holds one, so a stray quote between documents hides nothing
			l.inString, l.escaped = false, false
		case l.escaped:
			l.escaped = false
		case l.inString:
			l.inString, l.escaped = c != '"', c == '\\'
		case c == '"':
			l.inString = true
		case c == '{', c == '[':
			l.depth++
			l.values++
		case c == ',':
			l.values++
		case c == '}', c == ']':
			l.depth = max(l.depth-1, 0)
			if l.depth == 0 {
				l.values = 0
			}
		}
		if l.values > l.most {
			return i
		}
	}
	return len(data)
}
