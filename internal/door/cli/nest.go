package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

func (a *app) nestCommand() *cobra.Command {
	cmd := group("nest", "List and change nests, and look after their messages")
	section(cmd, "Nests:", a.nestListCommand(), a.nestShowCommand(), a.nestCreateCommand(), a.nestEditCommand(), a.nestDeleteCommand())
	section(cmd, "Messages, by their number in the log:", a.pinCommand(), a.unpinCommand(), a.eraseCommand(), a.retryCommand(), a.cancelCommand())
	return cmd
}

func (a *app) nestListCommand() *cobra.Command {
	return listCommand(a, "List the nests", (*client.Client).Nests, []any{"NEST", "MESSAGES", "MEMBERS"}, func(n crows.Nest) []any {
		return []any{a.out.Bold(n.Name), n.LastSeq, a.out.Names(n.Members)}
	})
}

func (a *app) nestShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show [NEST]", Short: "Show a nest's members, settings, brief and pins", Args: takes(0, 1), ValidArgsFunction: a.completeNames(1, nestNames)}
	return showCommand(a, cmd, (*client.Client).FindNest, func(ctx context.Context, c *client.Client, nest crows.Nest) error {
		pins, err := c.Pins(ctx, nest.Name)
		if err != nil {
			return err
		}
		a.printNest(nest)
		for _, pin := range pins {
			a.out.Field("pinned", screen.Sprintf("[%d] %s: %s", pin.Seq, a.out.Name(pin.Author), screen.Excerpt(pin.Body, 60)))
		}
		return nil
	})
}

func (a *app) printNest(nest crows.Nest) {
	a.out.Field("nest", a.out.Bold(nest.Name))
	a.out.Field("members", a.out.Names(nest.Members))
	a.out.Field("people", a.out.Names(nest.People))
	if nest.Quiet {
		a.out.Field("quiet", "crows answer only when they are asked")
	}
	if nest.Handoffs {
		a.out.Field("handoffs", "crows may hand work to each other")
	}
	a.out.Field("messages", nest.LastSeq)
	a.out.Field("brief", nest.Brief)
}

// nestForm is the flags of create and edit.
type nestForm struct {
	name, brief, briefFile string
	members, people        roster
	quiet, handoffs        bool
}

// roster is the flags that change a list of names.
type roster struct{ all, add, remove []string }

func (a *app) nestFormFlags(cmd *cobra.Command, form *nestForm) {
	flags := cmd.Flags()
	flags.StringSliceVar(&form.members.all, "members", nil, "the `crows`, in order, with commas between")
	flags.StringSliceVar(&form.people.all, "people", nil, "the `people` who may read and post, with commas between")
	flags.StringVar(&form.brief, "brief", "", "a `text` that is in every prompt")
	flags.StringVar(&form.briefFile, "brief-file", "", "read the brief from a `file`, or - for standard input")
	flags.BoolVar(&form.quiet, "quiet", false, "crows answer only when they are asked; --quiet=false undoes it")
	flags.BoolVar(&form.handoffs, "handoffs", false, "crows may hand work to each other; --handoffs=false undoes it")
	cmd.MarkFlagsMutuallyExclusive("brief", "brief-file")
	completeFlag(cmd, "members", a.completeNames(-1, crowNames))
	completeFlag(cmd, "people", a.completeNames(-1, personNames))
}

// nestPatch gives the change to a nest that the flags ask for.
func (a *app) nestPatch(cmd *cobra.Command, form *nestForm, nest crows.Nest) (patch crows.NestPatch, err error) {
	given := cmd.Flags().Changed
	if given("brief-file") {
		if form.brief, err = a.readText(cmd.Context(), form.briefFile); err != nil {
			return patch, err
		}
	}
	patch = crows.NestPatch{
		Name:     ifGiven(given("name"), form.name),
		Brief:    ifGiven(given("brief") || given("brief-file"), form.brief),
		Quiet:    ifGiven(given("quiet"), form.quiet),
		Handoffs: ifGiven(given("handoffs"), form.handoffs),
	}
	patch.Members, patch.AddMembers, patch.RemoveMembers = form.members.changes(given("members"))
	patch.People, patch.AddPeople, patch.RemovePeople = form.people.changes(given("people"))
	return patch, errors.Join(form.members.check(nest.Members), form.people.check(nest.People))
}

