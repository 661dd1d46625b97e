// Package refusal is the error with which Crows turns something down: a stable code, and a message
// that names the cause and the fix.
package refusal

import (
	"errors"
	"fmt"
)

// Code says why a flock turned something down. Codes never change.
type Code string

// The codes of an Error.
const (
	Invalid       Code = "invalid"                // against a rule that has no code of its own
	UnknownCrow   Code = "unknown_crow"           // it names a crow that is not there
	TooManyCrows  Code = "too_many_crows"         // more than MurderSize
	BadAttachment Code = "unsupported_attachment" // not text, an image, or a PDF or Office file with text
	TooLarge      Code = "too_large"              // past MaxBodyBytes or MaxAttachmentBytes
	Unauthorized  Code = "unauthorized"           // no such token
	Forbidden     Code = "forbidden"              // not this person's to do
	NotFound      Code = "not_found"              // not there, or not this person's to see
	Exists        Code = "exists"                 // the name is taken
	Conflict      Code = "conflict"               // an idempotency key was used for another post
	BacklogFull   Code = "backlog_full"           // past MaxBacklog; try again later
	TooFast       Code = "too_fast"               // past a hook's rate; try again later
	FellBehind    Code = "fell_behind"            // a subscriber read too slowly; subscribe again
	Busy          Code = "busy"                   // another process runs this store's turns
	DiskFull      Code = "disk_full"              // nothing was stored; make room and try again
	Unavailable   Code = "unavailable"            // the store failed, or the flock is closing
)

// Error is what a flock's methods fail with, unless their context ended. Its message names the
// cause and the fix.
type Error struct {
	Code    Code
	Message string

	cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the store's own error, if there was one.
func (e *Error) Unwrap() error { return e.cause }

// CodeOf gives the code of the Error in err's chain, or "".
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// New gives an Error with a formatted message.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Wrap gives an Error that unwraps to its cause.
func Wrap(code Code, message string, cause error) error { return &Error{code, message, cause} }

// ErrClosing refuses whatever would start while the flock closes.
var ErrClosing = New(Unavailable, "the flock is closing; try again once it has restarted")
