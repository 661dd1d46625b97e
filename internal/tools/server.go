package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/rules/record"
)

const (
	defaultTimeout = time.Minute
	// Turns wait for a start during its first startPatience only. It may go on until startLimit,
	// since a first run of npx or uvx downloads the server.
	startPatience = 30 * time.Second
	startLimit    = 2 * time.Minute
)

var errClosed = errors.New("tools cannot be used while Crows is stopping")

// Settings describe a tool server, which has either a Command or a URL.
type Settings struct {
	Command string
	Args    []string
	Env     map[string]string
	Dir     string // the key cwd

	URL     string
	Headers map[string]string

	AutoApprove []string
	Timeout     time.Duration // for one tool call; 0: the default

	Secrets  []string // what variables put into these settings, which no error may show
	Unusable error    // why the server must not be started, such as a variable that is not set
}

// server is one entry of mcpServers. It hands out its current link, and replaces one that failed.
type server struct {
	Settings

	name string
	box  *Box

	mu      sync.Mutex
	current *link
}

func (s *server) call(ctx context.Context, tool string, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	l, listed, err := s.acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("the tool was not run: %w", err)
	}
	defer s.release(l)
	if listed[tool] == nil {
		return nil, fmt.Errorf("the tool server %s has no tool %q", s.name, tool)
	}

	params := &mcp.CallToolParams{Name: tool}
	if len(arguments) > 0 {
		params.Arguments = arguments
	}
	timeout := cmp.Or(s.Timeout, defaultTimeout)
	result, err := within(ctx, timeout, func(ctx context.Context) (*mcp.CallToolResult, error) {
		return l.session.CallTool(ctx, params)
	})
	if err == nil {
		return result, nil
	}
	if refusal := refusalIn(err); refusal != nil {
		return nil, fmt.Errorf("the tool server %s refused the call: %s", s.name, s.redact(refusal.Message))
	}

	// A server that left a call unanswered may be stuck in it.
	s.retire(l)
	cause := l.explain(err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		cause = fmt.Sprintf("it gave no answer in %s, its timeout in crows.yaml", timeout)
	}
	s.box.log.Warn("tool call failed", "server", s.name, "tool", tool, "cause", cause)
	return nil, fmt.Errorf("the tool server %s failed (%s), so %w; it is restarted when next needed", s.name, cause, record.ErrOutcomeUnknown)
}

// acquire gives a working link, which the caller must release, and its tools. A link that broke
// while idle is replaced here, before anything has been sent that could run a tool.
func (s *server) acquire(ctx context.Context) (*link, toolList, error) {
	for {
		l, fresh, err := s.hold()
		if err != nil {
			return nil, nil, err
		}
		listed, err := l.tools(ctx, fresh)
		if err == nil {
			return l, listed, nil
		}
		broken := ctx.Err() == nil && !errors.Is(err, errStarting)
		if broken {
			s.retire(l)
		}
		s.release(l)
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if fresh || !broken {
			cause := l.explain(err)
			s.box.log.Warn("tool server unavailable", "server", s.name, "cause", cause)
			return nil, nil, fmt.Errorf("the tool server %s is not available (%s); if that lasts, check its entry under mcpServers in crows.yaml", s.name, cause)
		}
	}
}

// hold gives the current link, opening one if need be. fresh says that it has yet to finish starting.
func (s *server) hold() (l *link, fresh bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.box.life.Err() != nil {
		return nil, false, errClosed
	}
	if s.current == nil {
		s.current, fresh = open(s), true
	}
	s.current.holders++
	return s.current, fresh || !s.current.started(), nil
}

// release closes a retired link once its last call has ended, so that one stuck call fails no other.
func (s *server) release(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.holders--; l.holders == 0 && s.current != l {
		l.close()
	}
}

// retire keeps new calls from a link that the caller holds.
func (s *server) retire(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == l {
		s.current = nil
	}
}

func (s *server) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = nil
}

// within gives up on a request even where it is stuck writing to a server that no longer reads.
// Closing the link then ends the request.
func within[T any](ctx context.Context, limit time.Duration, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() { done <- o }()
		defer recoverAsError(&o.err)
		o.value, o.err = request(ctx)
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

const (
	maxCauseBytes  = 2000
	minSecretBytes = 8 // shorter values, such as "true", are no secrets
)

// transportCodes are those that the SDK gives its own failures: closing, and rejected by transport.
var transportCodes = []int64{-32003, -32004, -32005}

// refusalIn gives the error that a working server answered with, if err is one.
func refusalIn(err error) *jsonrpc.Error {
	if e, ok := errors.AsType[*jsonrpc.Error](err); ok && !slices.Contains(transportCodes, e.Code) {
		return e
	}
	return nil
}

// recoverAsError, deferred, turns a panic into an error. It is for the goroutines that read what a server
// sent, where no turn is above to catch one.
func recoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("reading what it sent failed: %v", cause)
	}
}

// explain words a link's failure for a model or a person.
func (l *link) explain(err error) string {
	cause := err.Error()
	if e, ok := errors.AsType[*url.Error](err); ok {
		cause = e.Err.Error() // without the address, which may hold a key
	}
	hungUp := slices.ContainsFunc([]error{errEnded, io.EOF, io.ErrUnexpectedEOF, syscall.EPIPE, mcp.ErrConnectionClosed},
		func(kind error) bool { return errors.Is(err, kind) })
	switch c := l.child.Load(); {
	case errors.Is(err, context.DeadlineExceeded):
		cause = "it does not answer"
	case errors.Is(err, errOversized):
		cause = errOversized.Error()
	case c != nil && hungUp:
		cause = c.exitReport()
	}
	return l.server.redact(cause)
}

// redact bounds what a server said, and takes out its secrets and the values of its env and headers.
func (s *server) redact(text string) string {
	secrets := slices.AppendSeq(slices.Clone(s.Secrets), maps.Values(s.Env))
	for _, value := range s.Headers {
		secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:]) // after "Bearer"
	}
	for _, secret := range append([]string{s.URL}, secrets...) {
		if len(secret) >= minSecretBytes {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return cut(text, maxCauseBytes)
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
