package model

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
)

// maxBodyBytes is far more than any model's longest reply, sent a token an event.
const maxBodyBytes = 128 << 20

var errEndless = errors.New("the response has no end")

// body is a response's body with a limit on its size.
type body struct {
	io.Closer
	source *bufio.Reader
	total  int
	err    error // what ended it
}

func newBody(raw io.ReadCloser) *body {
	// Without a final blank line, a decoder drops the last event.
	ended := io.MultiReader(raw, strings.NewReader("\n\n"))
	// The small buffer is for peeking: larger reads go past it.
	return &body{Closer: raw, source: bufio.NewReaderSize(ended, 16)}
}

// isDocument skips the blank lines that keep a connection alive, and reports whether JSON or HTML
// follows. Content types do not tell: servers send errors as streams, and streams as plain text.
func (b *body) isDocument() bool {
	for {
		r, _, err := b.source.ReadRune()
		if err != nil {
			b.err = err
			return false
		}
		if !strings.ContainsRune(" \t\r\n\ufeff", r) {
			_ = b.source.UnreadRune()
			return strings.ContainsRune("{[<", r)
		}
	}
}

func (b *body) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	n, b.err = b.source.Read(p)
	if b.total += n; b.total > maxBodyBytes {
		b.err = errEndless
	}
	return n, b.err
}

// failure gives the error that ended the body, or nil if the server closed it cleanly.
func (b *body) failure() error {
	if errors.Is(b.err, io.EOF) {
		return nil
	}
	return b.err
}

// Event is a server-sent event. Its data is valid until the next one is read.
type Event struct {
	Name string
	Data []byte
}

// Events gives the response's events, until it ends, fails or is cut. Broken then says which.
func (x *Exchange) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		lines := bufio.NewScanner(x.body)
		lines.Buffer(make([]byte, 512), maxEventBytes) // most events fit, and it grows for others
		var event Event
		for !x.room.cut && len(event.Data) <= maxEventBytes && lines.Scan() {
			field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch {
			case string(field) == "event":
				event.Name = string(value)
			case string(field) == "data":
				event.Data = append(append(event.Data, value...), '\n')
			case string(field) == "error":
				x.errorLine = string(value)
			case len(lines.Bytes()) == 0:
				if len(event.Data) > 0 && !yield(event) {
					return
				}
				event = Event{Data: event.Data[:0]}
			}
		}
		if len(event.Data) > maxEventBytes || errors.Is(lines.Err(), bufio.ErrTooLong) {
			x.body.err = errEndless
		}
	}
}

// EndedCleanly reports whether the server closed the stream, rather than losing or holding it.
func (x *Exchange) EndedCleanly() bool { return x.body.failure() == nil }
