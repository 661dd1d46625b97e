package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows"
)

const maxProviderName = 64

// AddProvider is the change that saves a provider under a name that no other has.
func AddProvider(form Form) Change {
	return func(c *Config) (*Config, error) {
		name := strings.TrimSpace(form.Name)
		if taken, ok := named(c.Providers, name); ok {
			return nil, refusal(crows.CodeExists, fmt.Errorf("there is a provider named %s already; choose another name, or edit that one", taken.Name))
		}
		odd := func(r rune) bool { return r == '/' || !unicode.IsPrint(r) }
		if strings.Trim(name, ".") == "" || utf8.RuneCountInString(name) > maxProviderName || strings.ContainsFunc(name, odd) {
			return nil, fmt.Errorf("a provider needs a name of up to %d characters, without a /; give it one, such as local", maxProviderName)
		}
		return SaveProvider(form)(c)
	}
}

// EditProvider is the change that sets what a form holds, in the provider that it names.
func EditProvider(form Form) Change {
	return func(c *Config) (*Config, error) {
		if _, ok := named(c.Providers, form.Name); !ok {
			return nil, noProvider(form.Name)
		}
		return SaveProvider(form)(c)
	}
}

// SaveProvider is the change that adds or edits a provider, and leaves all others as they are.
func SaveProvider(form Form) Change {
	return func(c *Config) (*Config, error) {
		chosen := form.Default || len(c.Providers) == 0
		c = c.withDefaultAsEntry()
		want, err := c.fromForm(form)
		if err != nil {
			return nil, err
		}
		if want.Model == "" && (chosen || form.Model != "") {
			return nil, errors.New("no model is chosen; choose one, then save")
		}
		edits := c.editsFor(form, want)
		if chosen {
			edits = append(edits, edit{path{"provider"}, want.Name})
		}
		next, err := c.with(edits)
		if err != nil {
			return nil, err
		}
		first := want
		if !chosen {
			first = c.Providers[0]
		}
		_, setsTemperature := form.Details["temperature"]
		if !next.has(want) || !next.keeps(c, want.Name) || next.Providers[0].Name != first.Name ||
			setsTemperature && first.Name == want.Name && c.given.temperature != nil {
			return nil, c.overridden()
		}
		return next, nil
	}
}

// RemoveProvider is the change that takes a provider and its key out of the file.
func RemoveProvider(name string) Change {
	return func(c *Config) (*Config, error) {
		c = c.withDefaultAsEntry()
		p, ok := named(c.Providers, name)
		if !ok {
			return nil, noProvider(name)
		}
		edits := []edit{{path{"providers", p.Name}, ""}}
		if p.Name == c.Providers[0].Name {
			if c.given.provider+c.given.baseURL != "" {
				return nil, c.overridden()
			}
			if len(c.Providers) > 1 {
				return nil, refusal(crows.CodeConflict, fmt.Errorf("%s is the default provider; make another the default first", p.Name))
			}
			edits = append(edits, edit{path{"provider"}, ""})
		}
		next, err := c.with(edits)
		if err != nil {
			return nil, err
		}
		if len(next.Providers) >= len(c.Providers) || !next.keeps(c, p.Name) {
			return nil, c.overridden()
		}
		return next, nil
	}
}

func noProvider(name string) error {
	return refusal(crows.CodeNotFound, fmt.Errorf("there is no provider named %.64q; it may have been removed, so look at the list again", name))
}

// editsFor writes what a form holds, and no more: a key from a variable stays off the disk.
func (c *Config) editsFor(form Form, want Provider) (edits []edit) {
	old, _ := named(c.Providers, want.Name)
	_, isEntry := named(c.entries, want.Name)
	set := func(key, value string) {
		edits = append(edits, edit{path{"providers", want.Name, key}, value})
		if old.Name != "" && old.Name == c.Providers[0].Name {
			edits = append(edits, edit{path{key}, ""}) // at the top level it would win
		}
	}
	if !isEntry || want.Preset != old.Preset || want.BaseURL != old.BaseURL {
		set("preset", want.Preset)
		set("base_url", want.customAddress())
	}
	if old.Name != "" && want.BaseURL != old.BaseURL {
		set("api_key", "")
		set("api_key_env", "")
		set("headers", "")
	}
	if key := strings.TrimSpace(form.APIKey); key != "" {
		set("api_key", key)
		set("api_key_env", "")
	}
	if strings.TrimSpace(form.Model) != "" {
		set("model", want.Model)
	}
	for _, key := range slices.Sorted(maps.Keys(form.Details)) {
		set(key, strings.TrimSpace(form.Details[key]))
	}
	return edits
}

// customAddress gives the base URL, unless it is the preset's.
func (p Provider) customAddress() string {
	if p.BaseURL == p.preset().BaseURL {
		return ""
	}
	return p.BaseURL
}

// withDefaultAsEntry moves the top-level address, key, model and temperature into an entry under
// providers. At the top level they would pass to whichever provider is the default next. They are
// left in place if moving them would change any provider, as it can where variables add to them.
func (c *Config) withDefaultAsEntry() *Config {
	p, err := c.pick(c.saved)
	if err != nil || c.given.provider+c.given.baseURL != "" && c.saved.provider+c.saved.baseURL == "" {
		return c
	}
	edits := []edit{{path{"model"}, ""}} // with no provider it means nothing
	if len(c.Providers) > 0 || c.saved.key != "" {
		form := Form{APIKey: c.saved.key, Model: c.saved.model, Details: map[string]string{}}
		if c.saved.temperature != nil {
			form.Details["temperature"] = c.written.at(path{"temperature"}).text
		}
		asWritten := &Config{Providers: c.entries, entries: c.entries}
		edits = append(asWritten.editsFor(form, p), edit{path{"provider"}, p.Name})
		for _, key := range []string{"base_url", "api_key", "model", "temperature"} {
			edits = append(edits, edit{path{key}, ""})
		}
	}
	next, err := c.with(edits)
	if err != nil || !next.keeps(c, "") || len(c.Providers) > 0 && next.Providers[0].Name != c.Providers[0].Name {
		return c
	}
	return next
}

// has reports whether a provider of p's name would make p's calls.
func (c *Config) has(p Provider) bool {
	got, ok := named(c.Providers, p.Name)
	return ok && got.Preset == p.Preset && got.BaseURL == p.BaseURL && got.key == p.key && got.Model == p.Model
}

// keeps reports whether c has every provider of old, but for the one with this name.
func (c *Config) keeps(old *Config, but string) bool {
	return !slices.ContainsFunc(old.Providers, func(p Provider) bool { return p.Name != but && !c.has(p) })
}

// overridden refuses a change that would not hold as it was meant.
func (c *Config) overridden() error {
	names := slices.Sorted(maps.Values(c.fixed()))
	if len(names) == 0 {
		return fmt.Errorf("%s is laid out in a way that saving would harm; change the provider in it yourself", c.File())
	}
	return overriddenBy(strings.Join(names, ", "))
}

func overriddenBy(names string) error {
	return refusal(crows.CodeConflict, fmt.Errorf("nothing was saved, since %s would override it; start Crows without that, then save again", names))
}
