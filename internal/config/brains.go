package config

import (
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
		Temperature:       p.temperature,
		ContextTokens:     p.window.context,
		MaxReplyTokens:    p.window.reply,
		MaxInFlight:       p.maxInFlight,
		RequestsPerMinute: p.requestsPerMinute,
	}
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
	case p.preset().messagesAPI:
		return anthropic.New(anthropic.Config{BaseURL: p.BaseURL, APIKey: p.key, IdleTimeout: p.idleTimeout})
	default:
		return openai.New(openai.Config{BaseURL: p.BaseURL, APIKey: p.key, MaxTokensField: p.maxTokensField, IdleTimeout: p.idleTimeout})
	}
}

// keyless stands in for a provider whose key is missing. That must not stop the start, since the
// other providers still work, and no prompt should travel only to be turned away.
type keyless struct{ fault *crows.Fault }

func (k keyless) Think(context.Context, crows.Call) (crows.Reply, error) {
	return crows.Reply{}, k.fault
}
func (k keyless) Models(context.Context) ([]string, error) { return nil, k.fault }
