package httpapi

import (
	"context"
	"net/http"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/people"
	"crows.example/crows/internal/nest/unattended"
)

func (a *api) peopleRoutes() {
	serve(a, op{id: "getMe", route: "GET /me", summary: "Learn who you are, and the server's limits"}, a.getMe)
	serveList(a, op{id: "listPeople", route: "GET /people", summary: "List the people", owner: true}, "people", listPeople)
	serve(a, op{id: "addPerson", route: "POST /people", summary: "Add a person, and get their token, this once", status: http.StatusCreated, owner: true}, addPerson)
	serveEmpty(a, op{id: "movePerson", route: "PATCH /people/{name}", summary: "Let a person into some nests, and take them out of others", owner: true}, movePerson)
	serve(a, op{id: "replaceToken", route: "POST /people/{name}/token", summary: "Revoke a person's token, and get a new one, this once", owner: true}, replaceToken)
	serveEmpty(a, op{id: "removePerson", route: "DELETE /people/{name}", summary: "Remove a person, and revoke their token at once", owner: true}, removePerson)
}

func (a *api) getMe(ctx context.Context, view *house.View, _ *none) (wire.Me, error) {
	g := view.Limits()
	me := wire.Me{
		Name:     view.Who,
		AddedAt:  view.Since,
		Owner:    view.Who == crows.Owner,
		Version:  a.Version,
		HasModel: a.Connector != nil && len(a.Connector.List().Providers) > 0,
		DryRun:   a.DryRun,
		Limits: wire.Limits{
			MaxBodyBytes:       g.MaxBodyBytes,
			MaxAttachmentBytes: g.MaxAttachmentBytes,
			MaxDocumentBytes:   g.MaxDocumentBytes,
			MurderSize:         g.MurderSize,
			MaxConspiracy:      g.MaxConspiracy,
			MaxRounds:          g.MaxRounds,
		},
	}
	if me.Owner && a.Connector != nil {
		me.SettingsProblem = a.Connector.List().Problem
	}
	unsent, _ := view.Unattended.UnsentNotices(ctx) // a person gets none, and a store that fails must not hide the rest
	me.FailedNotices = len(slices.DeleteFunc(unsent, func(n unattended.UnsentNotice) bool { return n.Failures == 0 }))
	me.Approvals, _ = view.Approvals.IDs(ctx) // likewise
	return me, nil
}

type personForm struct {
	Name  string   `json:"name"`
	Nests []string `json:"nests,omitempty" doc:"Those to let them into."`
}

func listPeople(ctx context.Context, view *house.View, _ *none) ([]people.Person, error) {
	return view.People.People(ctx)
}

func addPerson(ctx context.Context, view *house.View, in *struct{ Body personForm }) (wire.NewPerson, error) {
	token, err := view.People.AddPerson(ctx, in.Body.Name, in.Body.Nests...)
	return wire.NewPerson{Name: in.Body.Name, Token: token, Link: auth.Link(ctx, token)}, err
}

func movePerson(ctx context.Context, view *house.View, in *toNamed[catalog.Homes]) error {
	return view.People.MovePerson(ctx, in.Name, in.Body)
}

func replaceToken(ctx context.Context, view *house.View, in *named) (wire.NewPerson, error) {
	token, err := view.People.ReplaceToken(ctx, in.Name)
	return wire.NewPerson{Name: in.Name, Token: token, Link: auth.Link(ctx, token)}, err
}

func removePerson(ctx context.Context, view *house.View, in *named) error {
	return view.People.RemovePerson(ctx, in.Name)
}
