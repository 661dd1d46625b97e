// Package model is what the brains share: connections, the watch on a stream's progress and size,
// and keeping secrets out of a reply.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

// Server is a provider's address and secrets. It is safe for concurrent use.
type Server struct {
	BaseURL, Key string
	MessagesAPI  bool
	ResponsesAPI bool
	IdleTimeout  time.Duration

	headers map[string]string
	refused *sync.Map // holds a refusal for each extra that is no longer sent
	longest *sync.Map // by model, the most tokens that it has said a reply may take
}

// New readies a server for use.
func New(s Server) Server {
	s.refused, s.longest = new(sync.Map), new(sync.Map)
	return s
}

// WithHeaders gives a server that is sent these headers with every request.
func (s Server) WithHeaders(headers map[string]string) Server {
	s.headers = maps.Clone(headers)
	return s
}

// Request is a call in one wire format.
type Request struct {
	Path      string // below the base URL
	Body      any    // a pointer, where Extras change it
	Extras    []Extra
	MaxTokens *int // the body's limit on the reply
	NewReader func(*Exchange) Reader
}

// Extra is a part of a request that a call can do without, and that some servers refuse.
type Extra struct {
	// Name, if set, lets a refusal be remembered, so that the model is not sent this extra again.
	Name string
	// Signs are words in lower case, any of which shows that a refusal is about this extra.
	Signs []string
	// Drop takes it out of the request's body.
	Drop func()
}

type refusal struct {
	model, extra string
	withTools    bool // some models refuse an effort only beside tools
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

// Think posts a request and reads the reply. It posts again only after a refusal, for which no
// model has run: without an extra, or with a lower limit on the reply.
func (s Server) Think(ctx context.Context, call crows.Call, request Request) (crows.Reply, error) {
	refusalOf := func(extra Extra) refusal { return refusal{call.Model, extra.Name, len(call.Tools) > 0} }
	var sent, dropped []Extra
	for _, extra := range request.Extras {
		if _, known := s.refused.Load(refusalOf(extra)); known {
			extra.Drop()
		} else {
			sent = append(sent, extra)
		}
	}
	if most, known := s.longest.Load(call.Model); known {
		*request.MaxTokens = min(*request.MaxTokens, most.(int))
	}
	for {
		x := s.begin(ctx, call)
		reply, err := x.think(request)
		if lower, isModelsMost := x.lowerLimit(err, *request.MaxTokens, call.FallbackTokens); lower > 0 {
			if *request.MaxTokens = lower; isModelsMost {
				s.longest.Store(call.Model, lower)
			}
			continue
		}
		blamed := slices.IndexFunc(sent, func(extra Extra) bool { return x.refusedFor(extra, err) })
		if blamed < 0 {
			for _, extra := range dropped {
				if err == nil && extra.Name != "" {
					s.refused.Store(refusalOf(extra), true)
				}
			}
			return reply, err
		}
		sent[blamed].Drop()
		dropped = append(dropped, sent[blamed])
		sent = slices.Delete(sent, blamed, blamed+1)
	}
}

// refusalStatuses are those with which servers refuse a part of a request. Local ones use 500 too.
var refusalStatuses = []int{http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError}

// refusedFor reports whether the server turned the request away for this extra.
func (x *Exchange) refusedFor(extra Extra, err error) bool {
	sorted, ok := errors.AsType[*crows.Fault](err)
	if !ok || sorted.Kind != crows.FaultFinal || !slices.Contains(refusalStatuses, x.status) {
		return false
	}
	complaint := strings.ToLower(string(x.complaint))
	return slices.ContainsFunc(extra.Signs, func(sign string) bool { return strings.Contains(complaint, sign) })
}

// Fetch gives the JSON, of at most so many bytes, that answers a request.
func (s Server) Fetch(ctx context.Context, model, path string, body any, maxBytes int) ([]byte, error) {
	x := s.begin(ctx, crows.Call{Model: model})
	defer x.end()
	x.Faults.ResponsesAPI = false
	whole, err := x.send(path, body, maxBytes)
	switch {
	case err != nil || whole != nil:
		return whole, err
	case x.body.err != nil:
		return nil, x.Broken()
	default:
		return nil, x.Faults.NotAModel()
	}
}

var (
	// aboutLimit matches a refusal that a lower limit on the reply may lift. The second kind counts the
	// limit toward a minute's tokens.
	aboutLimit = regexp.MustCompile(`(?i)max_?(completion_|output_?)?tokens|request too large for`)
	// aboutOneCall matches a refusal whose figures hold for this prompt or this balance only.
	aboutOneCall = regexp.MustCompile(`(?i)input|prompt|context|afford`)
	// tokenCount leaves out statuses and dates.
	tokenCount = regexp.MustCompile(`(?:^|[^\w-])(\d{4,7})(?:$|[^\w-])`)
)

// lowerLimit gives a lower limit on the reply to try again with, or 0 unless the server refused this limit. It is
// the model's maximum if the server's complaint names that, and otherwise fallback.
func (x *Exchange) lowerLimit(err error, limit, fallback int) (lower int, isModelsMost bool) {
	fault, ok := errors.AsType[*crows.Fault](err)
	if !ok || x.status/100 != 4 || fault.Kind != crows.FaultFinal && fault.Kind != crows.FaultOverflow {
		return 0, false
	}
	quotesLimit := false
	for _, match := range tokenCount.FindAllStringSubmatch(fault.Message, -1) {
		count, _ := strconv.Atoi(match[1])
		if quotesLimit = quotesLimit || count == limit; count < limit {
			lower = max(lower, count)
		}
	}
	switch {
	case !quotesLimit && !aboutLimit.Match(x.complaint):
		return 0, false
	case lower > 0 && fault.Kind == crows.FaultFinal && !aboutOneCall.MatchString(fault.Message):
		return lower, true
	case fallback < limit:
		return fallback, false
	default:
		return 0, false
	}
}

const listTimeout = 20 * time.Second

// Models fetches a list of models, and gives their names in order.
func (s Server) Models(ctx context.Context, path string) ([]string, error) {
	x := s.begin(ctx, crows.Call{})
	defer x.end()
	x.Faults.Listing, x.Faults.ResponsesAPI = true, false
	x.WaitAtMost(listTimeout)
	whole, err := x.send(path, nil, maxEventBytes)
	if err != nil {
		return nil, err
	}
	var list struct {
		Object string
		Data   []struct{ ID string }
	}
	// Some servers leave out the object around the list. Ollama's empty list is null.
	if json.Unmarshal(whole, &list.Data) != nil && (json.Unmarshal(whole, &list) != nil || list.Data == nil && list.Object != "list") {
		return nil, x.Faults.NotAModel()
	}
	names := words.Each(list.Data, func(model struct{ ID string }) string { return x.shown.redact(model.ID) })
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.Compact(names), nil
}
