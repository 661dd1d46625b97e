package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"fmt"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/folders"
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
		return a.print(docs, err, func() {
			if len(docs) == 0 {
				a.log.Printf("%s has no documents; add some with `crows docs add`.\n", nest)
				return
			}
			rows := [][]any{{"PATH", "SIZE", "PASSAGES", "ADDED", "SYNCED FROM"}}
			for _, doc := range docs {
				rows = append(rows, []any{doc.Path, humanize.IBytes(uint64(doc.Size)), doc.Passages, doc.AddedAt.Local().Format(display.TimeLayout), doc.Folder})
			}
			a.out.Table(rows)
		})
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

const addHelp = `A folder's files keep their paths relative to it. Those that are hidden, unchanged, listed in a .gitignore
or linked from outside it are passed over. Any that cannot be read is named, and the exit code is then 1.`

func (a *app) docsAddCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "add FILE|FOLDER...",
		Short:   "Add or replace documents",
		Long:    "Add or replace documents: text, code, Markdown, CSV, HTML, PDF, DOCX, XLSX, PPTX, mail and notebooks.\n\n" + addHelp,
		Example: "  crows docs add handbook.pdf wiki",
		Args:    takes(1, -1),
		RunE: a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
			return a.addDocuments(ctx, c, nest, args, false)
		}),
	}
}

func (a *app) docsSyncCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sync FILE|FOLDER...",
		Short: "Add a folder's documents, and remove those that have left it",
		Long: "Add documents as add does. Then remove what an earlier sync of the same folder added, and what is no\n" +
			"longer among its files. Nothing is removed for a folder that cannot be read.\n\n" + addHelp,
		Example: "  crows docs sync --nest support ~/wiki",
		Args:    takes(1, -1),
		RunE: a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
			return a.addDocuments(ctx, c, nest, args, true)
		}),
	}
}

// addDocuments is one run of add or sync.
func (a *app) addDocuments(ctx context.Context, c *client.Client, nest string, args []string, syncing bool) error {
	me, err := c.Me(ctx)
	if err != nil {
		return err
	}
	var (
		listings    []folders.Listing
		done, files int
		tally       = map[folders.Outcome]int{}
	)
	for _, arg := range args {
		for _, path := range matching(arg) {
			listing := folders.List(path)
			for _, err := range listing.Failures {
				a.tellOfDocument(folders.Event{Outcome: folders.Failed, Err: err})
			}
			for _, link := range listing.Links {
				a.log.Notef("Passed over %s: it links to no file of its folder.", screen.Line(link))
			}
			listings, files = append(listings, listing), files+len(listing.Files)
			tally[folders.Failed] += len(listing.Failures)
		}
	}
	sync := folders.Sync{Library: c, Nest: nest, Who: me.Name, MaxBytes: me.Limits.MaxDocumentBytes, Removes: syncing, Tell: func(e folders.Event) {
		tally[e.Outcome]++
		a.tellOfDocument(e)
		if done = min(done+1, files); a.log.Rich() {
			a.log.Status(a.log.Faint(fmt.Sprintf("%d of %d: %s", done, files, screen.Line(e.Path))))
		}
	}}
	if err := sync.Run(ctx, listings); err != nil {
		return fmt.Errorf("%w; %d of %s are done, and the same command goes on from there", err, done, count(files, "file"))
	}
	a.log.Printf("") // takes the progress away
	summary := fmt.Sprintf("%d added, %d replaced, %d unchanged", tally[folders.Added], tally[folders.Replaced], tally[folders.Unchanged])
	if syncing {
		summary += fmt.Sprintf(", %d removed", tally[folders.Removed])
	}
	if failed := tally[folders.Failed]; failed > 0 {
		a.out.Printf("%s: %s, %d not read\n", nest, summary, failed)
		return errReported
	}
	a.out.Printf("%s: %s\n", nest, summary)
	return nil
}

func (a *app) tellOfDocument(e folders.Event) {
	switch path := screen.Line(e.Path); {
	case e.Outcome == folders.Failed:
		a.log.Printf("%s\n", a.log.Bad("crows: "+screen.Line(e.Err.Error())))
	case e.Outcome == folders.Added:
		a.log.Printf("Added %s\n", path)
	case e.Outcome == folders.Removed:
		a.log.Printf("Removed %s\n", path)
	case e.From != "":
		a.log.Printf("Replaced %s, which was synced from %s\n", path, screen.Line(e.From))
	case e.Outcome == folders.Replaced:
		a.log.Printf("Replaced %s\n", path)
	}
}
