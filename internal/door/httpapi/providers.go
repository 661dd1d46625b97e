package httpapi

import (
	"context"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/words"
)

func (a *api) providerRoutes() {
	if a.Connector == nil {
		return
	}
	serve(a, op{id: "listProviders", route: "GET /providers", summary: "List the providers and presets, never a key", owner: true}, a.listProviders)
	serveList(a, op{id: "listProviderModels", route: "POST /providers/models", summary: "Ask a provider for its models", owner: true}, "models", a.listModels)
	serveEmpty(a, op{id: "testProvider", route: "POST /providers/test", summary: "Try a provider with one tiny call", owner: true}, a.testProvider)
	serveEmpty(a, op{id: "addProvider", route: "POST /providers", summary: "Add a provider, if it answers", owner: true}, a.addProvider)
	serveEmpty(a, op{id: "editProvider", route: "PATCH /providers/{name}", summary: "Change a provider, if it then answers", owner: true}, a.editProvider)
	serveEmpty(a, op{id: "removeProvider", route: "DELETE /providers/{name}", summary: "Remove a provider that no crow names, and its key", owner: true}, a.removeProvider)
	serveEmpty(a, op{id: "saveProvider", route: "PUT /providers/default", summary: "Save a provider untested, as the default", owner: true}, a.saveProvider)
	serve(a, op{id: "getLimits", route: "GET /limits", summary: "Get the guardrails and prices", owner: true}, a.getLimits)
	serveEmpty(a, op{id: "setLimits", route: "PATCH /limits", summary: "Change guardrails and prices", owner: true}, a.setLimits)
}

type withForm struct{ Body config.Form }

func (a *api) listProviders(context.Context, *house.View, *none) (config.Listing, error) {
	return a.Connector.List(), nil
}

func (a *api) listModels(ctx context.Context, _ *house.View, in *withForm) ([]string, error) {
	return a.Connector.Models(ctx, in.Body)
}

func (a *api) testProvider(ctx context.Context, view *house.View, in *withForm) error {
	provider, err := a.Connector.Build(in.Body)
	if err != nil {
		return err
	}
	if err = view.Trials.Probe(ctx, provider); err != nil && crows.CodeOf(err) == "" {
		// A provider that fails is the form's fault, not this server's.
		return problem.New(crows.CodeInvalid, "%v", err)
	}
	return err
}

func (a *api) addProvider(ctx context.Context, view *house.View, in *struct {
	Untested bool `query:"untested" doc:"Save it without calling it."`
	Body     config.Form
}) error {
	return a.saveTested(ctx, view, in.Body, config.AddProvider(in.Body), !in.Untested)
}

func (a *api) editProvider(ctx context.Context, view *house.View, in *struct {
	Name     string `path:"name"`
	Untested bool   `query:"untested" doc:"Save it without calling it."`
	Body     config.Form
}) error {
	form := in.Body
	if form.Name != "" && !words.Same(form.Name, in.Name) {
		return problem.New(crows.CodeInvalid, "a provider keeps its name, by which crows know it; add one named %.64q, and remove this one", form.Name)
	}
	form.Name = in.Name
	return a.saveTested(ctx, view, form, config.EditProvider(form), !in.Untested)
}

// saveTested spends no call on a change that would be refused.
func (a *api) saveTested(ctx context.Context, view *house.View, form config.Form, change config.Change, test bool) error {
	if err := a.Connector.Check(change); err != nil {
		return err
	}
	if test {
		if err := a.testProvider(ctx, view, &withForm{form}); err != nil {
			return err
		}
	}
	return a.Connector.Save(change, a.Flock.Configure)
}

func (a *api) removeProvider(ctx context.Context, view *house.View, in *named) error {
	change := config.RemoveProvider(in.Name)
	if err := a.Connector.Check(change); err != nil {
		return err
	}
	all, err := view.Catalog.Crows(ctx)
	if err != nil {
		return err
	}
	var users []string
	for _, crow := range all {
		if words.Same(crow.Provider, strings.TrimSpace(in.Name)) {
			users = append(users, crow.Name)
		}
	}
	if len(users) > 0 {
		return problem.New(crows.CodeConflict, "these crows think with %s: %.300s; give them another provider first", in.Name, strings.Join(users, ", "))
	}
	return a.Connector.Save(change, a.Flock.Configure)
}

func (a *api) saveProvider(_ context.Context, _ *house.View, in *withForm) error {
	in.Body.Default = true
	return a.Connector.Save(config.SaveProvider(in.Body), a.Flock.Configure)
}

func (a *api) getLimits(context.Context, *house.View, *none) (config.LimitListing, error) {
	return a.Connector.Limits(), nil
}

func (a *api) setLimits(_ context.Context, _ *house.View, in *struct{ Body config.LimitPatch }) error {
	return a.Connector.Save(config.SetLimits(in.Body), a.Flock.Configure)
}
