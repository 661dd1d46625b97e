package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/client"
)

const aboutAudience = "Every crow of every nest is told it, so everyone who can ask a crow can read it."

func (a *app) aboutCommand() *cobra.Command {
	set := &cobra.Command{Use: "set [TEXT]", Short: "Replace the text, also from a file or a pipe", Long: aboutAudience}
	path := set.Flags().StringP("file", "f", "-", "read the text from a `file`")
	set.RunE = a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) (err error) {
		text := strings.Join(args, " ")
		if len(args) == 0 && (*path != "-" || a.hasPipe()) {
			if text, err = a.readText(ctx, *path); err != nil {
				return err
			}
		}
		if strings.TrimSpace(text) == "" {
			return misuse("give the text, or a file with --file; `crows about clear` removes it")
		}
		return a.done(c.PutAbout(ctx, text), "Saved. "+aboutAudience)
	})
	remove := &cobra.Command{Use: "clear", Short: "Remove the text", Args: takes(0, 0),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, _ []string) error {
			return a.done(c.PutAbout(ctx, ""), "The crows are told nothing about the team.")
		}),
	}
	cmd := group("about", "Show or set what every crow is told about the team", set, remove)
	cmd.Long, cmd.Example = "Print the text about the team. "+aboutAudience, `  crows about set "We are a bakery in Leeds, and release on Thursdays."`
	cmd.Args, cmd.RunE = takes(0, 0), a.withClient(toEdit, func(ctx context.Context, c *client.Client, _ []string) error {
		text, err := c.About(ctx)
		if err == nil && text == "" {
			a.log.Printf("There is no text yet; write one with `crows about set`. %s\n", aboutAudience)
			return nil
		}
		return a.done(err, "%s", text)
	})
	return cmd
}
