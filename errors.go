package crows

import (
	"crows.example/crows/internal/rules/refusal"
)

// How a flock turns something down.
type (
	// Error is what a flock's methods fail with, unless their context ended.
	Error = refusal.Error
	// Code says why a flock turned something down.
	Code = refusal.Code
)

// The codes of an Error.
const (
	CodeInvalid       = refusal.Invalid       // against a rule that has no code of its own
	CodeUnknownCrow   = refusal.UnknownCrow   // it names a crow that is not there
	CodeTooManyCrows  = refusal.TooManyCrows  // more than MurderSize
	CodeBadAttachment = refusal.BadAttachment // not text, an image, or a PDF or Office file with text
	CodeTooLarge      = refusal.TooLarge      // past MaxBodyBytes or MaxAttachmentBytes
	CodeUnauthorized  = refusal.Unauthorized  // no such token
	CodeForbidden     = refusal.Forbidden     // not this person's to do
	CodeNotFound      = refusal.NotFound      // not there, or not this person's to see
	CodeExists        = refusal.Exists        // the name is taken
	CodeConflict      = refusal.Conflict      // an idempotency key was used for another post
	CodeBacklogFull   = refusal.BacklogFull   // past MaxBacklog; try again later
	CodeTooFast       = refusal.TooFast       // past a hook's rate; try again later
	CodeFellBehind    = refusal.FellBehind    // a subscriber read too slowly; subscribe again
	CodeBusy          = refusal.Busy          // another process runs this store's turns
	CodeDiskFull      = refusal.DiskFull      // nothing was stored; make room and try again
	CodeUnavailable   = refusal.Unavailable   // the store failed, or the flock is closing
)

// CodeOf gives the code of the Error in err's chain, or "".
func CodeOf(err error) Code { return refusal.CodeOf(err) }
