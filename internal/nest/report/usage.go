// Package report tells what the models were asked and what that cost: usage, traces, reasoning and cited passages.
package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// View is the reports that one person may read.
type View struct {
	*access.Viewer

	Library *library.Library
}

// Totals is a sum of model calls. Cost covers the models that have a price.
type Totals struct {
	Calls        int64   `json:"calls"`
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	Cost         float64 `json:"cost"`
	Unpriced     int64   `json:"unpriced_calls,omitempty"` // the calls that Cost leaves out
}

// Share is the use of one nest, crow or person.
type Share struct {
	Name string `json:"name"`
	Totals
}

// DayUsage is one UTC day's use.
type DayUsage struct {
	Day string `json:"day"`
	Totals
	ByCrow []Share `json:"by_crow"`
}

// Usage is today's use beside the daily limits, and the use of the days asked for. Shares come
// largest first, and days oldest first.
type Usage struct {
	Day string `json:"day"`
	Totals
	TodayByPerson []Share `json:"today_by_person"`
	// What calls in flight, and those that a crash cut off, hold of today's limits.
	ReservedTokens int64   `json:"reserved_tokens,omitempty"`
	ReservedCost   float64 `json:"reserved_cost,omitempty"`

	DailyTokens          int     `json:"daily_tokens"`
	DailyCost            float64 `json:"daily_cost"`
	DailyTokensPerPerson int     `json:"daily_tokens_per_person"`

	ByDay    []DayUsage `json:"by_day"`
	ByNest   []Share    `json:"by_nest"`
	ByCrow   []Share    `json:"by_crow"`
	ByPerson []Share    `json:"by_person"`
}

const (
	usageDays    = 30
	maxUsageDays = 3660
)

// Usage sums the model calls of the last days, today included; 0 means 30.
func (v View) Usage(ctx context.Context, days int) (Usage, error) {
	if err := v.OwnerOnly("see the usage"); err != nil {
		return Usage{}, err
	}
	if days < 0 || days > maxUsageDays {
		return Usage{}, refusal.New(refusal.Invalid, "days is %d; ask for 1 to %d", days, maxUsageDays)
	}
	now := time.Now().UTC()
	spends, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]store.Spend, error) {
		spends, err := tx.Spends(record.DayOf(now.AddDate(0, 0, 1-cmp.Or(days, usageDays))))
		if err != nil {
			return nil, err
		}
		rooms, err := v.Rooms(tx)
		nameNests(spends, rooms)
		return spends, err
	})
	if err != nil {
		return Usage{}, err
	}
	limits := v.Limits()
	u := Usage{
		Day: record.DayOf(now), TodayByPerson: []Share{}, ByDay: []DayUsage{},
		DailyTokens: limits.DailyTokens, DailyCost: limits.DailyCost, DailyTokensPerPerson: limits.DailyTokensPerPerson,
	}
	for _, s := range spends {
		if s.Day == u.Day && s.ReservedTokens > 0 {
			u.ReservedTokens += s.ReservedTokens
			u.ReservedCost += s.ReservedCost
		}
	}
	spends = slices.DeleteFunc(spends, func(s store.Spend) bool { return s.Calls == 0 })
	u.ByNest, u.ByCrow, u.ByPerson = Shares(spends, byNest), Shares(spends, ByCrow), Shares(spends, byPerson)
	for len(spends) > 0 {
		n := 1
		for n < len(spends) && spends[n].Day == spends[0].Day {
			n++
		}
		day := DayUsage{Day: spends[0].Day, Totals: Total(spends[:n]), ByCrow: Shares(spends[:n], ByCrow)}
		if day.Day == u.Day {
			u.Totals, u.TodayByPerson = day.Totals, Shares(spends[:n], byPerson)
		}
		u.ByDay, spends = append(u.ByDay, day), spends[n:]
	}
	return u, nil
}

// nameNests gives each spend its nest's present name. A deleted nest keeps its last one, marked if
// another nest has that now.
func nameNests(spends []store.Spend, rooms []record.Room) {
	living, taken, last := map[int64]string{}, map[string]bool{}, map[int64]string{}
	for _, room := range rooms {
		living[room.ID], taken[room.Name] = room.Name, true
	}
	for _, s := range spends {
		id, name := record.SplitPayer(s.Nest)
		last[id] = name
	}
	for i := range spends {
		id, name := record.SplitPayer(spends[i].Nest)
		if id != 0 {
			name = last[id]
		}
		if taken[name] {
			name += " (deleted)"
		}
		spends[i].Nest = cmp.Or(living[id], name)
	}
}

func byNest(s store.Spend) string { return s.Nest }

// ByCrow groups spends for Shares.
func ByCrow(s store.Spend) string { return s.Crow }

func byPerson(s store.Spend) string { return s.Person }

// Total sums some spends.
func Total(spends []store.Spend) (t Totals) {
	for _, s := range spends {
		t.Calls += s.Calls
		t.InputTokens += s.InputTokens
		t.OutputTokens += s.OutputTokens
		t.Cost += s.Cost
		t.Unpriced += s.Unpriced
	}
	return t
}

// Shares sums spends by a name, largest first.
func Shares(spends []store.Spend, by func(store.Spend) string) []Share {
	groups := map[string][]store.Spend{}
	for _, s := range spends {
		groups[by(s)] = append(groups[by(s)], s)
	}
	result := make([]Share, 0, len(groups))
	for name, group := range groups {
		result = append(result, Share{name, Total(group)})
	}
	slices.SortFunc(result, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.InputTokens+b.OutputTokens, a.InputTokens+a.OutputTokens), cmp.Compare(a.Name, b.Name))
	})
	return result
}
