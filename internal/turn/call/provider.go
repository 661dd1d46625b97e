package call

import (
	"cmp"
	"fmt"
	"time"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

// Provider is a named brain with its own limits. A limit of 0 means the guardrails' value, or none.
type Provider struct {
	Name  string
	Brain brain.Brain

	// For crows that name none. A nil Temperature sends none, which many hosted models demand.
	Model       string
	Temperature *float64

	ContextTokens     int
	MaxReplyTokens    int
	MaxInFlight       int
	RequestsPerMinute int // calls are spread evenly over the minute

	// WindowTokens is the model's real context, where that is more than ContextTokens. What a turn
	// cannot do without may use it; history never does.
	WindowTokens int
	// LongReplyTokens, where it is more than MaxReplyTokens, is what a reply may take, so that a model
	// can think and still answer. Only MaxReplyTokens of it count toward ContextTokens.
	LongReplyTokens int
}

// ReplyTokens gives the most that a reply may take.
func (p Provider) ReplyTokens() int { return max(p.MaxReplyTokens, p.LongReplyTokens) }

// Price is what a million tokens of a model cost.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// For input that is read from a provider's cache, and written to it. 0 means as Input.
	CachedInput float64 `json:"cached_input,omitempty"`
	CacheWrite  float64 `json:"cache_write,omitempty"`
}

// of gives what a call costs. The tokens that were read from a cache and written to one are part of its input.
func (p Price) of(input, output, cached, written int64) float64 {
	cached = min(max(cached, 0), input)
	written = min(max(written, 0), input-cached)
	return (p.Input*float64(input-cached-written) + cmp.Or(p.CachedInput, p.Input)*float64(cached) +
		cmp.Or(p.CacheWrite, p.Input)*float64(written) + p.Output*float64(output)) / 1e6
}

// within gives the provider with the guardrails' values where it has none of its own.
func within(p Provider, g record.Limits) Provider {
	p.Name = cmp.Or(p.Name, "default")
	p.ContextTokens = cmp.Or(p.ContextTokens, g.ContextTokens)
	p.MaxReplyTokens = cmp.Or(p.MaxReplyTokens, g.MaxReplyTokens)
	return p
}

// Checked refuses a senseless provider, or gives it with the guardrails' values where it has none of its own.
func Checked(p Provider, g record.Limits) (Provider, error) {
	p = within(p, g)
	if p.Brain == nil {
		return p, refusal.New(refusal.Invalid, "the provider %s has no Brain; give it one", p.Name)
	}
	if min(p.ContextTokens, p.MaxReplyTokens, p.WindowTokens, p.LongReplyTokens, p.MaxInFlight, p.RequestsPerMinute) < 0 {
		return p, refusal.New(refusal.Invalid, "the provider %s has a negative limit; use 0 for none", p.Name)
	}
	err := CheckContext(p.ContextTokens, p.MaxReplyTokens)
	if err == nil {
		err = valid.Temperature(p.Temperature)
	}
	if err != nil {
		return p, refusal.New(refusal.Invalid, "the provider %s: %v", p.Name, err)
	}
	return p, nil
}

// Spacing gives the least time between two calls to a provider.
func Spacing(p Provider) time.Duration {
	if p.RequestsPerMinute == 0 {
		return 0
	}
	return time.Minute / time.Duration(p.RequestsPerMinute)
}

// provider gives the provider that a crow names, or else the first, as it was configured.
func (s *Settings) provider(crow record.Crow) (Provider, bool) {
	for _, p := range s.Providers {
		if crow.Provider == "" || words.Same(within(p, s.Limits).Name, crow.Provider) {
			return p, true
		}
	}
	return Provider{}, false
}

// HasProvider reports whether one of this name is connected.
func (s *Settings) HasProvider(name string) bool {
	_, found := s.provider(record.Crow{Provider: name})
	return found
}

// ProviderFor gives the provider that a crow thinks with, with the crow's own settings applied.
func (s *Settings) ProviderFor(crow record.Crow) (Provider, error) {
	p, found := s.provider(crow)
	switch {
	case found, s.DryRun:
		p.Model, p.Temperature = cmp.Or(crow.Model, p.Model), cmp.Or(crow.Temperature, p.Temperature)
		return within(p, s.Limits), nil
	case crow.Provider != "":
		return p, stall.New(record.StallNoModel, fmt.Sprintf("I am set to use the provider %q, which is not configured. Add it under providers in crows.yaml, or change my provider, then retry.", crow.Provider))
	default:
		return p, stall.New(record.StallNoModel, "No model is connected yet. Connect one on the page, or set CROWS_BASE_URL and CROWS_MODEL, then retry.")
	}
}

// SizeFor gives the size of a crow's prompts, also where it has no model.
func (s *Settings) SizeFor(crow record.Crow) prompt.Size {
	p, _ := s.provider(crow)
	p = within(p, s.Limits)
	return prompt.Size{Context: p.ContextTokens, Reply: p.MaxReplyTokens, Window: p.WindowTokens}
}

// SettingNames gives the settings that bind a crow's context and its reply, as a stall names them.
func (s *Settings) SettingNames(crow record.Crow) (context, reply string) {
	p, _ := s.provider(crow)
	context, reply = "ContextTokens", "MaxReplyTokens"
	of := " of the provider " + within(p, s.Limits).Name
	if p.ContextTokens > 0 || p.WindowTokens > s.Limits.ContextTokens {
		context = "context_tokens" + of
	}
	if p.ReplyTokens() > 0 {
		reply = "max_reply_tokens" + of
	}
	return context, reply
}

// CheckContext refuses a reply that leaves no room for a prompt.
func CheckContext(context, reply int) error {
	if reply >= context {
		return refusal.New(refusal.Invalid, "MaxReplyTokens (%d) leaves no room for a prompt in ContextTokens (%d); lower the first or raise the second", reply, context)
	}
	return nil
}
