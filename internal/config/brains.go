package config

import (
	"cmp"
	"context"
	"fmt"

	"crows.example/crows"
	"crows.example/crows/anthropic"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/openai"
)

// Settings gives what a flock can take while it runs.
func (c *Config) Settings() crows.Settings {
	return crows.Settings{Guardrails: c.Guardrails, Providers: c.Brains(), Prices: c.Prices, Tools: c.Tools, Embedding: c.Embedding}
}

// Brains gives the providers as a flock takes them. It contacts nobody.
func (c *Config) Brains() []crows.Provider { return words.Each(c.Providers, Provider.forFlock) }

func (p Provider) forFlock() crows.Provider {
	return crows.Provider{
		Name:              p.Name,
		Brain:             p.brain(),
		Model:             p.Model,
		Temperature:       cmp.Or(p.temperature, p.preset().temperature),
		ContextTokens:     p.limits.context,
		MaxReplyTokens:    p.limits.reply,
		WindowTokens:      p.limits.modelContext,
		LongReplyTokens:   p.limits.longReply,
		MaxInFlight:       p.maxInFlight,
		RequestsPerMinute: p.requestsPerMinute,
	}
}

// limits are a provider's sizes, in tokens. A size that comes from the guardrails is left at 0, so
// that a stall tells the user to raise the guardrail and not the provider's setting.
type limits struct{ context, reply, modelContext, longReply int }

// hostedReply is what a vendor's model may take for a reply, since it thinks within that limit.
const hostedReply = 32_000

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
		l.modelContext = p.vendor().modelContext
	}
	if set.reply == 0 && p.vendor().NeedsKey {
		l.longReply = hostedReply
	}
	return l, nil
}

// vendor gives the preset of whoever makes a provider's models: by the address if that is a vendor's,
// else by the provider's preset. The preset openai alone proves nothing, since any server may use it.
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
		return missingSecret{&crows.Fault{
			Message: fmt.Sprintf("there is no key for %s", p.BaseURL),
			Advice:  fmt.Sprintf("Give one when you connect the model, or set %s and start Crows again.", p.keyVariable),
		}}
	case p.unsetVariable != "":
		return missingSecret{&crows.Fault{
			Message: fmt.Sprintf("a header for %s needs the variable %s", p.BaseURL, p.unsetVariable),
			Advice:  fmt.Sprintf("Set %s to one line of text, and start Crows again.", p.unsetVariable),
		}}
	case p.preset().messagesAPI:
		return anthropic.New(anthropic.Config{BaseURL: p.BaseURL, APIKey: p.key, IdleTimeout: p.idleTimeout}).WithHeaders(p.sent)
	default:
		return openai.New(openai.Config{
			BaseURL: p.BaseURL, APIKey: p.key, API: p.api, IdleTimeout: p.idleTimeout,
			MaxTokensField: p.maxTokensField, EffortField: p.vendor().effortField,
			SchemaBlocksTools: !p.preset().NeedsKey, // local servers force every token into the schema
		}).WithHeaders(p.sent)
	}
}

// missingSecret stands in for a provider whose secret is missing. That must not stop the start, since the
// other providers still work, and no prompt should travel only to be turned away.
type missingSecret struct{ fault *crows.Fault }

func (k missingSecret) Think(context.Context, crows.Call) (crows.Reply, error) {
	return crows.Reply{}, k.fault
}
func (k missingSecret) Models(context.Context) ([]string, error) { return nil, k.fault }

func (k missingSecret) Embed(context.Context, string, []string) ([][]float32, int64, error) {
	return nil, 0, k.fault
}
