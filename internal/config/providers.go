package config

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"crows.example/crows/internal/rules/words"
)

// Provider is a model server, with its preset's values filled in. Its JSON holds no secret.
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
	api               string
	headers           map[string]string // as written

	// What complete works out.
	limits        limits
	sent          map[string]string // the headers
	unsetVariable string            // that a header needs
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
		"max_tokens_field":    oneOf(&p.maxTokensField, "max_tokens", "max_completion_tokens"),
		"api":                 oneOf(&p.api, "chat", "responses"),
		"headers":             p.readHeaders,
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
		owner, misdirected := first(presets, func(v Preset) bool {
			return v.NeedsKey && slices.Contains(p.variables(), v.keyVariable) && !v.isAt(preset.address(p.BaseURL))
		})
		switch {
		case p.Name == "":
			return s.errorf("a provider has no name; give it one, such as local")
		case !named && p.BaseURL == "":
			return s.errorf("%s does not say where the model is; give it a preset or a base_url", s.name)
		case p.key != "" && p.keyVariable != "":
			return s.errorf("%s has both api_key and api_key_env; keep one of the two", s.name)
		case p.api != "" && preset.messagesAPI:
			return s.errorf("%s has an api, but Anthropic has only one; remove it", s.name)
		case misdirected:
			return s.errorf("%s would send %s elsewhere than %s; put this server's key in a variable of another name", s.name, owner.keyVariable, origin(owner.BaseURL))
		}
		p.Preset, p.BaseURL = preset.Name, preset.address(p.BaseURL)
		c.entries = append(c.entries, p)
		return nil
	})
}

// complete fills in the key and the limits that a provider does not set itself.
func (c *Config) complete(p Provider) (_ Provider, err error) {
	if p.BaseURL == "" {
		return p, fmt.Errorf("the provider %s has no address; set its base_url, or CROWS_BASE_URL, to one such as %s", p.Name, exampleAzureURL)
	}
	if vendor, ok := vendorAt(p.BaseURL); ok && !p.hasKeyHeader() {
		p.keyVariable = cmp.Or(p.keyVariable, vendor.keyVariable)
	}
	if variable := given(p.keyVariable, c.getenv(p.keyVariable)); p.key == "" && p.keyVariable != "" && variable.kind != empty {
		if err := secret(&p.key)(variable); err != nil {
			return p, err
		}
	}
	p.HasKey = p.key != ""
	p.maxInFlight = max(0, cmp.Or(p.maxInFlight, p.preset().maxInFlight))
	p.sent, p.unsetVariable = p.sentHeaders(c.getenv)
	p.limits, err = c.limitsOf(p)
	return p, err
}

func (p Provider) preset() Preset {
	preset, _ := findPreset(p.Preset)
	return preset
}

var (
	// ownHeaders say how a request travels, which is not a provider's setting to change.
	ownHeaders = []string{"Accept-Encoding", "Connection", "Content-Length", "Content-Type", "Host", "Transfer-Encoding"}
	// keyHeaders are those in which a provider may take its key.
	keyHeaders = []string{"Api-Key", "Authorization", "X-Api-Key", "X-Goog-Api-Key"}
)

// readHeaders never quotes a value, nor a wrong name, which by a common slip holds the value.
func (p *Provider) readHeaders(s setting) error {
	p.headers = map[string]string{}
	return s.each(http.CanonicalHeaderKey, func(name string, value setting) error {
		name, text := http.CanonicalHeaderKey(name), strings.TrimSpace(value.text)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return value.errorf("%s has a name that no header can have; write each as Name: value, with a space after the colon", s.name)
		case slices.Contains(ownHeaders, name):
			return value.errorf("%s is set by Crows itself; remove it", value.name)
		case value.kind != scalar && value.kind != empty:
			return value.errorf("%s must be one value; put quotes around it", value.name)
		case !httpguts.ValidHeaderFieldValue(text):
			return value.errorf("%s has a line break or a control character in it; paste it again, alone", value.name)
		case text != "":
			p.headers[name] = text
		}
		return nil
	})
}

// variables gives the names of the variables whose values go to the provider.
func (p Provider) variables() []string {
	names := []string{p.keyVariable}
	for _, value := range p.headers {
		names = append(names, variablesIn(value)...)
	}
	return names
}

// sentHeaders gives the headers with each ${NAME} filled in, or else a variable that cannot fill one.
func (p Provider) sentHeaders(getenv func(string) string) (headers map[string]string, unusable string) {
	headers = map[string]string{}
	for name, value := range p.headers {
		e := expander{getenv: getenv}
		if headers[name] = e.expand(value); !httpguts.ValidHeaderFieldValue(headers[name]) {
			e.unset = variablesIn(value)
		}
		unusable = slices.Max(append(e.unset, unusable)) // the same one every time
	}
	return headers, unusable
}

func (p Provider) hasKeyHeader() bool {
	return slices.ContainsFunc(keyHeaders, func(name string) bool { return p.headers[name] != "" })
}
