package crows

import (
	"context"
	"fmt"
	"slices"
	"time"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/store"
)

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// reserveBudget sets aside the most that a call can use, or stalls it. The reservation is on disk
// before the call starts, so it binds other servers, and stands if a crash cuts the call off.
// Without a daily limit it costs nothing.
func (f *Flock) reserveBudget(account store.Account, call Call) (store.Spend, error) {
	account.Day = dayOf(time.Now())
	reserved := store.Spend{Account: account}
	if !f.limits().hasDailyLimit() {
		return reserved, nil
	}
	price, priced := f.settings.Load().Prices[call.Model]
	if f.limits().DailyCost > 0 && !priced {
		return reserved, &stall{StallBudget, fmt.Sprintf(
			"DailyCost is set, but the model %q has no price. Add it under prices in crows.yaml, then retry.", call.Model)}
	}
	input, output := int64(callTokens(call)), int64(call.MaxTokens)
	reserved.ReservedTokens, reserved.ReservedCost = input+output, price.of(input, output, 0, 0)
	return reserved, f.account(func(tx store.Tx) error {
		if err := tx.LockBudget(); err != nil {
			return err
		}
		today, err := tx.Spends(account.Day)
		if err != nil {
			return err
		}
		if err := f.limits().checkDay(today, account.Person); err != nil {
			return err
		}
		return tx.AddSpend(reserved)
	})
}

// accountTime bounds a write to the accounts.
const accountTime = 5 * time.Second

// account writes to the accounts whether or not the caller has hung up or the flock is closing:
// a reservation that is made must be known, and one that is known must be given back.
func (c *core) account(fn func(store.Tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.alive), accountTime)
	defer cancel()
	return c.store.Write(ctx, fn)
}

// charge settles the account of a call that no turn records.
func (c *core) charge(spend store.Spend) error {
	return c.account(func(tx store.Tx) error { return tx.AddSpend(spend) })
}

// checkDay stalls a call once the day's use and reservations reach a limit.
func (g Guardrails) checkDay(today []store.Spend, person string) error {
	limit := g.limitReached(today, person)
	if limit == "" {
		return nil
	}
	used := slices.Clone(today)
	for i := range used {
		used[i].ReservedTokens, used[i].ReservedCost = 0, 0
	}
	if g.limitReached(used, person) == "" {
		return &stall{StallBudget, "Calls in flight have reserved what is left of " + limit +
			". Retry once they have ended or, if a crash cut them off, after midnight UTC; or raise it."}
	}
	return &stall{StallBudget, "Today's calls have used up " + limit + ". Retry after midnight UTC, or raise it."}
}

// limitReached names a daily limit that these spends reach, if there is one.
func (g Guardrails) limitReached(spends []store.Spend, person string) string {
	var tokens, personTokens int64
	var cost float64
	for _, s := range spends {
		used := s.InputTokens + s.OutputTokens + s.ReservedTokens
		tokens += used
		cost += s.Cost + s.ReservedCost
		if s.Person == person {
			personTokens += used
		}
	}
	const rounding = 1e-9 // of reservations that were added and taken away again
	switch {
	case g.DailyTokens > 0 && tokens >= int64(g.DailyTokens):
		return fmt.Sprintf("DailyTokens (%d)", g.DailyTokens)
	case g.DailyCost > 0 && cost >= g.DailyCost*(1-rounding):
		return fmt.Sprintf("DailyCost (%g)", g.DailyCost)
	case g.DailyTokensPerPerson > 0 && personTokens >= int64(g.DailyTokensPerPerson):
		return fmt.Sprintf("%s's DailyTokensPerPerson (%d)", person, g.DailyTokensPerPerson)
	}
	return ""
}

// meter works out what a call used. Providers bill a stream that broke off, and some never
// report usage, so a model that wrote anything is charged by estimate rather than not at all.
func (f *Flock) meter(result *callResult, call Call, reserved store.Spend) {
	input, output := max(result.reply.InputTokens, 0), max(result.reply.OutputTokens, 0)
	if written := result.reply.Text + result.reply.Reasoning; input+output == 0 && (result.err == nil || written != "") {
		input, output = int64(callTokens(call)), int64(prompt.Tokens(written))
	}
	price, priced := f.settings.Load().Prices[call.Model]
	cost := price.of(input, output, result.reply.CachedTokens, result.reply.CacheWriteTokens)
	result.facts.InputTokens, result.facts.OutputTokens, result.facts.CachedTokens, result.facts.Cost = input, output, result.reply.CachedTokens, cost
	result.facts.Unpriced = !priced
	result.spend = result.facts.Spend(reserved.Account)
	result.spend.ReservedTokens, result.spend.ReservedCost = -reserved.ReservedTokens, -reserved.ReservedCost
}
