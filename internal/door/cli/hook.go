package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/words"
)

func (a *app) hookCommand() *cobra.Command {
	all := ofNest(a, (*client.Client).Hooks)
	list := listCommand(a, "List a nest's hooks", all, []any{"HOOK", "URL", "LAST POST", "POST"}, func(h client.Hook) []any {
		last := "none yet"
		if !h.LastPost.IsZero() {
			last = h.LastPost.Local().Format(display.TimeLayout)
		}
		return []any{a.out.Name(h.Name), h.URL, last, describePost(h.Post, 40)}
	})
	remove := a.deleteKeptCommand("Delete a hook, and revoke its secret at once", (*client.Client).DeleteHook)
	names := namesOf(all, func(h client.Hook) string { return h.Name })
	return a.groupInNest("hook", "Let other programs post", names, a.hookSetCommand(), list, remove)
}

func (a *app) hookSetCommand() *cobra.Command {
	var (
		kept  savedPost
		given unattended.Hook
	)
	cmd := &cobra.Command{
		Use:   "set NAME [TEXT]",
		Short: "Create a hook and print its secret, this once; or change its post",
		Long: `Create a hook and print its URL and secret, this once; or change what is given of its post.

A POST to the URL posts TEXT, with the request's body attached. It needs the secret as a bearer token,
or GitHub's signature. For a new secret, delete the hook and create it again.`,
		Example: `  crows hook set diffs --workflow review "Review this change"
  git diff | curl -H "Authorization: Bearer $SECRET" --data-binary @- "$URL"`,
		Args: takes(1, -1),
		RunE: a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
			all, err := c.Hooks(ctx, nest)
			if err != nil {
				return err
			}
			hook := unattended.Hook{Name: args[0]}
			if i := slices.IndexFunc(all, func(h client.Hook) bool { return words.Same(h.Name, args[0]) }); i >= 0 {
				hook = all[i].Hook
			}
			if kept.flags.Changed("events") {
				hook.Events = given.Events
			}
			if kept.flags.Changed("answers") {
				hook.Answers = given.Answers
			}
			if hook.Post, err = kept.change(ctx, a, hook.Post, args[1:]); err != nil {
				return err
			}
			h, err := c.PutHook(ctx, nest, hook)
			if err != nil {
				return err
			}
			defer a.warnUnserved("hooks answer")
			return a.print(h, nil, func() { a.showHook(h) })
		}),
	}
	a.withJSON("print the hook as JSON", cmd)
	cmd.Flags().StringSliceVar(&given.Events, "events", nil, "post only for these `events` of GitHub's, such as issues.opened,push")
	cmd.Flags().BoolVar(&given.Answers, "answers", false, "let a caller wait for the answers with ?wait=2m, and read them")
	kept.addFlags(cmd)
	return cmd
}

func (a *app) showHook(h client.Hook) {
	a.out.Field("hook", a.out.Name(h.Name))
	a.out.Field("post", describePost(h.Post, 200))
	a.out.Field("events", screen.List(h.Events))
	if h.Answers {
		a.out.Field("answers", "a caller gets them with ?wait=2m")
	}
	a.out.Field("url", a.out.Bold(h.URL))
	a.out.Field("secret", screen.Line(h.Secret))
	if h.Secret != "" && isLoopback(h.URL) {
		a.log.Printf("The URL works on this machine only. For others, set CROWS_PUBLIC_URL to the address that they use.\n")
	}
}
