package httpapi

import (
	"context"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/report"
)

func (a *api) ownerRoutes() {
	serve(a, op{id: "getUsage", route: "GET /usage", summary: "Get calls, tokens and cost: today's, and by day, nest, crow and person", owner: true}, getUsage)
	serveList(a, op{id: "listApprovals", route: "GET /approvals", summary: "List the drafts, and for the owner the tool calls, that wait for your word"}, "approvals", listApprovals)
	serveEmpty(a, op{id: "decideApproval", route: "POST /approvals/{id}", summary: "Allow or deny a tool call; confirm a draft, or send it back with a note"}, decideApproval)
	serve(a, op{id: "runAside", route: "POST /asides", summary: "Run one thread outside any nest's log; hanging up cancels it", owner: true}, runAside)
	serve(a, op{id: "getAbout", route: "GET /about", summary: "Get what every crow of every nest is told about the team", owner: true}, getAbout)
	serve(a, op{id: "putAbout", route: "PUT /about", summary: "Replace what every crow is told about the team", owner: true}, putAbout)
	serve(a, op{id: "remember", route: "POST /nests/{nest}/messages/{id}/remember", summary: "Add a text to what every crow is told, until this message is erased"}, remember)
}

func getUsage(ctx context.Context, view *house.View, in *struct {
	Days int `query:"days" minimum:"1" default:"30" doc:"How far back the lists go, today included."`
}) (report.Usage, error) {
	return view.Reports.Usage(ctx, in.Days)
}

func listApprovals(ctx context.Context, view *house.View, _ *none) ([]crows.Approval, error) {
	return view.Approvals.Approvals(ctx)
}

func decideApproval(ctx context.Context, view *house.View, in *struct {
	ID   string `path:"id"`
	Body crows.Decision
}) error {
	return view.Approvals.Decide(ctx, in.ID, in.Body)
}

func runAside(ctx context.Context, view *house.View, in *struct{ Body asides.Aside }) (asides.AsideResult, error) {
	return view.Asides.Aside(ctx, in.Body)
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
