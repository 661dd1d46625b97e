package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"crows.example/crows"
)

// Form is what the connect screen sends. Without an APIKey, a key that is already configured
// for the same base URL is used.
type Form struct {
	Preset  string `json:"preset,omitempty"`
	BaseURL string `json:"base_url,omitempty"`
	APIKey  string `json:"api_key,omitempty"`
	Model   string `json:"model,omitempty"`
}

// Listing is what the connect screen shows.
type Listing struct {
	Providers []Provider `json:"providers"`
	Presets   []Preset   `json:"presets"`
	Editable  bool       `json:"editable"`
}

// Connector serves the connect screen. It is safe for concurrent use, and checks nobody's rights.
// Its errors are *crows.Error: CodeInvalid for a bad form or a provider that fails,
// CodeForbidden where the settings are not editable, CodeConflict where a variable or flag
// would override what is saved, and CodeUnavailable where the file cannot be written.
type Connector struct {
	mu     sync.Mutex
	config *Config // replaced, never changed
}

// NewConnector gives a connector that starts from these settings.
func NewConnector(c *Config) *Connector { return &Connector{config: c} }

func (c *Connector) current() *Config {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.config
}

// List gives the providers, the default first, and the presets.
func (c *Connector) List() Listing {
	config := c.current()
	return Listing{append([]Provider{}, config.Providers...), slices.Clone(presets), config.DatabaseURL == ""}
}

// Models asks the form's provider for the names of its models.
func (c *Connector) Models(ctx context.Context, form Form) ([]string, error) {
	p, err := c.current().fromForm(form)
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

// Build gives the form's provider, for Flock.Probe. It contacts nobody.
func (c *Connector) Build(form Form) (crows.Provider, error) {
	p, err := c.current().fromForm(form)
	if err != nil {
		return crows.Provider{}, refusal(crows.CodeInvalid, err)
	}
	return p.forFlock(), nil
}

// Save makes the form's provider the default in crows.yaml, and hands all providers to use,
// which is Flock.SetProviders. If that refuses them, nothing is saved.
func (c *Connector) Save(form Form, use func(...crows.Provider) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.config.DatabaseURL != "" {
		return refusal(crows.CodeForbidden, errors.New("servers that share a PostgreSQL each take their providers from their own settings; change those, and restart them"))
	}
	text, next, err := c.config.withDefault(form)
	if err != nil {
		return refusal(crows.CodeInvalid, err)
	}
	path := next.File()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a file that is kept elsewhere stays there
	}
	if err := next.MakeHome(); err != nil {
		return refusal(crows.CodeUnavailable, err)
	}
	fresh, err := writeBeside(path, text)
	if err != nil {
		return refusal(crows.CodeUnavailable, next.unwritable(err))
	}
	defer os.Remove(fresh)
	if err := use(next.Brains()...); err != nil {
		return err
	}
	if err := os.Rename(fresh, path); err != nil {
		return errors.Join(refusal(crows.CodeUnavailable, next.unwritable(err)), use(c.config.Brains()...))
	}
	c.config = next
	return nil
}

// withDefault gives crows.yaml as it would be with the form saved, and the settings that follow.
func (c *Config) withDefault(form Form) (text string, next *Config, err error) {
	if text, err = c.readFile(); err != nil {
		return "", nil, err
	}
	if c, err = c.withFile(text); err != nil { // the user may have edited it since the start
		return "", nil, err
	}
	want, err := c.fromForm(form)
	if err != nil {
		return "", nil, err
	}
	if want.Model == "" {
		return "", nil, errors.New("no model is chosen; choose one, then save")
	}
	// A key from a variable is found again at every start, and stays off the disk.
	key := cmp.Or(strings.TrimSpace(form.APIKey), c.savedKeyFor(want.BaseURL))
	for _, pair := range [][2]string{{"provider", want.Name}, {"base_url", want.BaseURL}, {"api_key", key}, {"model", want.Model}} {
		if err == nil {
			text, err = setKey(text, path{pair[0]}, pair[1])
		}
	}
	if err == nil {
		next, err = c.withFile(text)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s is laid out in a way that saving would harm; set provider, base_url, api_key and model in it yourself", c.File())
	}
	if got := next.Providers[0]; got.Preset != want.Preset || got.BaseURL != want.BaseURL || got.key != want.key || got.Model != want.Model {
		return "", nil, c.overridden()
	}
	return text, next, nil
}

// overridden names what, outside the file, decides the default model.
func (c *Config) overridden() error {
	var names []string
	for name, value := range map[string]string{"--provider": c.flags.Provider, "--base-url": c.flags.BaseURL, "--model": c.flags.Model} {
		if value != "" {
			names = append(names, name)
		}
	}
	for _, name := range []string{"CROWS_PROVIDER", "CROWS_BASE_URL", "CROWS_API_KEY", "CROWS_MODEL"} {
		if c.getenv(name) != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return refusal(crows.CodeConflict, fmt.Errorf("nothing was saved, since %s would override it; start Crows without that, then save again", strings.Join(names, ", ")))
}

// fromForm gives the provider that a form describes.
func (c *Config) fromForm(form Form) (Provider, error) {
	ch := choice{provider: presets[0].Name}
	fields := map[string]string{"preset": form.Preset, "base_url": form.BaseURL, "api_key": form.APIKey, "model": form.Model}
	table := keys{
		"preset":   presetName(&ch.provider),
		"base_url": webAddress(&ch.baseURL, exampleBaseURL),
		"api_key":  secret(&ch.key),
		"model":    plainText(&ch.model),
	}
	if err := table.readFrom(func(key string) setting { return given(key, fields[key]) }); err != nil {
		return Provider{}, err
	}
	preset, _ := findPreset(ch.provider)
	address := preset.address(ch.baseURL)
	// An entry for the same server brings its limits, and its name, which crows may use.
	p, isEntry := first(c.entries, func(p Provider) bool { return p.Preset == preset.Name && p.BaseURL == address })
	if !isEntry {
		if _, taken := first(c.entries, func(p Provider) bool { return strings.EqualFold(p.Name, preset.Name) }); taken {
			return p, fmt.Errorf("providers in crows.yaml has an entry named %s for another server; rename or change that entry first", preset.Name)
		}
		p = Provider{Name: preset.Name, Preset: preset.Name, BaseURL: address}
	}
	if len(c.Providers) > 0 && c.Providers[0].BaseURL == address && (c.given.key != "" || c.savedKeyFor(address) != "") {
		p.key = c.Providers[0].key
	}
	p.key, p.Model = cmp.Or(ch.key, p.key), ch.model
	return c.complete(p)
}

// savedKeyFor gives the file's top-level key, if it is in use for this address.
func (c *Config) savedKeyFor(address string) string {
	if len(c.Providers) > 0 && c.Providers[0].BaseURL == address && c.Providers[0].key == c.saved.key {
		return c.saved.key
	}
	return ""
}

// refusal gives an error a code, unless it has one.
func refusal(code crows.Code, err error) error {
	return &crows.Error{Code: cmp.Or(crows.CodeOf(err), code), Message: err.Error()}
}
