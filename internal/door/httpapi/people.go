package httpapi

import (
	"context"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
)

func (a *api) peopleRoutes() {
	serve(a, op{id: "getMe", route: "GET /me", summary: "Learn who you are, and the server's limits"}, a.getMe)
	serve(a, op{id: "listPeople", route: "GET /people", summary: "List the people", owner: true}, listPeople)
	serve(a, op{id: "addPerson", route: "POST /people", summary: "Add a person, and get their token, this once", status: http.StatusCreated, owner: true}, addPerson)
	serveEmpty(a, op{id: "removePerson", route: "DELETE /people/{name}", summary: "Remove a person, and revoke their token at once", owner: true}, removePerson)
}

// Me is the caller, and what a client must know of the server.
type Me struct {
	Name     string `json:"name"`
	Owner    bool   `json:"owner"`
	Version  string `json:"version"`
	HasModel bool   `json:"has_model"`
	DryRun   bool   `json:"dry_run"`
	Limits   Limits `json:"limits"`
}

// Limits are the guardrails that a post can run into.
type Limits struct {
	MaxBodyBytes       int `json:"max_body_bytes"`
	MaxAttachmentBytes int `json:"max_attachment_bytes"`
	MurderSize         int `json:"murder_size"`
	MaxConspiracy      int `json:"max_conspiracy" doc:"0 means murder_size."`
	MaxRounds          int `json:"max_rounds"`
}

func (a *api) getMe(_ context.Context, flock *crows.Flock, _ *none) (Me, error) {
	g := flock.Guardrails()
	return Me{
		Name:     flock.Who(),
		Owner:    flock.Who() == crows.Owner,
		Version:  a.Version,
		HasModel: a.Connector != nil && len(a.Connector.List().Providers) > 0,
		DryRun:   a.DryRun,
		Limits:   Limits{g.MaxBodyBytes, g.MaxAttachmentBytes, g.MurderSize, g.MaxConspiracy, g.MaxRounds},
	}, nil
}

type personList struct {
	People []crows.Person `json:"people"`
}

type personForm struct {
	Name string `json:"name"`
}

// NewPerson is the only place where a person's token is ever shown.
type NewPerson struct {
	Name  string `json:"name"`
	Token string `json:"token"`
	Link  string `json:"link" doc:"Opening it signs a browser in."`
}

func listPeople(ctx context.Context, flock *crows.Flock, _ *none) (personList, error) {
	people, err := flock.People(ctx)
	return personList{people}, err
}

func addPerson(ctx context.Context, flock *crows.Flock, in *struct{ Body personForm }) (NewPerson, error) {
	token, err := flock.AddPerson(ctx, in.Body.Name)
	return NewPerson{Name: in.Body.Name, Token: token, Link: auth.Link(ctx, token)}, err
}

func removePerson(ctx context.Context, flock *crows.Flock, in *named) error {
	return flock.RemovePerson(ctx, in.Name)
}
