package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"crows.example/crows/internal/words"
)

// Provider is a model server, with its preset's values filled in. Its JSON holds no key.
type Provider struct {
	Name    string `json:"name"`
	Preset  string `json:"preset"`
	BaseURL string `json:"base_url"`
	Model   string `json:"model"`
	HasKey  bool   `json:"has_key"`

	key, keyVariable  string
	temperature       *float64
	window            window
	maxInFlight       int
	requestsPerMinute int
	maxTokensField    string
	idleTimeout       time.Duration
}

func (p *Provider) keys() keys {
	return keys{
		"preset":              presetName(&p.Preset),
		"base_url":            webAddress(&p.BaseURL, exampleBaseURL),
		"api_key":             secret(&p.key),
		"api_key_env":         variableName(&p.keyVariable),
		"model":               plainText(&p.Model),
		"temperature":         temperature(&p.temperature),
		"context_tokens":      p.window.readContext,
		"max_reply_tokens":    p.window.readReply,
		"max_in_flight":       p.readMaxInFlight,
		"requests_per_minute": whole(&p.requestsPerMinute, 0),
		"max_tokens_field":    maxTokensField(&p.maxTokensField),
		"idle_timeout":        duration(&p.idleTimeout),
	}
}

// unlimited is a max_in_flight that the user set to 0, which a preset's limit must not replace.
const unlimited = -1

func (p *Provider) readMaxInFlight(s setting) error {
	err := whole(&p.maxInFlight, 0)(s)
	p.maxInFlight = cmp.Or(p.maxInFlight, unlimited)
	return err
}

func presetName(into *string) reader {
	return single(func(s setting, text string) error {
		preset, ok := findPreset(text)
		if !ok {
			return s.errorf("%s is %.60q, which is no preset; %s", s.name, text, nearest(text, presetNames()))
		}
		*into = preset.Name
		return nil
	})
}

var variableForm = regexp.MustCompile(`^\$?\{?([A-Z_][A-Z0-9_]*|[a-z_]+)\}?$`)

// variableName never quotes its value, which by a common slip is the key itself.
func variableName(into *string) reader {
	return single(func(s setting, text string) error {
		parts := variableForm.FindStringSubmatch(text)
		if parts == nil {
			return s.errorf("%s must name a variable, such as WORK_API_KEY; a key itself goes in api_key", s.name)
		}
		*into = parts[1]
		return nil
	})
}

func temperature(into **float64) reader {
	return single(func(s setting, text string) error {
		n, ok := number(text)
		if !ok || n > 2 {
			return s.senseless("a number from 0 to 2, such as 0.2")
		}
		*into = &n
		return nil
	})
}

func maxTokensField(into *string) reader {
	return single(func(s setting, text string) error {
		if *into = strings.ToLower(text); *into != "max_tokens" && *into != "max_completion_tokens" {
			return s.senseless("max_tokens or max_completion_tokens")
		}
		return nil
	})
}

func (c *Config) readProviders(s setting) error {
	return s.each(words.Key, func(name string, s setting) error {
		p := Provider{Name: strings.TrimSpace(name)}
		if err := p.keys().read(s); err != nil {
			return err
		}
		preset, named := findPreset(cmp.Or(p.Preset, p.Name))
		if !named {
			preset = presets[0]
		}
		owner, isVendors := first(presets, func(v Preset) bool { return v.NeedsKey && v.keyVariable == p.keyVariable })
		switch {
		case p.Name == "":
			return s.errorf("a provider has no name; give it one, such as local")
		case !named && p.BaseURL == "":
			return s.errorf("%s does not say where the model is; give it a preset or a base_url", s.name)
		case p.key != "" && p.keyVariable != "":
			return s.errorf("%s has both api_key and api_key_env; keep one of the two", s.name)
		case isVendors && origin(owner.BaseURL) != origin(preset.address(p.BaseURL)):
			return s.errorf("%s would send %s elsewhere than %s; put this server's key in a variable of another name", s.name, p.keyVariable, origin(owner.BaseURL))
		}
		p.Preset, p.BaseURL = preset.Name, preset.address(p.BaseURL)
		c.entries = append(c.entries, p)
		return nil
	})
}

// choice is what one source of settings says of the default model.
type choice struct {
	provider, baseURL, key, model string
	temperature                   *float64
	providerFrom                  setting
}

