package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/people"
	"crows.example/crows/internal/rules/valid"
)

func (a *app) personCommand() *cobra.Command {
	list := listCommand(a, "List the people", (*client.Client).People, []any{"PERSON", "ADDED", "NESTS"}, func(p people.Person) []any {
		return []any{a.out.Name(p.Name), p.AddedAt.Local().Format(display.TimeLayout), screen.List(p.Nests)}
	})
	remove := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"delete"},
		Short:   "Revoke a person's token at once; their messages stay",
		Args:    takes(1, 1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			return a.done(c.RemovePerson(ctx, args[0]), "Removed %s.", a.out.Name(args[0]))
		}),
		ValidArgsFunction: a.completeNames(1, personNames),
	}
	return group("person", "Let other people in", a.personAddCommand(), list, a.personRelinkCommand(), remove)
}

func (a *app) personAddCommand() *cobra.Command {
	var nests []string
	cmd := &cobra.Command{
		Use:     "add NAME",
		Short:   "Add a person, and print their sign-in link and token, this once",
		Example: "  crows person add ada --nest general",
		Args:    takes(1, 1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			return a.addPerson(ctx, c, args[0], nests)
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().StringArrayVarP(&nests, "nest", "n", nil, "let them into the nest of this `name`; may be repeated")
	completeFlag(cmd, "nest", a.completeNames(-1, nestNames))
	return a.withJSON("print the name, token and link as JSON", cmd)
}

func (a *app) personRelinkCommand() *cobra.Command {
	return a.withJSON("print the name, token and link as JSON", &cobra.Command{
		Use:   "relink NAME",
		Short: "Replace a person's link and token; they are signed out, and keep their nests",
		Args:  takes(1, 1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			person, err := c.ReplaceToken(ctx, args[0])
			return a.printLink(person, err)
		}),
		ValidArgsFunction: a.completeNames(1, personNames),
	})
}

func (a *app) printLink(person wire.NewPerson, err error) error {
	return a.print(person, err, func() {
		a.out.Field("person", a.out.Name(person.Name))
		a.out.Field("sign-in link", a.out.Bold(person.Link))
		a.out.Field("token", person.Token)
	})
}

func (a *app) addPerson(ctx context.Context, c *client.Client, name string, into []string) error {
	var nests []crows.Nest
	for _, name := range valid.List(into) {
		nest, err := c.FindNest(ctx, name)
		if err != nil {
			return err
		}
		nests = append(nests, nest)
	}
	person, err := c.AddPerson(ctx, name)
	// The token is printed before anything else can fail, since it cannot be had again.
	if err := a.printLink(person, err); err != nil {
		return err
	}
	for _, nest := range nests {
		if _, err := c.UpdateNest(ctx, nest.Name, crows.NestPatch{AddPeople: &[]string{person.Name}}); err != nil {
			return fmt.Errorf("%s was added, but not let into %s: %w", person.Name, nest.Name, err)
		}
	}
	if len(nests) == 0 {
		a.log.Printf("They see no nest yet. Let them in with: crows nest edit NEST --add-person %s\n", quoted(person.Name))
	}
	if isLoopback(person.Link) {
		a.log.Printf("The link works on this machine only. For others, set CROWS_PUBLIC_URL to the address that they use.\n")
	}
	return nil
}
