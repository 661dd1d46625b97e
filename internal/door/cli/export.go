package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/personafile"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/words"
)

func (a *app) exportNestCommand() *cobra.Command {
	var format, folder string
	cmd := &cobra.Command{
		Use:     "nest [NEST]",
		Short:   "Print a nest's whole log as Markdown or JSON Lines",
		Long:    "Print a nest's whole log as Markdown or JSON Lines. Attachments are named, but only a backup holds them.\nIts documents are listed in Markdown, and --documents writes them out.",
		Example: "  crows export nest general > general.md\n  crows export nest general --format jsonl > general.jsonl",
		Args:    takes(0, 1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			nest, err := c.FindNest(ctx, cmp.Or(strings.Join(args, ""), a.nest))
			if err != nil {
				return err
			}
			if err := checkFolder(folder); err != nil {
				return err
			}
			docs, err := c.Documents(ctx, nest.Name)
			if err != nil {
				return err
			}
			write := a.printJSONLine
			switch strings.ToLower(format) {
			case "jsonl":
			case "markdown", "md":
				a.exportHeading(nest, docs)
				write = a.exportMessage
			default:
				return misuse("--format is %q; choose markdown or jsonl", format)
			}
			if _, err = c.Walk(ctx, nest.Name, 0, write); err != nil || folder == "" {
				return err
			}
			return a.exportDocuments(ctx, c, nest.Name, docs, folder)
		}),
		ValidArgsFunction: a.completeNames(1, nestNames),
	}
	a.nestFlag(cmd)
	cmd.Flags().StringVar(&format, "format", "markdown", "markdown or jsonl")
	cmd.Flags().StringVar(&folder, "documents", "", "also write the nest's documents beneath this `folder`")
	completeFlag(cmd, "format", cobra.FixedCompletions([]string{"markdown", "jsonl"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// literal keeps a name from being read as Markdown or HTML.
var literal = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, "&", `\&`, "#", `\#`).Replace

func (a *app) exportHeading(nest crows.Nest, docs []crows.Document) {
	a.out.Printf("# %s\n", literal(nest.Name))
	if len(nest.Members) > 0 {
		a.out.Printf("\nMembers: %s\n", literal(strings.Join(nest.Members, ", ")))
	}
	if nest.Brief != "" {
		a.out.Printf("\nBrief:\n\n%s\n", blockQuote(nest.Brief))
	}
	if len(docs) > 0 {
		a.out.Printf("\nDocuments:\n")
		a.exportList(words.Each(docs, func(doc crows.Document) string { return doc.Path }))
	}
}

func (a *app) exportList(items []string) {
	if len(items) > 0 {
		a.out.Printf("\n- %s\n", strings.Join(words.Each(items, func(item string) string { return literal(screen.Line(item)) }), "\n- "))
	}
}

func (a *app) exportMessage(m crows.Message) error {
	who := m.Author
	if len(m.Asked) > 0 {
		who += " → " + strings.Join(m.Asked, ", ")
	}
	facts := append([]string{m.CreatedAt.UTC().Format(display.TimeLayout) + " UTC"}, display.Labels(m)...)
	a.out.Printf("\n## %d. %s\n\n%s\n", m.Seq, literal(who), strings.Join(append(words.Each(facts, literal), words.Each(m.Attachments, func(file crows.Attachment) string {
		return literal(display.AttachmentLabel(file))
	})...), ", "))
	if m.Body != "" {
		a.out.Printf("\n%s\n", blockQuote(m.Body))
	}
	a.exportList(words.Each(m.Citations, cite.Line))
	a.exportList(words.Each(m.Flaws, func(flaw crows.Flaw) string { return "Flaw: " + flaw.Detail }))
	return a.out.Err()
}

// blockQuote keeps a text's own headings, and a fence that it left open, from running into the next.
func blockQuote(text string) string {
	return screen.Indent(strings.TrimRight(screen.Safe(text), "\n"), "> ")
}

func (a *app) exportCrowsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "crows [FOLDER]",
		Short: "Write each crow to a Markdown file that imports back unchanged",
		Long: `Write each crow, Quill too, to a Markdown file in FOLDER (by default ./crows). Files of the same
names are replaced, and others are left alone.`,
		Example: `  crows export crows team && git add team`,
		Args:    takes(0, 1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			all, err := c.Crows(ctx)
			if err != nil {
				return err
			}
			return a.exportFiles(append(args, "crows")[0], personafile.Export(all))
		}),
	}
}

func (a *app) exportFiles(folder string, files []personafile.File) error {
	if err := checkFolder(folder); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, file := range files {
		path := filepath.Join(folder, file.Name)
		if err := os.WriteFile(path, file.Data, 0o666); err != nil {
			return err
		}
		a.out.Printf("%s\n", path)
	}
	return nil
}

// exportDocuments writes a nest's documents beneath a folder, as they were added.
func (a *app) exportDocuments(ctx context.Context, c *client.Client, nest string, docs []crows.Document, folder string) (failed error) {
	written := 0
	for _, doc := range docs {
		data, err := c.Document(ctx, nest, doc.Path)
		if crows.CodeOf(err) == crows.CodeNotFound { // removed meanwhile
			continue
		} else if err != nil {
			return err
		}
		if err := writeBeneath(folder, doc.Path, data); err != nil {
			a.log.Printf("crows: cannot write %s: %s\n", screen.Line(doc.Path), err)
			failed = errReported
			continue
		}
		written++
	}
	a.log.Printf("Wrote %s beneath %s\n", count(written, "document"), folder)
	return failed
}
