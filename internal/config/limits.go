package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"crows.example/crows"
)

// LimitListing is the guardrails and the prices.
type LimitListing struct {
	Guardrails []Guardrail            `json:"guardrails"`
	Prices     map[string]crows.Price `json:"prices" doc:"For a million tokens, by model."`
	FileStatus
}

// Guardrail is one guardrail, with its values as crows.yaml spells them.
type Guardrail struct {
	Key     string `json:"key"`
	About   string `json:"about"`
	Value   string `json:"value" doc:"Empty while it is not set."`
	Default string `json:"default"`
	FixedBy string `json:"fixed_by,omitempty" doc:"The variable that sets it."`
}

// LimitPatch holds only what is to change, as crows.yaml spells it.
type LimitPatch struct {
	Guardrails   map[string]string            `json:"guardrails,omitempty" doc:"By key. An empty value means the default."`
	Prices       map[string]map[string]string `json:"prices,omitempty" doc:"By model: any of input, output, cached_input and cache_write."`
	RemovePrices []string                     `json:"remove_prices,omitempty"`
}

// Limits gives the guardrails and the prices.
func (c *Connector) Limits() LimitListing {
	s := c.state.Load()
	listing := LimitListing{Prices: map[string]crows.Price{}, FileStatus: c.status(s)}
	maps.Copy(listing.Prices, s.config.Prices)
	for _, g := range new(Config).guardrails() {
		shown := Guardrail{Key: g.key, About: g.about, Value: s.config.written.at(path{"guardrails", g.key}).text, Default: defaultOf(g.key)}
		if variable := s.config.variable(g.key); variable.kind != empty {
			shown.Value, shown.FixedBy = variable.text, variable.name
		}
		listing.Guardrails = append(listing.Guardrails, shown)
	}
	return listing
}

// defaultOf spells a guardrail's default as one would write it.
func defaultOf(key string) string {
	field := reflect.ValueOf(crows.DefaultGuardrails()).FieldByNameFunc(func(name string) bool { return looseKey(name) == looseKey(key) })
	switch value := field.Interface().(type) {
	case time.Duration:
		return strings.Replace(value.String(), "m0s", "m", 1)
	case int:
		for _, unit := range []string{"GiB", "MiB", "KiB"} {
			if bytes := int(byteUnits[strings.ToLower(unit)]); strings.HasSuffix(key, "_bytes") && value > 0 && value%bytes == 0 {
				return fmt.Sprint(value/bytes, unit)
			}
		}
	}
	return fmt.Sprint(field)
}

// In half the world, an amount of 1,500 is one and a half.
var commaOrThousands = regexp.MustCompile(`^\D*[1-9]\d{0,2},\d{3}\D*$`)

func ambiguous(amount string) error {
	amount = strings.TrimSpace(amount)
	return fmt.Errorf("the amount %.60q can be read in two ways; write %.60s or %.60s", amount, strings.Replace(amount, ",", ".", 1), strings.Replace(amount, ",", "", 1))
}

// SetLimits is the change that a patch describes.
func SetLimits(patch LimitPatch) Change {
	return func(c *Config) (*Config, error) {
		var edits []edit
		known := new(Config).guardrailKeys().names()
		for _, key := range slices.Sorted(maps.Keys(patch.Guardrails)) {
			if !slices.Contains(known, key) {
				return nil, fmt.Errorf("there is no guardrail %.60q; %s", key, nearest(key, known))
			}
			if variable := c.variable(key); variable.kind != empty {
				return nil, overriddenBy(variable.name)
			}
			if text := patch.Guardrails[key]; key == "daily_cost" && commaOrThousands.MatchString(text) {
				return nil, ambiguous(text)
			}
			edits = append(edits, edit{path{"guardrails", key}, strings.TrimSpace(patch.Guardrails[key])})
		}
		for _, model := range patch.RemovePrices {
			edits = append(edits, edit{path{"prices", strings.TrimSpace(model)}, ""})
		}
		for _, model := range slices.Sorted(maps.Keys(patch.Prices)) {
			if strings.TrimSpace(model) == "" {
				return nil, errors.New("a price has no model; give the model's exact name")
			}
			for _, key := range slices.Sorted(maps.Keys(patch.Prices[model])) {
				if text := patch.Prices[model][key]; commaOrThousands.MatchString(text) {
					return nil, ambiguous(text)
				}
				edits = append(edits, edit{path{"prices", strings.TrimSpace(model), key}, strings.TrimSpace(patch.Prices[model][key])})
			}
		}
		return c.with(edits)
	}
}
