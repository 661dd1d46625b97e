package crows

import (
	"context"
	"errors"
	"fmt"

	"crows.example/crows/internal/store"
)

// Code says why a flock turned something down. Codes never change.
type Code string

// The codes of an Error.
const (
	CodeInvalid       Code = "invalid"                // against a rule that has no code of its own
	CodeUnknownCrow   Code = "unknown_crow"           // it names a crow that is not there
	CodeTooManyCrows  Code = "too_many_crows"         // more than MurderSize
	CodeBadAttachment Code = "unsupported_attachment" // not text, an image, or a PDF or Office file with text
	CodeTooLarge      Code = "too_large"              // past MaxBodyBytes or MaxAttachmentBytes
	CodeUnauthorized  Code = "unauthorized"           // no such token
	CodeForbidden     Code = "forbidden"              // not this person's to do
	CodeNotFound      Code = "not_found"              // not there, or not this person's to see
	CodeExists        Code = "exists"                 // the name is taken
	CodeConflict      Code = "conflict"               // an idempotency key was used for another post
	CodeBacklogFull   Code = "backlog_full"           // past MaxBacklog; try again later
	CodeTooFast       Code = "too_fast"               // past a hook's rate; try again later
	CodeFellBehind    Code = "fell_behind"            // a subscriber read too slowly; subscribe again
	CodeBusy          Code = "busy"                   // another process runs this store's turns
	CodeDiskFull      Code = "disk_full"              // nothing was stored; make room and try again
	CodeUnavailable   Code = "unavailable"            // the store failed, or the flock is closing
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

func refuse(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

var errClosing = refuse(CodeUnavailable, "the flock is closing; try again once it has restarted")

// explain gives a store's failure a code.
func explain(err error) error {
	switch {
	case err == nil, CodeOf(err) != "", errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, store.ErrFull):
		return &Error{CodeDiskFull, "the store's disk is full, so nothing was stored; make room and try again", err}
	case errors.Is(err, store.ErrBusy):
		return &Error{CodeBusy, err.Error(), err}
	default:
		return &Error{CodeUnavailable, fmt.Sprintf("the store failed (%v); try again, and check the database if it goes on", err), err}
	}
}
