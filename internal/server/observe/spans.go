package observe

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/plug"
)

// span is a finished span, in OTLP's JSON encoding.
type span struct {
	TraceID    string      `json:"traceId"`
	SpanID     string      `json:"spanId"`
	ParentID   string      `json:"parentSpanId,omitempty"`
	Name       string      `json:"name"`
	Kind       int         `json:"kind"`
	Start      int64       `json:"startTimeUnixNano,string"`
	End        int64       `json:"endTimeUnixNano,string"`
	Attributes []attribute `json:"attributes"`
	Status     status      `json:"status,omitzero"`
}

type status struct {
	Code    int    `json:"code"`
	Message string `json:"message,omitempty"`
}

// OTLP's numbers.
const (
	kindInternal = 1
	kindClient   = 3
	statusError  = 2
)

type attribute struct {
	Key   string            `json:"key"`
	Value map[string]string `json:"value"`
}

func text(key, value string) attribute {
	return attribute{key, map[string]string{"stringValue": value}}
}

func number(key string, value int64) attribute {
	return attribute{key, map[string]string{"intValue": strconv.FormatInt(value, 10)}}
}

// service derives ids from its name and from what a span is about. Servers that share a thread
// thus agree on its trace and on each span's parent, with nothing stored or passed between them.
type service string

func (v service) id(size int, about ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, v, about))
	return hex.EncodeToString(sum[:size])
}

func (v service) traceID(room, root int64) string  { return v.id(16, "trace", room, root) }
func (v service) threadID(room, root int64) string { return v.id(8, "thread", room, root) }
func (v service) turnID(key record.TurnKey) string { return v.id(8, "turn", key) }

func (v service) threadSpan(thread record.SettledThread) span {
	return span{
		TraceID: v.traceID(thread.Room, thread.Root),
		SpanID:  v.threadID(thread.Room, thread.Root),
		Name:    "thread",
		Kind:    kindInternal,
		Start:   thread.Start.UnixNano(),
		End:     thread.End.UnixNano(),
		Attributes: []attribute{
			text("crows.nest", thread.Nest),
			text("crows.thread", record.MessageID(thread.Room, thread.Root)),
			text("crows.mode", thread.Mode),
		},
	}
}

func (v service) turnSpan(turn record.EndedTurn) span {
	s := span{
		TraceID:  v.traceID(turn.Key.Room, turn.Key.Root),
		SpanID:   v.turnID(turn.Key),
		ParentID: v.threadID(turn.Key.Room, turn.Key.Root),
		Name:     "turn " + turn.Crow,
		Kind:     kindInternal,
		Start:    turn.Start.UnixNano(),
		End:      turn.End.UnixNano(),
		Attributes: []attribute{
			text("crows.nest", turn.Nest),
			text("crows.crow", turn.Crow),
			text("crows.turn", turn.Key.String()),
			text("crows.outcome", turn.Outcome),
		},
	}
	switch turn.Outcome {
	case string(crows.Deliver), string(crows.Claim), string(crows.Request), string(crows.StallCancelled):
	default:
		s.Status = status{statusError, turn.Outcome}
	}
	return s
}

// callSpan follows OpenTelemetry's conventions for generative AI.
func (v service) callSpan(call plug.Call) span {
	s := span{
		TraceID:  v.traceID(call.Turn.Room, call.Turn.Root),
		SpanID:   v.id(8, "call", call.Turn, call.Crow, call.Start.UnixNano()),
		ParentID: v.turnID(call.Turn),
		Name:     "chat " + call.Model,
		Kind:     kindClient,
		Start:    call.Start.UnixNano(),
		End:      call.End.UnixNano(),
		Attributes: []attribute{
			text("gen_ai.operation.name", "chat"),
			text("gen_ai.provider.name", call.Provider),
			text("gen_ai.request.model", call.Model),
			number("gen_ai.usage.input_tokens", call.InputTokens),
			number("gen_ai.usage.output_tokens", call.OutputTokens),
			text("crows.crow", call.Crow),
			number("crows.queue_wait_ms", call.Waited.Milliseconds()),
		},
	}
	if call.Failed {
		s.Status.Code = statusError // without the provider's words, which may quote the prompt
	}
	return s
}
