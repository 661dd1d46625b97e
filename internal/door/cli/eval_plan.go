package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/cli/eval"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/words"
)

// planEval joins the flags, the file and what the flock says of itself. It calls no model.
func (a *app) planEval(ctx context.Context, c *client.Client, f evalFlags, file *os.File) (plan eval.Plan, err error) {
	switch me, err := c.Me(ctx); {
	case err != nil:
		return plan, err
	case !me.Owner:
		return plan, errors.New("only the owner can run an eval; set CROWS_TOKEN to the owner's token")
	case me.DryRun && !f.plan:
		return plan, errors.New("in a dry run no model answers, so there is nothing to score; use --plan to count the calls")
	}
	nest, err := c.FindNest(ctx, a.nest)
	if err != nil {
		return plan, err
	}
	plan = eval.Plan{File: filepath.Base(file.Name()), Rounds: f.rounds, Arms: []eval.Arm{eval.Routing}}
	if !f.routing {
		plan.Arms = slices.DeleteFunc(slices.Clone(eval.Arms), func(arm eval.Arm) bool {
			return f.arms != nil && !slices.Contains(f.arms, string(arm))
		})
	}
	members, err := evalMembers(ctx, c, f, nest, slices.Contains(plan.Arms, eval.Debate))
	if err != nil {
		return plan, err
	}

	var repeats int
	if f.routing {
		plan.Questions, repeats, err = eval.ReadRoutes(file.Name(), file, members)
	} else {
		plan.Questions, repeats, err = eval.ReadQuestions(file.Name(), file)
	}
	if err != nil {
		return plan, fmt.Errorf("%s: %w", file.Name(), err)
	}
	if repeats > 0 {
		a.log.Printf("Left out rows that repeat an earlier one: %d.\n", repeats)
	}
	if f.limit > 0 {
		plan.Questions = plan.Questions[:min(f.limit, len(plan.Questions))]
	}
	plan.Setup, err = evalSetup(ctx, c, nest, members, f.routing)
	return plan, err
}

// evalMembers chooses one panel for every question, or what each crow adds could not be counted.
func evalMembers(ctx context.Context, c *client.Client, f evalFlags, nest crows.Nest, debate bool) ([]string, error) {
	var members []string
	for _, name := range f.crows {
		member, ok := words.Find(nest.Members, strings.TrimSpace(name))
		if !ok {
			return nil, fmt.Errorf("%q is not a member of %s; choose among %s", name, nest.Name, strings.Join(nest.Members, ", "))
		}
		if slices.Contains(members, member) {
			return nil, misuse("--crows names %s twice", member)
		}
		members = append(members, member)
	}
	if members == nil {
		members = nest.Members
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("%s has no members; add some, or choose another --nest", nest.Name)
	}
	if f.routing {
		return members, nil
	}

	invited := len(members)
	post := crows.Post{Mode: crows.Conspiracy, Verdict: crows.Vote, Invited: &invited}
	if debate {
		post.Rounds = &f.rounds
	}
	switch allowed, err := c.Plan(ctx, nest.Name, post); {
	case err != nil:
		return nil, err
	case f.crows != nil && len(allowed.Asked) < invited:
		return nil, fmt.Errorf("a conspiracy takes at most %d crows; name fewer in --crows, or raise max_conspiracy", len(allowed.Asked))
	case debate && len(allowed.Asked) < 2:
		return nil, errors.New("a debate needs two crows or more; name more, or leave it out of --arms")
	default:
		return members[:len(allowed.Asked)], nil
	}
}

// evalSetup notes who will answer, and with which model.
func evalSetup(ctx context.Context, c *client.Client, nest crows.Nest, members []string, routing bool) (eval.Setup, error) {
	setup := eval.Setup{Nest: nest.Name, Brief: nest.Brief}
	var listing config.Listing
	if err := c.Do(ctx, http.MethodGet, "/providers", nil, &listing); err != nil {
		return setup, err
	}
	withModel := func(crow *crows.Crow) {
		for _, provider := range listing.Providers {
			if crow.Provider == "" || words.Same(provider.Name, crow.Provider) {
				crow.Model = cmp.Or(crow.Model, provider.Model)
				return
			}
		}
	}
	for _, name := range members {
		crow, err := c.Crow(ctx, name)
		if err != nil {
			return setup, err
		}
		withModel(&crow)
		setup.Crows = append(setup.Crows, crow)
	}
	if !routing {
		return setup, nil
	}
	quill, err := c.Crow(ctx, crows.Quill)
	withModel(&quill)
	setup.Quill = &quill
	return setup, err
}
