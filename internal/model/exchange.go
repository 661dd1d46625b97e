// Package model is what the brains share: connections, the watch on a stream's progress, and
// keeping the key out of a reply.
package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/model/fault"
)

const (
	defaultIdleTimeout = 2 * time.Minute
	// firstPieceFactor allows for a model that must load, queue, read a long prompt or think in silence.
	firstPieceFactor = 5
	// drainTimeout is what a connection's reuse is worth waiting for.
	drainTimeout  = 100 * time.Millisecond
	maxErrorBytes = 64 << 10
)

// Server is a provider's address and key.
type Server struct {
	BaseURL, Key string
	MessagesAPI  bool
	IdleTimeout  time.Duration
}

// Reader knows one wire format. It gives text and reasoning to its Exchange as they come.
type Reader interface {
	// ReadStream reads server-sent events, and fails unless they make a complete reply.
	ReadStream() error
	// ReadWhole reads the JSON of a server that does not stream.
	ReadWhole([]byte) error
	// Reply gives the rest of what was read, also after a failure.
	Reply() crows.Reply
}

// Think posts a call's request as JSON to a path below the base URL, and reads the reply.
func (s Server) Think(ctx context.Context, call crows.Call, path string, request any, newReader func(*Exchange) Reader) (crows.Reply, error) {
	x := s.begin(ctx, call)
	defer x.end()
	reader := newReader(x)
	whole, err := x.send(path, request)
	switch {
	case whole != nil:
		err = reader.ReadWhole(whole)
	case err == nil:
		err = reader.ReadStream()
	}
	return x.finish(reader.Reply(), err)
}

// Exchange is one request and its response. It is used from one goroutine.
type Exchange struct {
	// Faults sorts what goes wrong in it.
	Faults fault.Call

	server      Server
	caller, ctx context.Context
	hangUp      context.CancelFunc
	watchdog    *time.Timer
	idle, wait  time.Duration // between pieces; what the watchdog was last set to

	body            *body
	text, reasoning strings.Builder
	shown           redactor
}

// begin starts the clock on a call. The caller must end it.
func (s Server) begin(ctx context.Context, call crows.Call) *Exchange {
	hasImage := func(turn crows.ChatTurn) bool {
		return slices.ContainsFunc(turn.Parts, func(part crows.Part) bool { return part.Image != nil })
	}
	x := &Exchange{
		Faults: fault.Call{BaseURL: s.BaseURL, MessagesAPI: s.MessagesAPI, Key: s.Key, Model: call.Model, Images: slices.ContainsFunc(call.Chat, hasImage)},
		server: s,
		caller: ctx,
		idle:   cmp.Or(max(s.IdleTimeout, 0), defaultIdleTimeout),
		shown:  newRedactor(s.Key, call.Stream),
	}
	x.wait = max(x.idle, firstPieceFactor*x.idle) // whichever did not overflow
	x.ctx, x.hangUp = context.WithCancel(ctx)
	x.watchdog = time.AfterFunc(x.wait, x.hangUp)
	return x
}

// end hangs up, unless Drain has freed the connection.
func (x *Exchange) end() {
	x.watchdog.Stop()
	if x.body != nil {
		_ = x.body.Close()
	}
	x.hangUp()
}

