package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/words"
)

func (a *app) docsCommand() *cobra.Command {
	docs := group("docs", "Keep the documents that a nest's crows answer from",
		a.docsAddCommand(), a.docsSyncCommand(), a.docsListCommand(), a.docsRemoveCommand(), a.docsSearchCommand(), a.docsQueryCommand())
	for _, cmd := range docs.Commands() {
		a.nestFlag(cmd)
	}
	return docs
}

func (a *app) docsListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the documents", Args: takes(0, 0)}
	cmd.RunE = a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, _ []string) error {
		docs, err := c.Documents(ctx, nest)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.PrintJSON(docs, "  ")
		case len(docs) == 0:
			a.log.Printf("%s has no documents; add some with `crows docs add`.\n", nest)
			return nil
		}
		rows := [][]any{{"PATH", "SIZE", "PASSAGES", "ADDED", "SYNCED FROM"}}
		for _, doc := range docs {
			rows = append(rows, []any{doc.Path, humanize.IBytes(uint64(doc.Size)), doc.Passages, doc.AddedAt.Local().Format(display.TimeLayout), doc.Folder})
		}
		a.out.Table(rows)
		return nil
	})
	return a.withJSON("print the list as JSON", cmd)
}

func (a *app) docsRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove PATH...",
		Aliases: []string{"rm"},
		Short:   "Remove documents, from search and traces too",
		Long:    "Remove documents, by the paths that `crows docs list` shows. A path that ends in / removes all beneath it.",
		Args:    takes(1, -1),
		RunE:    a.inNest(toEdit, a.removeDocuments),
	}
}

func (a *app) removeDocuments(ctx context.Context, c *client.Client, nest string, paths []string) (failed error) {
	docs, err := c.Documents(ctx, nest)
	if err != nil {
		return err
	}
	for _, path := range paths {
		named := func(doc crows.Document) bool {
			rest, starts := strings.CutPrefix(doc.Path, norm.NFC.String(path))
			return starts && (rest == "" || strings.HasSuffix(path, "/"))
		}
		if !slices.ContainsFunc(docs, named) {
			a.log.Printf("crows: %s has no document %q; `crows docs list` shows their paths\n", nest, path)
			failed = errReported
		}
		for _, doc := range docs {
			if !named(doc) {
				continue
			}
			if err := c.DeleteDocument(ctx, nest, doc.Path); err != nil && crows.CodeOf(err) != crows.CodeNotFound {
				return err
			}
			a.out.Printf("Removed %s\n", screen.Line(doc.Path))
		}
	}
	return failed
}

func (a *app) docsSearchCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{Use: "search WORD...", Short: "Find passages, best first", Args: takes(1, -1), ValidArgsFunction: cobra.NoFileCompletions}
	cmd.Flags().IntVar(&limit, "limit", 10, "how many passages, at most 100")
	cmd.RunE = a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, query []string) error {
		found, err := c.Passages(ctx, nest, strings.Join(query, " "), limit)
		return a.print(found, err, func() {
			if len(found) == 0 {
				a.log.Printf("No passage of %s's documents matches.\n", nest)
			}
			for _, p := range found {
				a.out.Printf("%s\n%s\n\n", a.out.Bold(screen.Line(cite.Place(p.Path, p.At))), screen.Indent(p.Text, "    "))
			}
		})
	})
	return a.withJSON("print the passages as JSON", cmd)
}

func (a *app) docsQueryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query SQL",
		Short: "Run a SELECT on the tables among the documents",
		Long: "Run one SQLite SELECT on the CSV, TSV and XLSX documents. The table of sales-2026.csv is sales_2026.\n" +
			"What was left out of a table, or is in doubt there, goes to standard error.",
		Example: `  crows docs query "SELECT Region, sum(Amount) FROM sales GROUP BY 1"`,
		Args:    takes(1, -1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, sql []string) error {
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
	return a.withJSON("print the result as JSON", cmd)
}
