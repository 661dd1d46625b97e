package openaiapi

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// model is a crow, a nest, a conspiracy or a workflow, as OpenAI lists a model.
type model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`

	aside    asides.Aside // who is asked
	handoffs bool
	workflow *record.Workflow
}

func newModel(id string, aside asides.Aside) model {
	return model{ID: id, Object: "model", OwnedBy: "crows", aside: aside}
}

// modelsOf gives what the caller may ask: their nests, their crows, and the workflows.
func modelsOf(ctx context.Context, view *house.View) ([]model, error) {
	nests, err := view.Catalog.Nests(ctx)
	if err != nil {
		return nil, err
	}
	names, err := crowsOf(ctx, view, nests)
	if err != nil {
		return nil, err
	}
	models := make([]model, 0, 2*len(nests)+len(names))
	for _, nest := range nests {
		asked := newModel("nest:"+nest.Name, asides.Aside{Nest: nest.Name})
		asked.handoffs = nest.Handoffs
		models = append(models, asked, newModel("conspiracy:"+nest.Name, asides.Aside{Nest: nest.Name, Post: crows.Post{Mode: crows.Conspiracy, Verdict: crows.Merge}}))
	}
	for _, name := range names {
		models = append(models, newModel("crow:"+name, asides.Aside{Crow: name}))
	}
	workflows, err := workflowModels(ctx, view, nests)
	return append(models, workflows...), err
}

// crowsOf names every crow for the owner, and for a person those of their nests.
func crowsOf(ctx context.Context, view *house.View, nests []crows.Nest) ([]string, error) {
	var names []string
	for _, nest := range nests {
		names = append(append(names, crows.Quill), nest.Members...)
	}
	if view.Who == crows.Owner {
		all, err := view.Catalog.Crows(ctx)
		if err != nil {
			return nil, err
		}
		names = words.Each(all, func(crow crows.Crow) string { return crow.Name })
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func findModel(ctx context.Context, view *house.View, id string) (model, error) {
	models, err := modelsOf(ctx, view)
	if err != nil {
		return model{}, err
	}
	name, nest, chosen := strings.Cut(id, "@") // no name holds one
	key := words.Key(name)
	switch i := slices.IndexFunc(models, func(m model) bool { return words.Key(m.ID) == key }); {
	case i >= 0 && !chosen:
		return models[i], nil
	case i >= 0 && models[i].workflow != nil && slices.ContainsFunc(models, func(m model) bool { return words.Same(m.ID, "nest:"+nest) }):
		models[i].ID, models[i].aside.Nest = id, nest
		return models[i], nil
	}
	return model{}, refusal(http.StatusNotFound, "model_not_found",
		"there is no model %.100q; use crow:NAME, nest:NAME, conspiracy:NAME or workflow:NAME, as GET /v1/models lists them", id)
}

func listModels(_ http.ResponseWriter, r *http.Request) (any, error) {
	models, err := modelsOf(r.Context(), auth.View(r.Context()))
	return map[string]any{"object": "list", "data": models}, err
}

func getModel(_ http.ResponseWriter, r *http.Request) (any, error) {
	return findModel(r.Context(), auth.View(r.Context()), r.PathValue("id"))
}
