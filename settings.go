package crows

import (
	"maps"
	"slices"
)

// Settings are what can change while a flock runs. They are swapped whole, so that nothing ever
// sees half of a change.
type Settings struct {
	Guardrails Guardrails
	Providers  []Provider                // the first serves the crows that name none
	Prices     map[string]Price          // by model name
	Tools      map[string][]RunnableTool // by the name that crows list them under
	Embedding  Embedding
}

// Configure replaces the flock's settings, for every call from now on. If they make no sense, it
// keeps the old ones.
func (f *Flock) Configure(s Settings) error {
	if err := f.ownerOnly("change the settings"); err != nil {
		return err
	}
	if err := s.Guardrails.Validate(); err != nil {
		return err
	}
	for _, p := range s.Providers {
		if err := p.check(s.Guardrails); err != nil {
			return err
		}
	}
	if err := s.checkEmbedding(); err != nil {
		return err
	}
	s.Tools = maps.Clone(s.Tools)
	for name, tools := range s.Tools {
		if err := checkTools(name, tools); err != nil {
			return err
		}
		s.Tools[name] = slices.Clone(tools)
	}
	s.Guardrails = s.Guardrails.withDefaults()
	s.Providers, s.Prices = slices.Clone(s.Providers), maps.Clone(s.Prices)
	if old := f.settings.Swap(&s); old != nil && !f.plugs.Idle { // a job that fails may work with these
		if err := f.embedAll(); err != nil {
			f.log.Warn("embedding starts with each nest's next message, since the store failed", "error", err)
		}
	}
	return nil
}

// SetProviders replaces the flock's brains, and keeps its other settings.
func (f *Flock) SetProviders(providers ...Provider) error {
	s := *f.settings.Load()
	s.Providers = providers
	return f.Configure(s)
}

// Guardrails gives the flock's limits.
func (f *Flock) Guardrails() Guardrails { return f.limits() }

func (c *core) limits() Guardrails { return c.settings.Load().Guardrails }
