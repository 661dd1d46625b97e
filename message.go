package crows

import "crows.example/crows/internal/rules/record"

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
	// Judgement is what a reviewer or a person says of a workflow's draft.
	Judgement = record.Judgement
	// Outcome is how a workflow's step has ended.
	Outcome = record.Outcome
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
	AsWorkflow Mode = "workflow"   // steps that wait for each other; without Steps, Quill plans them
)

// The verdicts of a conspiracy.
const (
	Vote  Verdict = "vote"  // count the answers, with no further call
	Merge Verdict = "merge" // Quill weighs the answers, unnamed
	Rank  Verdict = "rank"  // the crows rank each other's answers, then as Merge
)

// The judgements on a draft.
const (
	Approve Judgement = "approve"
	Revise  Judgement = "revise"
	Reject  Judgement = "reject" // a person's, who leaves the step unapproved
)

// The outcomes of a step.
const (
	StepDone       Outcome = "done"
	StepUnapproved Outcome = "unapproved"
	StepStalled    Outcome = "stalled"
	StepSkipped    Outcome = "skipped" // it comes after one that is not done
)

// The reasons for a stall.
const (
	StallUnknownCrow Stall = "unknown_crow"
	StallBadRelay    Stall = "bad_relay"
	StallBadPlan     Stall = "bad_plan"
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
