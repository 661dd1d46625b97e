package config

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/words"
)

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

// over fills c's gaps from a weaker source of settings, unless the two name different providers.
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
	p, isEntry := named(c.entries, cmp.Or(ch.provider, "default"))
	preset, isPreset := findPreset(ch.provider)
	switch {
	case isEntry:
	case isPreset:
		p = Provider{Name: preset.Name, Preset: preset.Name, BaseURL: preset.BaseURL}
	case ch.provider != "":
		names := append(presetNames(), words.Each(c.entries, func(p Provider) string { return p.Name })...)
		return p, ch.providerFrom.errorf("%s is %.60q, which is neither a preset nor under providers; %s", ch.providerFrom.name, ch.provider, nearest(ch.provider, names))
	case ch.baseURL == "" && len(c.entries) > 0:
		p = c.entries[0]
	default:
		p = Provider{Name: "default", Preset: presets[0].Name, BaseURL: presets[0].BaseURL}
	}
	if address := p.preset().address(ch.baseURL); ch.baseURL != "" && address != p.BaseURL {
		p.BaseURL, p.key, p.keyVariable, p.headers = address, "", "", nil
	}
	p.key, p.Model, p.temperature = cmp.Or(ch.key, p.key), cmp.Or(ch.model, p.Model), cmp.Or(ch.temperature, p.temperature)
	return p, nil
}
