package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/report"
)

func (a *app) usageCommand() *cobra.Command {
	var days int
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show calls, tokens and cost, by day, nest, crow and person",
		Args:  takes(0, 0),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, _ []string) error {
			if days < 1 {
				return misuse("--days is %d; give 1 or more", days)
			}
			usage, err := c.Usage(ctx, days)
			return a.print(usage, err, func() { a.printUsage(usage) })
		}),
	}
	cmd.Flags().IntVar(&days, "days", 30, "how far back the tables go, today included")
	return a.withJSON("print the figures as JSON", cmd)
}

func (a *app) printUsage(usage report.Usage) {
	today := count(int(usage.Calls), "call") + ", " + humanize.Comma(usage.InputTokens+usage.OutputTokens)
	if usage.DailyTokens > 0 {
		today += " of " + humanize.Comma(int64(usage.DailyTokens))
	}
	today += " tokens"
	if usage.Cost > 0 || usage.DailyCost > 0 {
		today += ", cost " + money(usage.Cost)
	}
	if usage.DailyCost > 0 {
		today += " of " + money(usage.DailyCost)
	}
	a.out.Printf("%s %s\n", a.out.Bold("Today ("+usage.Day+", UTC):"), today)

	var byDay []report.Share
	for _, day := range usage.ByDay {
		if day.Calls > 0 {
			byDay = append(byDay, report.Share{Name: day.Day, Totals: day.Totals})
		}
	}
	a.printShares("DAY", byDay)
	a.printShares("NEST", usage.ByNest)
	a.printShares("CROW", usage.ByCrow)
	a.printShares("PERSON", usage.ByPerson)
}

func (a *app) printShares(by string, shares []report.Share) {
	if len(shares) == 0 {
		return
	}
	rows := [][]any{{by, "CALLS", "TOKENS IN", "TOKENS OUT", "COST"}}
	for _, s := range shares {
		cost := "-" // the model has no price
		if s.Cost > 0 {
			cost = money(s.Cost)
		}
		rows = append(rows, []any{s.Name, humanize.Comma(s.Calls), humanize.Comma(s.InputTokens), humanize.Comma(s.OutputTokens), cost})
	}
	a.out.Printf("\n")
	a.out.Table(rows)
}

// money has no sign: the currency is that of the user's prices.
func money(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return fmt.Sprintf("%.4f", amount)
	}
	return fmt.Sprintf("%.2f", amount)
}
