package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
)

// savedPost is the flags that make the post of a schedule or a hook.
type savedPost struct {
	flags *pflag.FlagSet

	workflow, whole string
	inputs, files   []string
	fresh           bool
}

func (k *savedPost) addFlags(cmd *cobra.Command) {
	k.flags = cmd.Flags()
	k.flags.StringVarP(&k.workflow, "workflow", "w", "", "run the saved workflow of this `name`")
	k.flags.StringArrayVar(&k.inputs, "set", nil, "give the workflow an input, as `name=value`; may be repeated")
	k.flags.StringArrayVarP(&k.files, "file", "f", nil, "attach a `file` as it is now; may be repeated")
	k.flags.BoolVar(&k.fresh, "fresh", false, "see no history, and stay out of later prompts")
	k.flags.StringVar(&k.whole, "post", "", "start from any post of the HTTP API, in this JSON `file` (- for standard input)")
}

// change gives a post with what the text and the flags say in place of what it had.
func (k *savedPost) change(ctx context.Context, a *app, post crows.Post, text []string) (_ crows.Post, err error) {
	if k.flags.Changed("post") {
		if post, err = a.readPost(ctx, k.whole); err != nil {
			return post, err
		}
	}
	if k.flags.Changed("workflow") && k.workflow != post.Workflow {
		if post.Body == post.Workflow { // it had no text of its own
			post.Body = ""
		}
		post = crows.Post{Workflow: k.workflow, Body: post.Body, Topic: post.Topic, RefersTo: post.RefersTo, Fresh: post.Fresh, Attachments: post.Attachments, Documents: post.Documents}
	}
	if k.flags.Changed("fresh") {
		post.Fresh = k.fresh
	}
	inputs, err := settingsOf(k.inputs)
	if err != nil {
		return post, err
	}
	if post.Inputs == nil {
		post.Inputs = inputs
	}
	maps.Copy(post.Inputs, inputs)
	post.Body = cmp.Or(strings.Join(text, " "), post.Body, post.Workflow)
	if post.Body == "" {
		return post, misuse("there is nothing to post; give the text after the name, or a --workflow")
	}
	if len(k.files) > 0 {
		_, room, err := a.allowances(ctx)
		if err == nil {
			post.Attachments, err = room.readUploads(ctx, k.files)
		}
		return post, err
	}
	return post, nil
}

func (a *app) readPost(ctx context.Context, path string) (post crows.Post, err error) {
	text, err := a.readText(ctx, path)
	if err != nil {
		return post, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&post); err != nil {
		return post, fmt.Errorf(`%s is not a post (%w); write one such as {"body": "@all Any news?", "verdict": "merge"}`, path, err)
	}
	return post, nil
}

func describePost(post crows.Post, width int) string {
	if post.Workflow != "" && post.Workflow != post.Body {
		return screen.Excerpt(post.Workflow+": "+post.Body, width)
	}
	return screen.Excerpt(post.Body, width)
}

// deleteKeptCommand makes the command that deletes a schedule or a hook.
func (a *app) deleteKeptCommand(short string, remove func(c *client.Client, ctx context.Context, nest, name string) error) *cobra.Command {
	return &cobra.Command{Use: "delete NAME", Aliases: []string{"remove"}, Short: short, Args: takes(1, 1),
		RunE: a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
			return a.done(remove(c, ctx, nest, args[0]), "Deleted %s.", a.out.Name(args[0]))
		}),
	}
}

// warnUnserved tells whoever has saved a schedule or a hook with no server running.
func (a *app) warnUnserved(what string) {
	if a.local && a.config.DatabaseURL == "" {
		a.log.Printf("No server is running, and %s only while `crows serve` does.\n", what)
	}
}
