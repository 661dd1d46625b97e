package call

import (
	"context"
	"fmt"
	"slices"
	"time"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/store"
)

// Budget keeps the accounts of calls, and holds them to the daily limits.
type Budget struct {
	Store    store.Store
	Settings func() *Settings
}

// Reserve sets aside the most that a call can use, or stalls it. The reservation is on disk
// before the call starts, so it binds other servers, and stands if a crash cuts the call off.
// Without a daily limit it costs nothing.
func (b Budget) Reserve(account store.Account, call brain.Call) (store.Spend, error) {
	account.Day = record.DayOf(time.Now())
	reserved := store.Spend{Account: account}
	if !b.Settings().Limits.HasDailyLimit() {
		return reserved, nil
	}
	price, priced := b.Settings().Prices[call.Model]
	if b.Settings().Limits.DailyCost > 0 && !priced {
		return reserved, stall.New(record.StallBudget, fmt.Sprintf(
			"DailyCost is set, but the model %q has no price. Add it under prices in crows.yaml, then retry.", call.Model))
	}
	input, output := int64(prompt.CallTokens(call)), int64(call.MaxTokens)
	reserved.ReservedTokens, reserved.ReservedCost = input+output, price.of(input, output, 0, 0)
	return reserved, b.account(func(tx store.Tx) error {
		if err := tx.LockBudget(); err != nil {
			return err
		}
		today, err := tx.Spends(account.Day)
		if err != nil {
			return err
		}
		if err := checkDay(b.Settings().Limits, today, account.Person); err != nil {
			return err
		}
		return tx.AddSpend(reserved)
	})
}

// accountTime bounds a write to the accounts.
const accountTime = 5 * time.Second

// account writes to the accounts whether or not the caller has hung up or the flock is closing:
// a reservation that is made must be known, and one that is known must be given back.
func (b Budget) account(fn func(store.Tx) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), accountTime)
	defer cancel()
	return b.Store.Write(ctx, fn)
}

// Charge settles the account of a call that no turn records.
func (b Budget) Charge(spend store.Spend) error {
	return b.account(func(tx store.Tx) error { return tx.AddSpend(spend) })
}

// checkDay stalls a call once the day's use and reservations reach a limit.
func checkDay(g record.Limits, today []store.Spend, person string) error {
	limit := limitReached(g, today, person)
	if limit == "" {
		return nil
	}
	used := slices.Clone(today)
	for i := range used {
		used[i].ReservedTokens, used[i].ReservedCost = 0, 0
	}
	if limitReached(g, used, person) == "" {
		return stall.New(record.StallBudget, "Calls in flight have reserved what is left of "+limit+
			". Retry once they have ended or, if a crash cut them off, after midnight UTC; or raise it.")
	}
	return stall.New(record.StallBudget, "Today's calls have used up "+limit+". Retry after midnight UTC, or raise it.")
}

// limitReached names a daily limit that these spends reach, if there is one.
func limitReached(g record.Limits, spends []store.Spend, person string) string {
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

// Meter works out what a call used. Providers bill a stream that broke off, and some never
// report usage, so a model that wrote anything is charged by estimate rather than not at all.
func (b Budget) Meter(result *Result, call brain.Call, reserved store.Spend) {
	input, output := max(result.Reply.InputTokens, 0), max(result.Reply.OutputTokens, 0)
	if written := result.Reply.Text + result.Reply.Reasoning; input+output == 0 && (result.Err == nil || written != "") {
		input, output = int64(prompt.CallTokens(call)), int64(prompt.Tokens(written))
	}
	price, priced := b.Settings().Prices[call.Model]
	cost := price.of(input, output, result.Reply.CachedTokens, result.Reply.CacheWriteTokens)
	result.Facts.InputTokens, result.Facts.OutputTokens, result.Facts.CachedTokens, result.Facts.Cost = input, output, result.Reply.CachedTokens, cost
	result.Facts.Unpriced = !priced && input+output > 0 // a call that failed and used nothing cost nothing
	result.Spend = result.Facts.Spend(reserved.Account)
	result.Spend.ReservedTokens, result.Spend.ReservedCost = -reserved.ReservedTokens, -reserved.ReservedCost
}
