package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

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
