package crows

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"crows.example/crows/internal/words"
)

// Provider is a named brain with its own limits. A limit of 0 means the guardrails' value, or none.
type Provider struct {
	Name  string
	Brain Brain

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
}

// Price is what a million tokens of a model cost.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// For input that is read from a provider's cache, and written to it. 0 means as Input.
	CachedInput float64 `json:"cached_input,omitempty"`
	CacheWrite  float64 `json:"cache_write,omitempty"`
}

func (p Price) of(input, output int64) float64 {
	return (p.Input*float64(input) + p.Output*float64(output)) / 1e6
}

// SetProviders replaces the flock's brains, for every call from now on. The first serves the
// crows that name no provider.
func (f *Flock) SetProviders(providers ...Provider) error {
	if err := f.ownerOnly("change the providers"); err != nil {
		return err
	}
	providers = slices.Clone(providers)
	for i := range providers {
		if err := providers[i].complete(f.limits); err != nil {
			return err
		}
	}
	f.providers.Store(&providers)
	return nil
}

// complete fills in the guardrails' values, and checks the result.
func (p *Provider) complete(g Guardrails) error {
	p.Name = cmp.Or(p.Name, "default")
	p.ContextTokens = cmp.Or(p.ContextTokens, g.ContextTokens)
	p.MaxReplyTokens = cmp.Or(p.MaxReplyTokens, g.MaxReplyTokens)
	if p.Brain == nil {
		return refuse(CodeInvalid, "the provider %s has no Brain; give it one", p.Name)
	}
	if min(p.ContextTokens, p.MaxReplyTokens, p.MaxInFlight, p.RequestsPerMinute) < 0 {
		return refuse(CodeInvalid, "the provider %s has a negative limit; use 0 for none", p.Name)
	}
	if err := cmp.Or(checkContext(p.ContextTokens, p.MaxReplyTokens), checkTemperature(p.Temperature)); err != nil {
		return refuse(CodeInvalid, "the provider %s: %v", p.Name, err)
	}
	return nil
}

// promptTokens is the part of the context that is not kept for the reply.
func (p Provider) promptTokens() int { return p.ContextTokens - p.MaxReplyTokens }

func (p Provider) spacing() time.Duration {
	if p.RequestsPerMinute == 0 {
		return 0
	}
	return time.Minute / time.Duration(p.RequestsPerMinute)
}

// providerFor gives the provider that a crow thinks with, with the crow's own settings applied.
func (f *Flock) providerFor(crow Crow) (Provider, error) {
	providers := *f.providers.Load()
	i := slices.IndexFunc(providers, func(p Provider) bool { return crow.Provider == "" || words.Same(p.Name, crow.Provider) })
	switch {
	case i >= 0:
		p := providers[i]
		p.Model, p.Temperature = cmp.Or(crow.Model, p.Model), cmp.Or(crow.Temperature, p.Temperature)
		return p, nil
	case f.dryRun:
		return f.noProvider(), nil
	case crow.Provider != "":
		return Provider{}, &stall{StallNoModel, fmt.Sprintf("I am set to use the provider %q, which is not configured. Add it under providers in crows.yaml, or change my provider, then retry.", crow.Provider)}
	default:
		return Provider{}, &stall{StallNoModel, "No model is connected yet. Connect one on the page, or set CROWS_BASE_URL and CROWS_MODEL, then retry."}
	}
}

// noProvider sizes a prompt that no model will get.
func (f *Flock) noProvider() Provider {
	return Provider{ContextTokens: f.limits.ContextTokens, MaxReplyTokens: f.limits.MaxReplyTokens}
}
