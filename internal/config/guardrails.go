package config

import (
	"cmp"
	"strings"

	"crows.example/crows"
)

func (c *Config) guardrailKeys() keys {
	g := &c.Guardrails
	return keys{
		"max_crows_in_flight":     whole(&g.MaxCrowsInFlight, 1),
		"murder_size":             whole(&g.MurderSize, 1),
		"max_conspiracy":          whole(&g.MaxConspiracy, 0),
		"turn_timeout":            duration(&g.TurnTimeout),
		"max_attempts":            whole(&g.MaxAttempts, 1),
		"max_calls_per_thread":    whole(&g.MaxCallsPerThread, 1),
		"daily_tokens":            whole(&g.DailyTokens, 0),
		"daily_cost":              amount(&g.DailyCost),
		"daily_tokens_per_person": whole(&g.DailyTokensPerPerson, 0),
		"max_hops":                whole(&g.MaxHops, 1),
		"max_rounds":              whole(&g.MaxRounds, 1),
		"context_tokens":          c.window.readContext,
		"max_reply_tokens":        c.window.readReply,
		"max_backlog":             whole(&g.MaxBacklog, 1),
		"max_body_bytes":          size(&g.MaxBodyBytes, 1),
		"max_attachment_bytes":    size(&g.MaxAttachmentBytes, 0),
	}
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
			if err := (keys{"input": amount(&price.Input), "output": amount(&price.Output)}).read(s); err != nil {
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
