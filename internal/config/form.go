package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

// Form describes a provider. Where that is a configured one, what the form leaves out stays as it
// is, but a key and headers never follow it to another address.
type Form struct {
	Preset  string `json:"preset,omitempty"`
	BaseURL string `json:"base_url,omitempty"`
	APIKey  string `json:"api_key,omitempty"`
	Model   string `json:"model,omitempty"`

	Name    string            `json:"name,omitempty" doc:"Without one, the provider at this address is meant, or else a new one."`
	Details map[string]string `json:"details,omitempty" doc:"temperature, context_tokens, max_reply_tokens, max_in_flight, requests_per_minute or api, as crows.yaml spells them. An empty one is unset."`
	Default bool              `json:"default,omitempty" doc:"Make it the provider of crows that name none."`
}

// details are the further keys of a provider that a form may set. None is a secret.
var details = []string{"temperature", "context_tokens", "max_reply_tokens", "max_in_flight", "requests_per_minute", "api"}

// Listing is the providers, the default first, and the presets. It holds no key and no header.
type Listing struct {
	Providers []Provider                   `json:"providers"`
	Presets   []Preset                     `json:"presets"`
	Details   map[string]map[string]string `json:"details" doc:"By provider, those that are set, and api_key_env where a variable holds the key."`
	Fixed     map[string]string            `json:"fixed" doc:"By key, the variable or flag that decides it for the default provider."`
	FileStatus
}

// List gives the providers and the presets.
func (c *Connector) List() Listing {
	s := c.state.Load()
	listing := Listing{append([]Provider{}, s.config.Providers...), slices.Clone(presets), map[string]map[string]string{}, s.config.fixed(), c.status(s)}
	for _, p := range s.config.Providers {
		set := map[string]string{}
		for _, key := range details {
			if text := s.config.written.at(path{"providers", p.Name, key}).text; text != "" {
				set[key] = text
			}
		}
		if p.temperature != nil {
			set["temperature"] = strconv.FormatFloat(*p.temperature, 'f', -1, 64)
		}
		if p.HasKey && p.key == strings.TrimSpace(s.config.getenv(p.keyVariable)) {
			set["api_key_env"] = p.keyVariable
		}
		listing.Details[p.Name] = set
	}
	return listing
}

// fixed gives, by key, what outside the file decides the default provider.
func (c *Config) fixed() map[string]string {
	flags := map[string]string{"provider": c.flags.Provider, "base_url": c.flags.BaseURL, "model": c.flags.Model}
	names := map[string]string{}
	for _, key := range []string{"provider", "base_url", "api_key", "model", "temperature"} {
		if variable := c.variable(key); flags[key] != "" {
			names[key] = "--" + strings.ReplaceAll(key, "_", "-")
		} else if variable.kind != empty {
			names[key] = variable.name
		}
	}
	return names
}

// Models asks the form's provider for the names of its models.
func (c *Connector) Models(ctx context.Context, form Form) ([]string, error) {
	p, err := c.Current().fromForm(form)
	if err != nil {
		return nil, refusal(crows.CodeInvalid, err)
	}
	models, err := p.brain().Models(ctx)
	if fault, ok := errors.AsType[*crows.Fault](err); ok {
		sentences := fmt.Sprintf("Could not list the models: %s. %s", strings.TrimSuffix(fault.Message, "."), fault.Advice)
		return nil, &crows.Error{Code: crows.CodeInvalid, Message: strings.TrimSpace(sentences)}
	}
	return models, err
}

// Build gives the form's provider, for trial.View.Probe. It contacts nobody.
func (c *Connector) Build(form Form) (crows.Provider, error) {
	p, err := c.Current().fromForm(form)
	if err != nil {
		return crows.Provider{}, refusal(crows.CodeInvalid, err)
	}
	return p.forFlock(), nil
}

// read gives what a form says, checked, on top of p.
func (form Form) read(p Provider) (Provider, error) {
	fields := map[string]string{"preset": form.Preset, "base_url": form.BaseURL, "api_key": form.APIKey, "model": form.Model}
	for key, text := range form.Details {
		if !slices.Contains(details, key) {
			return p, fmt.Errorf("details has the unknown key %.60q; %s", key, nearest(key, details))
		}
		fields[key] = text
		p.unset(key)
	}
	err := p.keys().readFrom(func(key string) setting { return given(key, fields[key]) })
	p.BaseURL = p.preset().address(p.BaseURL)
	return p, err
}

// unset takes back a detail that shapes a single call.
func (p *Provider) unset(key string) {
	switch key {
	case "temperature":
		p.temperature = nil
	case "context_tokens":
		p.window.context = 0
	case "max_reply_tokens":
		p.window.reply = 0
	case "api":
		p.api = ""
	}
}

// fromForm gives the provider that a form describes. A key in the form must never reach an address
// that its writer did not mean, also where the providers have changed since the form was opened.
func (c *Config) fromForm(form Form) (Provider, error) {
	fresh, err := form.read(Provider{Name: strings.TrimSpace(form.Name), Preset: presets[0].Name})
	if err != nil {
		return fresh, err
	}
	if fresh.Name == "" {
		fresh.Name, form.Preset, form.BaseURL = c.nameFor(fresh), fresh.Preset, fresh.BaseURL
	}
	old, exists := named(c.Providers, fresh.Name)
	switch {
	case !exists && words.Blank(form.Preset+form.BaseURL):
		return Provider{}, refusal(crows.CodeNotFound, fmt.Errorf("%w; a new one needs a preset or a base_url", noProvider(fresh.Name)))
	case !exists:
		return c.complete(fresh)
	}
	p, err := form.read(old)
	if err != nil {
		return p, err
	}
	// Another preset brings its own address, unless the old one was chosen and no key is at stake.
	if p.Preset != old.Preset && words.Blank(form.BaseURL) && (fresh.key != "" || old.customAddress() == "") {
		p.BaseURL = fresh.BaseURL
	}
	if p.BaseURL != old.BaseURL {
		p.key, p.keyVariable, p.headers = fresh.key, "", nil
	}
	return c.complete(p)
}

// nameFor gives the name of the provider at p's address, or else one that is free.
func (c *Config) nameFor(p Provider) string {
	twin, _ := first(c.Providers, func(o Provider) bool { return o.BaseURL == p.BaseURL && o.Preset == p.Preset })
	neighbour, _ := first(c.Providers, func(o Provider) bool { return o.BaseURL == p.BaseURL })
	return cmp.Or(twin.Name, neighbour.Name, c.freeName(p.Preset))
}

func (c *Config) freeName(preset string) string {
	for n, name := 2, preset; ; n++ {
		if _, taken := named(c.Providers, name); !taken {
			return name
		}
		name = fmt.Sprintf("%s-%d", preset, n)
	}
}

func named(providers []Provider, name string) (Provider, bool) {
	return first(providers, func(p Provider) bool { return words.Same(p.Name, strings.TrimSpace(name)) })
}