func (c *choice) readProvider(s setting) error {
	c.providerFrom = s
	return plainText(&c.provider)(s)
}

// over fills c's gaps from a weaker source, unless that one speaks of another provider.
func (c choice) over(weaker choice) choice {
	if c.provider == "" {
		c.provider, c.providerFrom = weaker.provider, weaker.providerFrom
	} else if weaker.provider != "" && looseKey(weaker.provider) != looseKey(c.provider) {
		return c
	}
	c.baseURL, c.key, c.model = cmp.Or(c.baseURL, weaker.baseURL), cmp.Or(c.key, weaker.key), cmp.Or(c.model, weaker.model)
	c.temperature = cmp.Or(c.temperature, weaker.temperature)
	return c
}

// NamesModel reports whether any setting names a provider, its address or a model, usable or not.
func (c *Config) NamesModel() bool {
	return len(c.Providers) > 0 || c.given.over(c.saved).model != ""
}

func (c *Config) resolveProviders() error {
	chosen, err := c.defaultProvider()
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(c.entries), func(p Provider) bool { return words.Same(p.Name, chosen.Name) })
	for _, p := range append([]Provider{chosen}, others...) {
		if p, err = c.complete(p); err != nil {
			return err
		}
		c.Providers = append(c.Providers, p)
	}
	// Nobody chose an address: there is a model only if OpenAI's key and a model's name are both given.
	if all := c.given.over(c.saved); all.provider+all.baseURL == "" && len(c.entries) == 0 && (!c.Providers[0].HasKey || all.model == "") {
		c.Providers = nil
	}
	return nil
}

func (c *Config) defaultProvider() (Provider, error) {
	saved, err := c.pick(c.saved)
	if err != nil {
		return Provider{}, err
	}
	merged := c.given.over(c.saved)
	p, err := c.pick(merged)
	if err != nil || c.saved.provider+c.saved.baseURL == "" || p.BaseURL == saved.BaseURL {
		return p, err
	}
	// The file's key was saved for the file's address.
	merged.key = c.given.key
	return c.pick(merged)
}

// pick gives the provider that a choice names, changed as the choice says.
func (c *Config) pick(ch choice) (Provider, error) {
	p, isEntry := first(c.entries, func(p Provider) bool { return words.Same(p.Name, cmp.Or(ch.provider, "default")) })
	preset, isPreset := findPreset(ch.provider)
	switch {
	case isEntry:
	case isPreset:
		p = Provider{Name: preset.Name, Preset: preset.Name, BaseURL: preset.BaseURL}
	case ch.provider != "":
		names := presetNames()
		for _, entry := range c.entries {
			names = append(names, entry.Name)
		}
		return p, ch.providerFrom.errorf("%s is %.60q, which is neither a preset nor under providers; %s", ch.providerFrom.name, ch.provider, nearest(ch.provider, names))
	case ch.baseURL == "" && len(c.entries) > 0:
		p = c.entries[0]
	default:
		p = Provider{Name: "default", Preset: presets[0].Name, BaseURL: presets[0].BaseURL}
	}
	if address := p.preset().address(ch.baseURL); ch.baseURL != "" && address != p.BaseURL {
		p.BaseURL, p.key, p.keyVariable = address, "", ""
	}
	p.key, p.Model, p.temperature = cmp.Or(ch.key, p.key), cmp.Or(ch.model, p.Model), cmp.Or(ch.temperature, p.temperature)
	return p, nil
}

// complete fills in the key and the limits that a provider does not set itself.
func (c *Config) complete(p Provider) (_ Provider, err error) {
	if vendor, ok := vendorAt(p.BaseURL); ok {
		p.keyVariable = cmp.Or(p.keyVariable, vendor.keyVariable)
	}
	if variable := given(p.keyVariable, c.getenv(p.keyVariable)); p.key == "" && p.keyVariable != "" && variable.kind != empty {
		if err := secret(&p.key)(variable); err != nil {
			return p, err
		}
	}
	p.HasKey = p.key != ""
	p.maxInFlight = max(0, cmp.Or(p.maxInFlight, p.preset().maxInFlight))
	p.window.context, p.window.reply, err = p.window.over(c.window).fit(p.preset().window)
	return p, err
}

func (p Provider) preset() Preset {
	preset, _ := findPreset(p.Preset)
	return preset
}
