// Package sse writes server-sent events.
package sse

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"time"

	"crows.example/crows/internal/rules/words"
)

// Pulse is how often a stream must write, if only a comment, for proxies to keep it open.
const Pulse = 15 * time.Second

// Stream is a response that holds events. After an error, its reader is gone or stuck.
type Stream struct {
	w    http.ResponseWriter
	conn *http.ResponseController
}

// Open starts a stream. The headers leave with its first write.
func Open(w http.ResponseWriter) Stream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	return Stream{w, http.NewResponseController(w)}
}

// Comment sends a line that readers ignore.
func (s Stream) Comment(line string) error { return s.sendText(": " + line) }

// Line sends a nameless event whose data is one line of text.
func (s Stream) Line(line string) error { return s.sendText("data: " + line) }

func (s Stream) sendText(line string) error {
	if _, err := io.WriteString(s.w, line+"\n\n"); err != nil {
		return err
	}
	return s.Flush()
}

// Send sends a nameless event whose data is JSON.
func (s Stream) Send(data any) error {
	if err := s.Queue("", "", data); err != nil {
		return err
	}
	return s.Flush()
}

// Queue writes an event whose data is JSON, without a name or an id that is empty. The event may wait
// for the next Flush, so that a burst takes few packets.
func (s Stream) Queue(name, id string, data any) error {
	frame := frames.Get().(*bytes.Buffer)
	defer frames.Put(frame)
	frame.Reset()
	for _, field := range [][2]string{{"event: ", name}, {"id: ", id}} {
		if field[1] != "" {
			frame.WriteString(field[0] + field[1] + "\n")
		}
	}
	frame.WriteString("data: ")
	if err := words.JSONEncoder(frame).Encode(data); err != nil {
		return err
	}
	frame.WriteByte('\n')
	_, err := s.w.Write(frame.Bytes())
	return err
}

// frames saves a busy nest from making a buffer for each event and each of its readers.
var frames = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Flush sends what has been queued.
func (s Stream) Flush() error { return s.conn.Flush() }