func ifGiven[T any](given bool, value T) *T {
	if given {
		return &value
	}
	return nil
}

// changes gives nil for what the flags leave alone. The server adds and removes, so that two
// commands at once do not undo each other.
func (r roster) changes(replace bool) (all, add, remove *[]string) {
	return ifGiven(replace, valid.List(r.all)), ifGiven(len(r.add) > 0, valid.List(r.add)), ifGiven(len(r.remove) > 0, valid.List(r.remove))
}

// check catches a mistyped name, whose removal the server would take as done.
func (r roster) check(list []string) error {
	for _, name := range valid.List(r.remove) {
		if !words.Has(slices.Concat(list, valid.List(r.all)), name) {
			return fmt.Errorf("%q is not in this nest, so cannot be removed; `crows nest show` lists who is", name)
		}
	}
	return nil
}

func (a *app) nestCreateCommand() *cobra.Command {
	var form nestForm
	cmd := &cobra.Command{
		Use:     "create NEST [CROW...]",
		Short:   "Make a nest of these crows",
		Example: `  crows nest create launch Hugin Munin --brief "We open a bakery in Ghent on the ninth."`,
		Args:    takes(1, -1),

		ValidArgsFunction: a.completeNames(-1, crowNames),
	}
	cmd.RunE = a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
		fields, err := a.nestPatch(cmd, &form, crows.Nest{})
		if err != nil {
			return err
		}
		fields.Name, fields.Members = &args[0], new(valid.List(slices.Concat(form.members.all, args[1:])))
		nest, err := c.CreateNest(ctx, fields)
		if err == nil {
			a.printNest(nest)
		}
		return err
	})
	a.nestFormFlags(cmd, &form)
	return cmd
}

func (a *app) nestEditCommand() *cobra.Command {
	var form nestForm
	cmd := &cobra.Command{
		Use:     "edit NEST",
		Aliases: []string{"set"},
		Short:   "Change a nest's name, members, people, brief or settings",
		Example: "  crows nest edit launch --add Soot --remove Munin\n  crows nest edit launch --add-person ada --quiet",
		Args:    takes(1, 1),

		ValidArgsFunction: a.completeNames(1, nestNames),
	}
	cmd.RunE = a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
		nest, err := c.FindNest(ctx, args[0])
		if err != nil {
			return err
		}
		patch, err := a.nestPatch(cmd, &form, nest)
		if err != nil {
			return err
		} else if patch == (crows.NestPatch{}) {
			return misuse("there is nothing to change; give a flag such as --add or --brief")
		}
		if nest, err = c.UpdateNest(ctx, nest.Name, patch); err == nil {
			a.printNest(nest)
		}
		return err
	})
	a.nestFormFlags(cmd, &form)
	flags := cmd.Flags()
	flags.StringVar(&form.name, "name", "", "a new `name`")
	flags.StringSliceVar(&form.members.add, "add", nil, "add these `crows`")
	flags.StringSliceVar(&form.members.remove, "remove", nil, "remove these `crows`")
	flags.StringSliceVar(&form.people.add, "add-person", nil, "let these `people` in")
	flags.StringSliceVar(&form.people.remove, "remove-person", nil, "shut these `people` out")
	for flag, list := range map[string]lister{"add": crowNames, "remove": crowNames, "add-person": personNames, "remove-person": personNames} {
		completeFlag(cmd, flag, a.completeNames(-1, list))
	}
	return cmd
}

func (a *app) nestDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete NEST", Short: "Delete a nest and its messages", ValidArgsFunction: a.completeNames(1, nestNames)}
	return deleteCommand(a, cmd, (*client.Client).FindNest, (*client.Client).DeleteNest, func(nest crows.Nest) (string, string) {
		return nest.Name, count(int(nest.LastSeq), "message")
	})
}
