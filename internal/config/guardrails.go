package config

import (
	"cmp"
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

// guardrail is the key of a field of crows.Guardrails. Its variable, its default and its place on
// the page all follow from this.
type guardrail struct {
	key   string
	read  reader
	about string
}

func (c *Config) guardrails() []guardrail {
	g := &c.Guardrails
	return []guardrail{
		{"daily_tokens", whole(&g.DailyTokens, 0), "Tokens in a UTC day. 0 is no limit."},
		{"daily_cost", amount(&g.DailyCost), "Cost in a UTC day; every model then needs a price. 0 is no limit."},
		{"daily_tokens_per_person", whole(&g.DailyTokensPerPerson, 0), "One person's tokens in a UTC day. 0 is no limit."},
		{"max_crows_in_flight", whole(&g.MaxCrowsInFlight, 1), "Model calls at once."},
		{"murder_size", whole(&g.MurderSize, 1), "Crows mentioned in one request."},
		{"max_conspiracy", whole(&g.MaxConspiracy, 0), "Crows in a conspiracy. 0 is the murder size."},
		{"max_hops", whole(&g.MaxHops, 1), "Relays in a thread."},
		{"max_rounds", whole(&g.MaxRounds, 1), "Rounds of a conspiracy."},
		{"turn_timeout", duration(&g.TurnTimeout), "How long a turn may take."},
		{"max_attempts", whole(&g.MaxAttempts, 1), "Calls tried for one answer."},
		{"max_calls_per_thread", whole(&g.MaxCallsPerThread, 1), "Failed calls and tool steps count too."},
		{"max_steps", whole(&g.MaxSteps, 1), "Steps of one workflow."},
		{"max_calls_per_workflow", whole(&g.MaxCallsPerWorkflow, 1), "Model calls of one workflow."},
		{"context_tokens", c.window.readContext, "A prompt and its reply together."},
		{"max_reply_tokens", c.window.readReply, "A reply, reasoning included."},
		{"max_backlog", whole(&g.MaxBacklog, 1), "Answers that are owed at once."},
		{"max_body_bytes", size(&g.MaxBodyBytes, 1), "A message's text."},
		{"max_attachment_bytes", size(&g.MaxAttachmentBytes, 0), "A message's attachments together."},
		{"max_document_bytes", size(&g.MaxDocumentBytes, 0), "One document."},
	}
}

func (c *Config) guardrailKeys() keys {
	table := keys{}
	for _, g := range c.guardrails() {
		table[g.key] = g.read
	}
	return table
}

// window is a context's size and the reply's share of it. Each is 0 until it is set.
type window struct {
	context, reply         int
	contextFrom, replyFrom setting
}

func (w *window) readContext(s setting) error {
	w.contextFrom = s
	return whole(&w.context, 2)(s)
}

func (w *window) readReply(s setting) error {
	w.replyFrom = s
	return whole(&w.reply, 1)(s)
}

// over fills w's gaps from a more general window.
func (w window) over(general window) window {
	if w.context == 0 {
		w.context, w.contextFrom = general.context, general.contextFrom
	}
	if w.reply == 0 {
		w.reply, w.replyFrom = general.reply, general.replyFrom
	}
	return w
}

// fit gives the two limits, from a preset or the defaults where the user set none. A reply limit
// that the user did not set shrinks to suit a small context.
func (w window) fit(preset window) (context, reply int, err error) {
	defaults := crows.DefaultGuardrails()
	context = cmp.Or(w.context, preset.context, defaults.ContextTokens)
	reply = cmp.Or(w.reply, preset.reply, defaults.MaxReplyTokens)
	switch {
	case w.reply == 0 && reply > context/2:
		reply = max(1, context/4)
	case reply >= context:
		return 0, 0, w.replyFrom.errorf("%s (%d) leaves no room for a prompt in a context of %d tokens; lower it, or raise %s",
			w.replyFrom.name, reply, context, cmp.Or(w.contextFrom.name, "context_tokens"))
	}
	return context, reply, nil
}

func (c *Config) readPrices(s setting) error {
	c.Prices = map[string]crows.Price{}
	return s.each(exactKey, func(model string, s setting) error {
		price := crows.Price{Input: -1, Output: -1}
		if s.kind == mapping {
			table := keys{
				"input": amount(&price.Input), "output": amount(&price.Output),
				"cached_input": amount(&price.CachedInput), "cache_write": amount(&price.CacheWrite),
			}
			if err := table.read(s); err != nil {
				return err
			}
		}
		if price.Input < 0 || price.Output < 0 {
			return s.errorf("%s needs both prices for a million tokens; write it as {input: 3, output: 15}", s.name)
		}
		c.Prices[strings.TrimSpace(model)] = price
		return nil
	})
}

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
