package crows

import (
	"math"
	"time"

	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/turn/call"
)

// Guardrails are the limits that every model call passes. Start from DefaultGuardrails.
type Guardrails struct {
	MaxCrowsInFlight int // model calls at once; further turns wait
	MurderSize       int // crows in a murder, and in a conspiracy while MaxConspiracy is 0
	MaxConspiracy    int // crows in a conspiracy

	TurnTimeout       time.Duration // from a turn's first slot, waits for approval aside
	MaxAttempts       int           // model calls tried for one answer
	MaxCallsPerThread int           // failed calls and tool steps included

	// Limits on a UTC day's use; 0 means none. DailyCost is in the currency of the prices.
	DailyTokens          int
	DailyCost            float64
	DailyTokensPerPerson int

	MaxHops   int // relays in one thread
	MaxRounds int // rounds of one conspiracy

	// Of one workflow. Each item of a step for each counts as a step.
	MaxSteps            int
	MaxCallsPerWorkflow int // in place of MaxCallsPerThread

	ContextTokens  int // a prompt and its reply together
	MaxReplyTokens int

	MaxBacklog         int // open turns; further requests are refused
	MaxBodyBytes       int // of one message's text
	MaxAttachmentBytes int // of one message's attachments together
	MaxDocumentBytes   int // of one document
}

// DefaultGuardrails gives limits that suit one person with a hosted model.
func DefaultGuardrails() Guardrails {
	return Guardrails{
		MaxCrowsInFlight:    4,
		MurderSize:          3,
		TurnTimeout:         5 * time.Minute,
		MaxAttempts:         4,
		MaxCallsPerThread:   40,
		MaxHops:             3,
		MaxRounds:           3,
		MaxSteps:            50,
		MaxCallsPerWorkflow: 500,
		ContextTokens:       16_000,
		MaxReplyTokens:      4096,
		MaxBacklog:          10_000,
		MaxBodyBytes:        256 << 10,
		MaxAttachmentBytes:  10 << 20,
		MaxDocumentBytes:    50 << 20,
	}
}

// Validate names the first senseless value.
func (g Guardrails) Validate() error {
	for _, limit := range []struct {
		name         string
		value, least int
	}{
		{"MaxCrowsInFlight", g.MaxCrowsInFlight, 1},
		{"MurderSize", g.MurderSize, 1},
		{"MaxConspiracy", g.MaxConspiracy, 0},
		{"MaxAttempts", g.MaxAttempts, 1},
		{"MaxCallsPerThread", g.MaxCallsPerThread, 1},
		{"DailyTokens", g.DailyTokens, 0},
		{"DailyTokensPerPerson", g.DailyTokensPerPerson, 0},
		{"MaxHops", g.MaxHops, 1},
		{"MaxRounds", g.MaxRounds, 1},
		{"MaxSteps", g.MaxSteps, 1},
		{"MaxCallsPerWorkflow", g.MaxCallsPerWorkflow, 1},
		{"ContextTokens", g.ContextTokens, 1},
		{"MaxReplyTokens", g.MaxReplyTokens, 1},
		{"MaxBacklog", g.MaxBacklog, 1},
		{"MaxBodyBytes", g.MaxBodyBytes, 1},
		{"MaxAttachmentBytes", g.MaxAttachmentBytes, 0},
		{"MaxDocumentBytes", g.MaxDocumentBytes, 1},
	} {
		if limit.value < limit.least {
			return refusal.New(refusal.Invalid, "%s is %d; set it to %d or more", limit.name, limit.value, limit.least)
		}
	}
	switch {
	case g.TurnTimeout <= 0:
		return refusal.New(refusal.Invalid, "TurnTimeout is %s; set it to a time such as 5m", g.TurnTimeout)
	case g.DailyCost < 0 || math.IsNaN(g.DailyCost) || math.IsInf(g.DailyCost, 0):
		return refusal.New(refusal.Invalid, "DailyCost is %v; set it to an amount, or to 0 for no limit", g.DailyCost)
	}
	return call.CheckContext(g.ContextTokens, g.MaxReplyTokens)
}
