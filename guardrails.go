package crows

import (
	"cmp"
	"math"
	"time"

	"crows.example/crows/internal/rules/record"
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

	// Of one workflow; 0 means the default. Each item of a step for each counts as a step.
	MaxSteps            int
	MaxCallsPerWorkflow int // in place of MaxCallsPerThread

	ContextTokens  int // a prompt and its reply together
	MaxReplyTokens int

	MaxBacklog         int // open turns; further requests are refused
	MaxBodyBytes       int // of one message's text
	MaxAttachmentBytes int // of one message's attachments together
	MaxDocumentBytes   int // of one document; 0 means the default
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
		MaxCallsPerWorkflow: 200,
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
		{"MaxSteps", g.MaxSteps, 0},
		{"MaxCallsPerWorkflow", g.MaxCallsPerWorkflow, 0},
		{"ContextTokens", g.ContextTokens, 1},
		{"MaxReplyTokens", g.MaxReplyTokens, 1},
		{"MaxBacklog", g.MaxBacklog, 1},
		{"MaxBodyBytes", g.MaxBodyBytes, 1},
		{"MaxAttachmentBytes", g.MaxAttachmentBytes, 0},
		{"MaxDocumentBytes", g.MaxDocumentBytes, 0},
	} {
		if limit.value < limit.least {
			return refuse(CodeInvalid, "%s is %d; set it to %d or more", limit.name, limit.value, limit.least)
		}
	}
	switch {
	case g.TurnTimeout <= 0:
		return refuse(CodeInvalid, "TurnTimeout is %s; set it to a time such as 5m", g.TurnTimeout)
	case g.DailyCost < 0 || math.IsNaN(g.DailyCost) || math.IsInf(g.DailyCost, 0):
		return refuse(CodeInvalid, "DailyCost is %v; set it to an amount, or to 0 for no limit", g.DailyCost)
	}
	return checkContext(g.ContextTokens, g.MaxReplyTokens)
}

func checkContext(context, reply int) error {
	if reply >= context {
		return refuse(CodeInvalid, "MaxReplyTokens (%d) leaves no room for a prompt in ContextTokens (%d); lower the first or raise the second", reply, context)
	}
	return nil
}

// conspiracyCap gives the most crows that a conspiracy invites, and the setting that says so.
func (g Guardrails) conspiracyCap() (int, string) {
	if g.MaxConspiracy > 0 {
		return g.MaxConspiracy, "MaxConspiracy"
	}
	return g.MurderSize, "MurderSize"
}

func (g Guardrails) hasDailyLimit() bool {
	return g.DailyTokens > 0 || g.DailyCost > 0 || g.DailyTokensPerPerson > 0
}

// withDefaults fills in the limits that a program may leave at 0 because it is older than they are.
func (g Guardrails) withDefaults() Guardrails {
	defaults := DefaultGuardrails()
	g.MaxSteps, g.MaxCallsPerWorkflow = cmp.Or(g.MaxSteps, defaults.MaxSteps), cmp.Or(g.MaxCallsPerWorkflow, defaults.MaxCallsPerWorkflow)
	g.MaxDocumentBytes = cmp.Or(g.MaxDocumentBytes, defaults.MaxDocumentBytes)
	return g
}

// callCap gives the most model calls of a thread, and the setting that says so.
func (g Guardrails) callCap(t record.Thread) (int, string) {
	if t.Root().Mode == AsWorkflow {
		return g.MaxCallsPerWorkflow, "MaxCallsPerWorkflow"
	}
	return g.MaxCallsPerThread, "MaxCallsPerThread"
}
