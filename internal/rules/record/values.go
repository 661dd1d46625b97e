package record

// The names and values that messages and turns have. The root package says what each means.
const (
	Owner = "owner"
	Quill = "Quill"

	Say     Kind = "say"
	Request Kind = "request"
	Claim   Kind = "claim"
	Deliver Kind = "deliver"

	Direct     Mode = "direct"
	Murder     Mode = "murder"
	Conspiracy Mode = "conspiracy"
	AsWorkflow Mode = "workflow"

	Vote  Verdict = "vote"
	Merge Verdict = "merge"
	Rank  Verdict = "rank"

	Approve Judgement = "approve"
	Revise  Judgement = "revise"
	Reject  Judgement = "reject"

	StepDone       Outcome = "done"
	StepUnapproved Outcome = "unapproved"
	StepStalled    Outcome = "stalled"
	StepSkipped    Outcome = "skipped"
	StepUnneeded   Outcome = "unneeded"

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

	TurnHeld     Activity = "held"
	TurnQueued   Activity = "queued"
	TurnThinking Activity = "thinking"
	TurnRetrying Activity = "retrying"
	TurnTool     Activity = "tool"
	TurnApproval Activity = "approval"
	TurnDone     Activity = "done"
)
