package config

import (
	"cmp"
	"context"
	"fmt"

	"crows.example/crows"
	"crows.example/crows/anthropic"
	"crows.example/crows/openai"
)

// Brains gives the providers as a flock takes them. It contacts nobody.
func (c *Config) Brains() []crows.Provider {
	brains := make([]crows.Provider, len(c.Providers))
	for i, p := range c.Providers {
		brains[i] = p.forFlock()
	}
	return brains
}

func (p Provider) forFlock() crows.Provider {
	return crows.Provider{
		Name:              p.Name,
		Brain:             p.brain(),
		Model:             p.Model,
		Temperature:       cmp.Or(p.temperature, p.preset().temperature),
		ContextTokens:     p.limits.context,
		MaxReplyTokens:    p.limits.reply,
		WindowTokens:      p.limits.realWindow,
		MaxInFlight:       p.maxInFlight,
		RequestsPerMinute: p.requestsPerMinute,
	}
}

// limits are a provider's, in tokens. One is 0 where the guardrails' value holds, so that a stall
// names the setting that binds.
type limits struct{ context, reply, realWindow int }

func (c *Config) limitsOf(p Provider) (l limits, err error) {
	set := p.window.over(c.window)
	if l.context, l.reply, err = set.fit(p.preset().window); err != nil {
		return l, err
	}
	if p.window.context == 0 && l.context == c.Guardrails.ContextTokens {
		l.context = 0
	}
	if p.window.reply == 0 && l.reply == c.Guardrails.MaxReplyTokens {
		l.reply = 0
	}
	if set.context == 0 {
		l.realWindow = p.vendor().realWindow
	}
	return l, nil
}

// vendor gives whose models a provider serves, also through a gateway, if that is known. The first
// preset stands for any compatible server, so there the address alone tells.
func (p Provider) vendor() Preset {
	if vendor, ok := vendorAt(p.BaseURL); ok || p.Preset == presets[0].Name {
		return vendor
	}
	return p.preset()
}

type brain interface {
	crows.Brain
	Models(context.Context) ([]string, error)
}

func (p Provider) brain() brain {
	switch {
	case p.key == "" && p.keyVariable != "":
		return keyless{&crows.Fault{
			Message: fmt.Sprintf("there is no key for %s", p.BaseURL),
			Advice:  fmt.Sprintf("Give one when you connect the model, or set %s and start Crows again.", p.keyVariable),
		}}
	case p.unsetVariable != "":
		return keyless{&crows.Fault{
			Message: fmt.Sprintf("a header for %s needs the variable %s", p.BaseURL, p.unsetVariable),
			Advice:  fmt.Sprintf("Set %s to one line of text, and start Crows again.", p.unsetVariable),
		}}
	case p.preset().messagesAPI:
		return anthropic.New(anthropic.Config{BaseURL: p.BaseURL, APIKey: p.key, IdleTimeout: p.idleTimeout}).WithHeaders(p.sent)
	default:
		return openai.New(openai.Config{
			BaseURL: p.BaseURL, APIKey: p.key, API: p.api, IdleTimeout: p.idleTimeout,
			MaxTokensField: p.maxTokensField, EffortField: p.vendor().effortField,
		}).WithHeaders(p.sent)
	}
}

// keyless stands in for a provider whose secret is missing. That must not stop the start, since the
// other providers still work, and no prompt should travel only to be turned away.
type keyless struct{ fault *crows.Fault }

func (k keyless) Think(context.Context, crows.Call) (crows.Reply, error) {
	return crows.Reply{}, k.fault
}
func (k keyless) Models(context.Context) ([]string, error) { return nil, k.fault }

func (k keyless) Embed(context.Context, string, []string) ([][]float32, int64, error) {
	return nil, 0, k.fault
}
