package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/folders"
)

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
