// Package sse writes server-sent events.
package sse

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const (
	// Pulse is how often a stream must write, if only a comment, for proxies to keep it open.
	Pulse = 15 * time.Second
	// patience is how long a reader may take over one write. It outlasts Pulse, because on HTTP/2
	// a deadline also ends a stream that is not writing.
	patience = 2 * Pulse
)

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
func (s Stream) Comment(line string) error { return s.write(": %s\n\n", line) }

// Line sends a nameless event whose data is one line of text.
func (s Stream) Line(line string) error { return s.write("data: %s\n\n", line) }

// Send sends an event whose data is JSON. Its name and id are left out where they are empty.
func (s Stream) Send(name, id string, data any) error {
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	return s.write("%s%sdata: %s\n\n", field("event", name), field("id", id), text)
}

func field(name, value string) string {
	if value == "" {
		return ""
	}
	return name + ": " + value + "\n"
}

func (s Stream) write(format string, args ...any) error {
	_ = s.conn.SetWriteDeadline(time.Now().Add(patience)) // a handler called in its own process has no connection
	if _, err := fmt.Fprintf(s.w, format, args...); err != nil {
		return err
	}
	return s.conn.Flush()
}
