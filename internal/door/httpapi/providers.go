package httpapi

import (
	"context"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/frame/problem"
)

func (a *api) providerRoutes() {
	if a.Connector == nil {
		return
	}
	serve(a, op{id: "listProviders", route: "GET /providers", summary: "List the providers and presets, never a key", owner: true}, a.listProviders)
	serve(a, op{id: "listProviderModels", route: "POST /providers/models", summary: "Ask a provider for its models", owner: true}, a.listModels)
	serveEmpty(a, op{id: "testProvider", route: "POST /providers/test", summary: "Try a provider with one tiny call", owner: true}, a.testProvider)
	serveEmpty(a, op{id: "saveProvider", route: "PUT /providers/default", summary: "Save the default provider, and use it at once", owner: true}, a.saveProvider)
}

type withForm struct{ Body config.Form }

type modelList struct {
	Models []string `json:"models"`
}

func (a *api) listProviders(context.Context, *crows.Flock, *none) (config.Listing, error) {
	return a.Connector.List(), nil
}

func (a *api) listModels(ctx context.Context, _ *crows.Flock, in *withForm) (modelList, error) {
	models, err := a.Connector.Models(ctx, in.Body)
	return modelList{models}, err
}

func (a *api) testProvider(ctx context.Context, flock *crows.Flock, in *withForm) error {
	provider, err := a.Connector.Build(in.Body)
	if err != nil {
		return err
	}
	if err = flock.Probe(ctx, provider); err != nil && crows.CodeOf(err) == "" {
		// A provider that fails is the form's fault, not this server's.
		return problem.New(crows.CodeInvalid, "%v", err)
	}
	return err
}

func (a *api) saveProvider(_ context.Context, flock *crows.Flock, in *withForm) error {
	return a.Connector.Save(in.Body, flock.SetProviders)
}
