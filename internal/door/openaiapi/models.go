package openaiapi

import (
	"context"
	"net/http"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/words"
)

// model is a crow, a nest or a conspiracy, as OpenAI lists a model.
type model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`

	aside    crows.Aside // who is asked
	handoffs bool
}

// modelsOf gives what the caller may ask: their nests, and their crows.
func modelsOf(ctx context.Context, flock *crows.Flock) ([]model, error) {
	nests, err := flock.Nests(ctx)
	if err != nil {
		return nil, err
	}
	names, err := crowsOf(ctx, flock, nests)
	if err != nil {
		return nil, err
	}
	models := make([]model, 0, 2*len(nests)+len(names))
	add := func(id string, aside crows.Aside, handoffs bool) {
		models = append(models, model{ID: id, Object: "model", OwnedBy: "crows", aside: aside, handoffs: handoffs})
	}
	for _, nest := range nests {
		add("nest:"+nest.Name, crows.Aside{Nest: nest.Name}, nest.Handoffs)
		add("conspiracy:"+nest.Name, crows.Aside{Nest: nest.Name, Post: crows.Post{Mode: crows.Conspiracy, Verdict: crows.Merge}}, false)
	}
	for _, name := range names {
		add("crow:"+name, crows.Aside{Crow: name}, false)
	}
	return models, nil
}

// crowsOf names every crow for the owner, and for a person those of their nests.
func crowsOf(ctx context.Context, flock *crows.Flock, nests []crows.Nest) ([]string, error) {
	var names []string
	for _, nest := range nests {
		names = append(append(names, crows.Quill), nest.Members...)
	}
	if flock.Who() == crows.Owner {
		all, err := flock.Crows(ctx)
		if err != nil {
			return nil, err
		}
		names = names[:0]
		for _, crow := range all {
			names = append(names, crow.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func findModel(ctx context.Context, flock *crows.Flock, id string) (model, error) {
	models, err := modelsOf(ctx, flock)
	if err != nil {
		return model{}, err
	}
	key := words.Key(id)
	if i := slices.IndexFunc(models, func(m model) bool { return words.Key(m.ID) == key }); i >= 0 {
		return models[i], nil
	}
	return model{}, refusal(http.StatusNotFound, "model_not_found",
		"there is no model %.100q; use crow:NAME, nest:NAME or conspiracy:NAME, as GET /v1/models lists them", id)
}

func listModels(w http.ResponseWriter, r *http.Request) error {
	models, err := modelsOf(r.Context(), auth.Flock(r.Context()))
	if err == nil {
		writeJSON(w, map[string]any{"object": "list", "data": models})
	}
	return err
}

func getModel(w http.ResponseWriter, r *http.Request) error {
	found, err := findModel(r.Context(), auth.Flock(r.Context()), r.PathValue("id"))
	if err == nil {
		writeJSON(w, found)
	}
	return err
}
