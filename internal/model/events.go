package model

import (
	"bufio"
	"bytes"
	"errors"
	"iter"
)

// Event is a server-sent event. Its data is valid until the next one is read.
type Event struct {
	Name string
	Data []byte
}

// Events gives the response's events, until it ends, fails or is cut. Broken then says which.
func (x *Exchange) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		lines := bufio.NewScanner(x.body)
		lines.Buffer(nil, maxEventBytes)
		var event Event
		for !x.room.cut && len(event.Data) <= maxEventBytes && lines.Scan() {
			field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch {
			case string(field) == "event":
				event.Name = string(value)
			case string(field) == "data":
				event.Data = append(append(event.Data, value...), '\n')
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
