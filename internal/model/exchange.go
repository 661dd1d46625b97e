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
	"crows.example/crows/internal/rules/words"
)

const (
	defaultIdleTimeout = 2 * time.Minute
	// firstPieceFactor allows for a model that must load, queue, read a long prompt or think in silence.
	firstPieceFactor = 5
	// drainTimeout is what a connection's reuse is worth waiting for.
	drainTimeout  = 100 * time.Millisecond
	maxErrorBytes = 64 << 10
)

// Exchange is one request and its response. It is used from one goroutine.
type Exchange struct {
	// Faults sorts what goes wrong in it.
	Faults fault.Call

	server      Server
	caller, ctx context.Context
	hangUp      context.CancelFunc
	watchdog    *time.Timer
	idle, wait  time.Duration // between pieces; what the watchdog was last set to

	status    int    // of a response that is no success
	complaint []byte // and its body
	errorLine string // older llama.cpp servers end a stream with "error: {…}", which is no event

	body                  *body
	room                  room
	text, reasoning       strings.Builder
	shown, shownReasoning redactor
}

// HasImage reports whether a turn of a chat holds an image.
func HasImage(turn crows.ChatTurn) bool {
	return slices.ContainsFunc(turn.Parts, func(part crows.Part) bool { return part.Image != nil })
}

// begin starts the clock on a call. The caller must end it.
func (s Server) begin(ctx context.Context, call crows.Call) *Exchange {
	secrets := s.secrets()
	x := &Exchange{
		Faults: fault.Call{
			BaseURL: s.BaseURL, MessagesAPI: s.MessagesAPI, ResponsesAPI: s.ResponsesAPI, Secrets: secrets,
			Model: call.Model, Images: slices.ContainsFunc(call.Chat, HasImage), Tools: len(call.Tools) > 0,
		},
		server:         s,
		caller:         ctx,
		idle:           cmp.Or(max(s.IdleTimeout, 0), defaultIdleTimeout),
		room:           newRoom(call.MaxTokens),
		shown:          newRedactor(secrets, call.Stream),
		shownReasoning: newRedactor(secrets, call.StreamReasoning),
	}
	x.wait = x.longWait()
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

// think makes the request, reads the reply, and ends the exchange.
func (x *Exchange) think(request Request) (crows.Reply, error) {
	defer x.end()
	reader := request.NewReader(x)
	whole, err := x.send(request.Path, request.Body, maxEventBytes)
	switch {
	case hasTooManyValues(whole):
		err = x.Faults.Endless()
	case whole != nil:
		err = reader.ReadWhole(whole)
	case err == nil:
		err = reader.ReadStream()
	}
	return x.finish(reader.Reply(), err)
}

// send makes the request. It gives a response that is a JSON document, and leaves a stream in x.body.
func (x *Exchange) send(path string, request any, maxBytes int) (whole []byte, err error) {
	var encoded bytes.Buffer
	if request != nil {
		if err := words.JSONEncoder(&encoded).Encode(request); err != nil {
			return nil, err
		}
	}
	response, err := x.server.do(x.ctx, path, encoded.Bytes())
	if err != nil {
		return nil, x.explain(err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		x.status = response.StatusCode
		x.complaint, _ = io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status alone will do
		if x.caller.Err() != nil {
			return nil, x.caller.Err()
		}
		return nil, x.Faults.Response(x.status, response.Header, x.complaint)
	}
	x.body = newBody(response.Body)
	if !x.body.isDocument() {
		return nil, nil
	}
	switch whole, err = io.ReadAll(io.LimitReader(x.body, int64(maxBytes)+1)); {
	case err != nil:
		return nil, x.explain(err)
	case len(whole) > maxBytes:
		return nil, x.Faults.Endless()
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
	case hasTooManyValues(event.Data):
		return x.Faults.Endless()
	case event.Name == "error" || fault.Present(event.Data):
		return x.Faults.Within(event.Data)
	case len(bytes.TrimSpace(event.Data)) == 0 || json.Unmarshal(event.Data, into) == nil:
		return nil
	default:
		return x.Faults.Garbled()
	}
}

// Broken explains a response that ended before the reply did. It is nil for a reply that was cut
// off for its size, which stands as truncated.
func (x *Exchange) Broken() error {
	if x.room.cut {
		return nil
	}
	return x.explain(x.body.failure())
}

func (x *Exchange) explain(err error) error {
	switch {
	case x.caller.Err() != nil:
		return x.caller.Err()
	case x.ctx.Err() != nil:
		return x.Faults.Silent(x.wait)
	case errors.Is(err, errEndless):
		return x.Faults.Endless()
	case err != nil:
		return x.Faults.Transport(err)
	case x.errorLine != "":
		return x.Faults.Within([]byte(x.errorLine))
	default:
		return x.Faults.Unfinished()
	}
}

// Progress notes that the model produced something. Comments, pings and empty chunks do not count:
// a provider can send those for half an hour.
func (x *Exchange) Progress() { x.WaitAtMost(x.idle) }

// BeginsThinking notes that the model has begun to think, perhaps in silence. What follows may take as
// long as a first piece.
func (x *Exchange) BeginsThinking() {
	x.wait = x.longWait()
	x.watchdog.Reset(x.wait)
}

func (x *Exchange) longWait() time.Duration {
	return max(x.idle, firstPieceFactor*x.idle) // whichever did not overflow
}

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
	if piece = x.Take(piece); piece != "" {
		x.text.WriteString(piece)
		x.shown.write(piece)
	}
}

// Reason adds a piece to the reply's reasoning, and shows it.
func (x *Exchange) Reason(piece string) {
	if piece = x.Take(piece); piece != "" {
		x.reasoning.WriteString(piece)
		x.shownReasoning.write(piece)
	}
}

// finish adds the text and the reasoning to a reply, takes the secrets out of it, and makes its counts
// of tokens possible ones. A reply that failed calls no tool.
func (x *Exchange) finish(reply crows.Reply, err error) (crows.Reply, error) {
	reply.Text, reply.Reasoning = x.shown.redact(x.text.String()), x.shown.redact(x.reasoning.String())
	reply.InputTokens, reply.OutputTokens = max(0, reply.InputTokens), max(0, reply.OutputTokens)
	reply.CachedTokens = min(max(0, reply.CachedTokens), reply.InputTokens)
	reply.CacheWriteTokens = min(max(0, reply.CacheWriteTokens), reply.InputTokens-reply.CachedTokens)
	if x.room.cut && reply.InputTokens > 0 { // the last count never came
		reply.OutputTokens = max(reply.OutputTokens, int64(x.room.used/bytesPerToken))
	}
	if err != nil {
		reply.ToolCalls, reply.Opaque = nil, nil
		return reply, err
	}
	x.shownReasoning.flush()
	x.shown.flush()
	reply.Truncated = reply.Truncated || x.room.cut
	reply.ToolCalls = x.toolCalls(reply)
	if len(reply.ToolCalls) == 0 || reply.Opaque == nil {
		reply.Opaque = nil
	} else {
		reply.Opaque = json.RawMessage(x.shown.redact(string(reply.Opaque)))
	}
	return reply, nil
}
