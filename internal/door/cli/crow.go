package cli

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/rules/valid"
)

func (a *app) crowCommand() *cobra.Command {
	list := listCommand(a, "List the crows", (*client.Client).Crows, []any{"CROW", "MODEL", "STRENGTHS"}, func(c crows.Crow) []any {
		return []any{a.out.Name(c.Name), modelOf(c), screen.List(c.Strengths)}
	})
	return group("crow", "List, write, rename and delete crows", list, a.crowShowCommand(), a.crowSetCommand(), a.crowRenameCommand(), a.crowDeleteCommand())
}

func modelOf(crow crows.Crow) string {
	switch {
	case crow.Provider != "":
		return strings.TrimSpace(crow.Model + " (" + crow.Provider + ")")
	case crow.Model != "":
		return crow.Model
	default:
		return "default"
	}
}

func (a *app) crowShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show CROW", Short: "Show a crow's prompt and settings", Args: takes(1, 1), ValidArgsFunction: a.completeNames(1, crowNames)}
	return showCommand(a, cmd, (*client.Client).Crow, func(_ context.Context, _ *client.Client, crow crows.Crow) error {
		a.out.Field("crow", a.out.Name(crow.Name))
		a.out.Field("lens", screen.Line(crow.Lens))
		a.out.Field("strengths", screen.List(crow.Strengths))
		a.out.Field("model", screen.Line(modelOf(crow)))
		if crow.Temperature != nil {
			a.out.Field("temperature", *crow.Temperature)
		}
		a.out.Field("effort", screen.Line(crow.Effort))
		a.out.Field("tools", screen.List(crow.Tools))
		a.out.Printf("\n%s\n", strings.TrimRight(crow.Prompt, "\n"))
		return nil
	})
}

// crowForm is the flags of set.
type crowForm struct {
	crows.Crow

	promptFile, temperature string
}

func (a *app) crowSetCommand() *cobra.Command {
	var form crowForm
	cmd := &cobra.Command{
		Use:     "set CROW",
		Aliases: []string{"create", "edit"},
		Short:   "Make a crow, or change one",
		Long:    "Make a crow, which needs a prompt, or change the given fields of one. An empty value clears a field.",
		Example: `  crows crow set Wren --prompt "You edit for brevity." --strengths editing,headlines
  crows nest edit general --add Wren`,
		Args: takes(1, 1),

		ValidArgsFunction: a.completeNames(1, crowNames),
	}
	cmd.RunE = a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
		patch, err := a.crowPatch(ctx, form, cmd.Flags().Changed)
		if err != nil {
			return err
		}
		crow, err := c.UpdateCrow(ctx, args[0], patch)
		switch {
		case crows.CodeOf(err) != crows.CodeNotFound:
			return a.done(err, "Saved %s.", a.out.Name(crow.Name))
		case patch.Prompt == nil:
			return misuse("there is no crow %q, and a new one needs --prompt or --prompt-file", args[0])
		}
		patch.DefaultTemperature = false
		crow, err = c.CreateCrow(ctx, args[0], patch)
		return a.done(err, "Made %s. Put it in a nest with: crows nest edit NEST --add %s", a.out.Name(crow.Name), quoted(crow.Name))
	})
	flags := cmd.Flags()
	flags.StringVar(&form.Prompt, "prompt", "", "the `text` that says who it is")
	flags.StringVar(&form.promptFile, "prompt-file", "", "read the prompt from a `file`, or - for standard input")
	flags.StringVar(&form.Lens, "lens", "", "a `text` on its angle in a conspiracy")
	flags.StringSliceVar(&form.Strengths, "strengths", nil, "the `topics` that it is good at, with commas between")
	flags.StringVar(&form.Provider, "provider", "", "its provider's `name` in crows.yaml")
	flags.StringVar(&form.Model, "model", "", "its model's `name`")
	flags.StringVar(&form.temperature, "temperature", "", "a `number` such as 0.7")
	flags.StringVar(&form.Effort, "effort", "", "how hard its model reasons, as a `level` from none, minimal and low to medium, high, xhigh and max")
	flags.StringSliceVar(&form.Tools, "tools", nil, "its `tools`, each as documents, files, web, server or server/tool, with commas between")
	cmd.MarkFlagsMutuallyExclusive("prompt", "prompt-file")
	return cmd
}

// crowPatch gives the change to a crow that the flags ask for.
func (a *app) crowPatch(ctx context.Context, form crowForm, given func(string) bool) (patch catalog.CrowPatch, err error) {
	if given("prompt-file") {
		if form.Prompt, err = a.readText(ctx, form.promptFile); err != nil {
			return patch, err
		}
	}
	if form.temperature != "" {
		value, err := strconv.ParseFloat(form.temperature, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return patch, misuse("--temperature is %q; give a number such as 0.7", form.temperature)
		}
		form.Temperature = &value
	}
	return catalog.CrowPatch{
		Prompt:      ifGiven(given("prompt") || given("prompt-file"), form.Prompt),
		Lens:        ifGiven(given("lens"), form.Lens),
		Strengths:   ifGiven(given("strengths"), valid.List(form.Strengths)),
		Provider:    ifGiven(given("provider"), form.Provider),
		Model:       ifGiven(given("model"), form.Model),
		Temperature: form.Temperature,
		Effort:      ifGiven(given("effort"), form.Effort),
		Tools:       ifGiven(given("tools"), valid.List(form.Tools)),

		DefaultTemperature: given("temperature") && form.Temperature == nil,
	}, nil
}

func (a *app) crowRenameCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rename CROW NAME",
		Short: "Rename a crow; it keeps its nests, workflows and past answers",
		Args:  takes(2, 2),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			crow, err := c.RenameCrow(ctx, args[0], args[1])
			return a.done(err, "Renamed %s to %s.", args[0], a.out.Name(crow.Name))
		}),
		ValidArgsFunction: a.completeNames(1, crowNames),
	}
}

func (a *app) crowDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete CROW", Short: "Delete a crow; its messages stay", ValidArgsFunction: a.completeNames(1, crowNames)}
	return deleteCommand(a, cmd, (*client.Client).Crow, (*client.Client).DeleteCrow, func(crow crows.Crow) (string, string) { return crow.Name, "prompt" })
}
