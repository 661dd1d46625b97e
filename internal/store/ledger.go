package store

import (
	"time"

	"crows.example/crows/internal/rules/record"
)

// Call is the record of one model call. It is unique by TurnKey, Epoch and Number.
type Call struct {
	record.TurnKey

	Epoch  int64
	Number int // among its turn's calls, from 0

	// System is stored once per distinct text, however many calls share it.
	System string
	// Output is what erasing the turn's message removes.
	Output CallOutput
	Facts  CallFacts
}

// CallOutput is what a model wrote.
type CallOutput struct {
	Reply     string `json:"reply,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
}

// CallFacts is the rest of a call's record. It holds no message's text.
type CallFacts struct {
	Crow         string        `json:"crow"`
	Provider     string        `json:"provider"`
	Model        string        `json:"model"`
	Layout       record.Layout `json:"layout"`
	InputTokens  int64         `json:"in,omitempty"`
	OutputTokens int64         `json:"out,omitempty"`
	CachedTokens int64         `json:"cached,omitempty"`
	Cost         float64       `json:"cost,omitempty"`
	Unpriced     bool          `json:"unpriced,omitempty"`
	StartedAt    time.Time     `json:"at"`
	Took         time.Duration `json:"took"`
	Error        string        `json:"error,omitempty"`
}

// Spend gives what the call adds to an account.
func (f CallFacts) Spend(account Account) Spend {
	s := Spend{Account: account, Calls: 1, InputTokens: f.InputTokens, OutputTokens: f.OutputTokens, Cost: f.Cost}
	if f.Unpriced {
		s.Unpriced = 1
	}
	return s
}

// Account is what usage is summed by. It holds names, so that it outlives what they name.
type Account struct {
	Day    string // UTC, as 2006-01-02
	Nest   string
	Crow   string
	Person string
}

// Spend is an account's use, or a change to it.
type Spend struct {
	Account

	Calls          int64
	Unpriced       int64 // of Calls, those whose model had no price
	InputTokens    int64
	OutputTokens   int64
	Cost           float64
	ReservedTokens int64 // by calls in flight, and by those that a crash cut off
	ReservedCost   float64
}

// Ledger holds calls and usage.
type Ledger interface {
	// AddCall records a call, unless it is there already.
	AddCall(Call) error
	// SaveCall replaces a recorded call's Output and Facts.
	SaveCall(Call) error
	// Calls gives a thread's calls, in any order.
	Calls(room, root int64) ([]Call, error)
	// LockBudget keeps every other caller of it waiting until this Write ends.
	LockBudget() error
	// AddSpend adds each figure, which may be negative, to its account.
	AddSpend(Spend) error
	// Spends gives the accounts from a day on, in order of day.
	Spends(since string) ([]Spend, error)
}
