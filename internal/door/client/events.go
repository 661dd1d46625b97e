package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"crows.example/crows"
)

var errSilent = errors.New("it has gone silent")

// Follow gives a nest's events to watch, from the message after a seq on, until ctx ends, watch
// fails or the server is gone for good. Across lost connections no message is lost or doubled.
func (c *Client) Follow(ctx context.Context, nest string, after int64, watch func(crows.Event) error) error {
	return c.Attend(ctx, nest, after, func(error) {}, watch)
}

// Attend is Follow that also tells linked of each connection: nil when it opens, and why it ended or
// failed. Each starts with the turns that are open, so what was known of others is out of date.
func (c *Client) Attend(ctx context.Context, nest string, after int64, linked func(error), watch func(crows.Event) error) error {
	var o outage
	opened := func() {
		o = outage{}
		linked(nil)
	}
	for {
		err := c.stream(ctx, nest, after, opened, func(event crows.Event) error {
			if event.Message != nil {
				after = event.Message.Seq
			}
			return watch(event)
		})
		linked(err)
		if err := c.outlast(ctx, &o, err); err != nil {
			return err
		}
	}
}

// stream reads one connection's events. It always ends in an error.
func (c *Client) stream(ctx context.Context, nest string, after int64, opened func(), watch func(crows.Event) error) error {
	connection, hangUp := context.WithCancel(ctx)
	defer hangUp()
	// A live server sends a comment every 15 s.
	watchdog := time.AfterFunc(2*silence, hangUp)
	defer watchdog.Stop()
	lost := func(err error) error {
		if connection.Err() != nil {
			return c.lost(ctx, errSilent)
		}
		return err
	}

	path := fmt.Sprintf("%s?after=%d", route("nests", nest, "events"), after)
	response, err := c.open(connection, http.MethodGet, path, http.Header{"Accept": {"text/event-stream"}}, nil)
	if err != nil {
		return lost(err)
	}
	defer response.Body.Close()
	opened()

	lines := bufio.NewReader(response.Body)
	for {
		watchdog.Reset(2 * silence)
		name, data, err := readFrame(lines)
		if err != nil {
			return lost(c.lost(ctx, err))
		}
		watchdog.Stop() // a slow watcher is not a silent server
		event, err := decodeEvent(name, data)
		if err != nil {
			return fmt.Errorf("%s sent an event that cannot be read (%w); check CROWS_URL", c.base, err)
		}
		if event != (crows.Event{}) {
			if err := watch(event); err != nil {
				return err
			}
		}
	}
}

// readFrame reads up to a blank line. A frame that the connection cut short is an error.
func readFrame(lines *bufio.Reader) (name, data string, err error) {
	for {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return "", "", errors.New("it ended the stream")
		} else if err != nil {
			return "", "", err
		}
		line = strings.TrimRight(line, "\r\n")
		if line == "" {
			return name, data, nil
		}
		switch field, value, _ := strings.Cut(line, ":"); field {
		case "event":
			name = strings.TrimSpace(value)
		case "data":
			data += value + "\n"
		}
	}
}

// decodeEvent gives the zero Event for a comment, or for an event that a newer server has added.
func decodeEvent(name, data string) (event crows.Event, err error) {
	if data == "" {
		return event, nil
	}
	switch name {
	case "", "message":
		err = json.Unmarshal([]byte(data), &event.Message)
	case "changed":
		err = json.Unmarshal([]byte(data), &event.Changed)
	case "turn":
		err = json.Unmarshal([]byte(data), &event.Turn)
	case "delta":
		err = json.Unmarshal([]byte(data), &event.Delta)
	case "reasoning":
		err = json.Unmarshal([]byte(data), &event.Reasoning)
	}
	return event, err
}
