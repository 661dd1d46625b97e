package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/rules/words"
)

func (a *app) docsQueryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query SQL",
		Short: "Run a SELECT on the tables among the documents",
		Long: "Run one SQLite SELECT on the CSV, TSV and XLSX documents. The table of sales-2026.csv is sales_2026.\n" +
			"What was left out of a table, or is in doubt there, goes to standard error.",
		Example: `  crows docs query "SELECT Region, sum(Amount) FROM sales GROUP BY 1"`,
		Args:    takes(1, -1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.withJSON("print the result as JSON", cmd)
	return a.onDocuments(cmd, func(ctx context.Context, c *client.Client, nest string, sql []string) error {
		result, err := c.Query(ctx, nest, strings.Join(sql, " "))
		if err != nil {
			return err
		}
		for _, note := range result.Notes {
			a.log.Printf("%s\n", screen.Line(note))
		}
		if len(result.Rows) < result.Total {
			a.log.Printf("These are the first %d of %d rows; LIMIT and OFFSET give the others.\n", len(result.Rows), result.Total)
		}
		if a.json {
			return a.out.PrintJSON(result, "  ")
		}
		rows := [][]any{words.Each(result.Columns, func(name string) any { return screen.Line(name) })}
		for _, row := range result.Rows {
			for i, value := range row {
				if n, isNumber := value.(json.Number); isNumber && strings.Contains(n.String(), ".") {
					value, _ = n.Float64() // JSON has only those that fit
				}
				row[i] = tabular.Show(value)
			}
			rows = append(rows, row)
		}
		a.out.Table(rows)
		return nil
	})
}