// send makes the request. It gives a response that is a JSON document, and leaves a stream in x.body.
func (x *Exchange) send(path string, request any) (whole []byte, err error) {
	var encoded bytes.Buffer
	if request != nil {
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(request); err != nil {
			return nil, err
		}
	}
	response, err := x.server.do(x.ctx, path, encoded.Bytes())
	if err != nil {
		return nil, x.explain(err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		said, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status alone will do
		if x.caller.Err() != nil {
			return nil, x.caller.Err()
		}
		return nil, x.Faults.Response(response.StatusCode, response.Header, said)
	}
	x.body = newBody(response.Body)
	if !x.body.isDocument() {
		return nil, nil
	}
	switch whole, err = io.ReadAll(x.body); {
	case err != nil:
		return nil, x.explain(err)
	case fault.Present(whole):
		return nil, x.Faults.Within(whole)
	case whole[0] == '<':
		return nil, x.Faults.NotAModel()
	case !json.Valid(whole):
		return nil, x.Broken()
	}
	return whole, nil
}

// Decode reads an event into a brain's struct, unless it is an error. A blank one leaves it as it is.
func (x *Exchange) Decode(event Event, into any) error {
	switch {
	case event.Name == "error" || fault.Present(event.Data):
		return x.Faults.Within(event.Data)
	case len(bytes.TrimSpace(event.Data)) == 0 || json.Unmarshal(event.Data, into) == nil:
		return nil
	default:
		return x.Faults.Garbled()
	}
}

// Broken explains a response that ended before the reply did.
func (x *Exchange) Broken() error { return x.explain(x.body.failure()) }

func (x *Exchange) explain(err error) error {
	switch {
	case x.caller.Err() != nil:
		return x.caller.Err()
	case x.ctx.Err() != nil:
		return x.Faults.Silent(x.wait)
	case errors.Is(err, errEndless):
		return x.Faults.Endless()
	case err == nil:
		return x.Faults.Unfinished(string(x.body.tail))
	default:
		return x.Faults.Transport(err)
	}
}

// Progress notes that the model produced something. Comments, pings and empty chunks do not count:
// a provider can send those for half an hour.
func (x *Exchange) Progress() { x.WaitAtMost(x.idle) }

// WaitAtMost hangs up after this long, unless there is progress first.
func (x *Exchange) WaitAtMost(wait time.Duration) {
	x.wait = min(wait, x.idle)
	x.watchdog.Reset(x.wait)
}

// Drain reads what follows a stream's last event, since only then is its connection used again.
func (x *Exchange) Drain() {
	x.WaitAtMost(drainTimeout)
	_, _ = io.Copy(io.Discard, x.body)
}

// Say adds a piece to the reply's text, and shows it.
func (x *Exchange) Say(piece string) {
	if piece != "" {
		x.Progress()
		x.text.WriteString(piece)
		x.shown.write(piece)
	}
}

// Reason adds a piece to the reply's reasoning.
func (x *Exchange) Reason(piece string) {
	if piece != "" {
		x.Progress()
		x.reasoning.WriteString(piece)
	}
}

// finish adds the text and the reasoning to a reply, and takes the key out of it. No tool is
// called by a reply that failed, or with arguments that the length limit cut short.
func (x *Exchange) finish(reply crows.Reply, err error) (crows.Reply, error) {
	reply.Text, reply.Reasoning = x.shown.redact(x.text.String()), x.shown.redact(x.reasoning.String())
	if err != nil {
		reply.ToolCalls, reply.Opaque = nil, nil
		return reply, err
	}
	x.shown.flush()
	if reply.Truncated {
		reply.ToolCalls = slices.DeleteFunc(reply.ToolCalls, func(c crows.ToolCall) bool { return !json.Valid([]byte(c.Arguments)) })
	}
	for i, c := range reply.ToolCalls {
		reply.ToolCalls[i] = crows.ToolCall{ID: c.ID, Name: x.shown.redact(c.Name), Arguments: x.shown.redact(cmp.Or(strings.TrimSpace(c.Arguments), "{}"))}
	}
	if len(reply.ToolCalls) == 0 || reply.Opaque == nil {
		reply.Opaque = nil
	} else {
		reply.Opaque = json.RawMessage(x.shown.redact(string(reply.Opaque)))
	}
	return reply, nil
}

// Schema gives a tool's schema, or one for no arguments, since providers insist on one.
func Schema(tool crows.Tool) json.RawMessage {
	if len(tool.Schema) == 0 || string(tool.Schema) == "null" {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Schema
}
