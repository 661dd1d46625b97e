package record

import (
	"time"
)

// Limits are the root package's Guardrails, as the packages below it get them. That type says what each
// field means, and the compiler keeps the two alike.
type Limits struct {
	MaxCrowsInFlight, MurderSize, MaxConspiracy int

	TurnTimeout                    time.Duration
	MaxAttempts, MaxCallsPerThread int

	DailyTokens          int
	DailyCost            float64
	DailyTokensPerPerson int

	MaxHops, MaxRounds, MaxSteps, MaxCallsPerWorkflow int
	ContextTokens, MaxReplyTokens                     int

	MaxBacklog, MaxBodyBytes, MaxAttachmentBytes, MaxDocumentBytes int
}

// ConspiracyCap gives the most crows that a conspiracy invites, and the setting that says so.
func (g Limits) ConspiracyCap() (int, string) {
	if g.MaxConspiracy > 0 {
		return g.MaxConspiracy, "MaxConspiracy"
	}
	return g.MurderSize, "MurderSize"
}

// HasDailyLimit reports whether calls must reserve what they may use.
func (g Limits) HasDailyLimit() bool {
	return g.DailyTokens > 0 || g.DailyCost > 0 || g.DailyTokensPerPerson > 0
}

// CallCap gives the most model calls of a thread, and the setting that says so.
func (g Limits) CallCap(t Thread) (int, string) {
	if t.Root().Mode == AsWorkflow {
		return g.MaxCallsPerWorkflow, "MaxCallsPerWorkflow"
	}
	return g.MaxCallsPerThread, "MaxCallsPerThread"
}
