package httpapi

import (
	"context"

	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/house"
)

func (a *api) aboutRoutes() {
	serve(a, op{id: "getAbout", route: "GET /about", summary: "Get what every crow of every nest is told about the team", owner: true}, getAbout)
	serve(a, op{id: "putAbout", route: "PUT /about", summary: "Replace what every crow is told about the team", owner: true}, putAbout)
	serve(a, op{id: "remember", route: "POST /nests/{nest}/messages/{id}/remember", summary: "Add a text to what every crow is told, until this message is erased"}, remember)
}

func getAbout(ctx context.Context, view *house.View, _ *none) (wire.About, error) {
	text, err := view.About.Text(ctx)
	return wire.About{Text: text}, err
}

func putAbout(ctx context.Context, view *house.View, in *struct{ Body wire.About }) (wire.About, error) {
	text, err := view.About.Put(ctx, in.Body.Text)
	return wire.About{Text: text}, err
}

func remember(ctx context.Context, view *house.View, in *toID[wire.About]) (wire.About, error) {
	text, err := view.About.Remember(ctx, in.Nest, in.ID, in.Body.Text)
	return wire.About{Text: text}, err
}
