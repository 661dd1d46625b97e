package record

// The values that packages below the root tell apart. The root package gives them their public
// names, and says what they mean.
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

	Approve Judgement = "approve"
	Revise  Judgement = "revise"
	Reject  Judgement = "reject"

	StepDone       Outcome = "done"
	StepUnapproved Outcome = "unapproved"
	StepStalled    Outcome = "stalled"
	StepSkipped    Outcome = "skipped"

	StallBudget    Stall = "budget"
	StallCancelled Stall = "cancelled"

	Vote Verdict = "vote"

	TurnHeld     Activity = "held"
	TurnQueued   Activity = "queued"
	TurnThinking Activity = "thinking"
	TurnApproval Activity = "approval"
	TurnDone     Activity = "done"
)
