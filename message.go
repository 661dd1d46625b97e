package crows

import "crows.example/crows/internal/record"

// The kinds of value in a message.
type (
	// Kind says what a message asks of others.
	Kind = record.Kind
	// Mode says how the crows of a request answer.
	Mode = record.Mode
	// Verdict says how a conspiracy's answers become a decision.
	Verdict = record.Verdict
	// Stall says why a crow gave no answer.
	Stall = record.Stall
)

// The kinds of message. People post only the first two.
const (
	Say     Kind = "say"     // nobody must answer
	Request Kind = "request" // each crow in Asked must answer
	Claim   Kind = "claim"   // a crow takes the work on
	Deliver Kind = "deliver" // an answer
)

// The modes of a request.
const (
	Direct     Mode = "direct"     // one crow
	Murder     Mode = "murder"     // several in turn, each seeing the answers before its own
	Conspiracy Mode = "conspiracy" // several at once, none seeing the others
)

// The verdicts of a conspiracy.
const (
	Vote  Verdict = "vote"  // count the answers, with no further call
	Merge Verdict = "merge" // Quill weighs the answers, unnamed
	Rank  Verdict = "rank"  // the crows rank each other's answers, then as Merge
)

// The reasons for a stall.
const (
	StallUnknownCrow Stall = "unknown_crow"
	StallBadRelay    Stall = "bad_relay"
	StallNoModel     Stall = "no_model"
	StallModelError  Stall = "model_error"
	StallRefused     Stall = "refused"
	StallEmptyReply  Stall = "empty_reply"
	StallTimeout     Stall = "timeout"
	StallTooLong     Stall = "too_long"
	StallBudget      Stall = "budget"
	StallHopLimit    Stall = "hop_limit"
	StallCancelled   Stall = "cancelled"
)

// Thread is a person's message and every message that it caused.
type Thread struct {
	Message Message   `json:"message"`
	Replies []Message `json:"replies"`
	// Settled is true when no crow owes an answer any more.
	Settled bool `json:"settled"`
	// Retryable is true when it has a stall that has not been retried.
	Retryable bool `json:"retryable,omitempty"`
}
