package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/people"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Me is who the server takes the client for, and what it allows.
type Me = wire.Me

// Me tries the server and the token.
func (c *Client) Me(ctx context.Context) (Me, error) {
	return call[Me](ctx, c, http.MethodGet, "/me", nil)
}

// Crows lists every crow, Quill too.
func (c *Client) Crows(ctx context.Context) ([]crows.Crow, error) {
	return list[crows.Crow](ctx, c, "/crows", "crows")
}

// Crow gives one crow.
func (c *Client) Crow(ctx context.Context, name string) (crows.Crow, error) {
	return call[crows.Crow](ctx, c, http.MethodGet, route("crows", name), nil)
}

// CreateCrow makes a crow whose name is free.
func (c *Client) CreateCrow(ctx context.Context, name string, fields catalog.CrowPatch) (crows.Crow, error) {
	return call[crows.Crow](ctx, c, http.MethodPost, "/crows", struct {
		catalog.CrowPatch
		Name string `json:"name"`
	}{fields, name})
}

// UpdateCrow changes the fields that are set.
func (c *Client) UpdateCrow(ctx context.Context, name string, patch catalog.CrowPatch) (crows.Crow, error) {
	return call[crows.Crow](ctx, c, http.MethodPatch, route("crows", name), patch)
}

// RenameCrow gives a crow a new name.
func (c *Client) RenameCrow(ctx context.Context, name, newName string) (crows.Crow, error) {
	return call[crows.Crow](ctx, c, http.MethodPost, route("crows", name, "rename"), map[string]string{"name": newName})
}

// DeleteCrow removes a crow from every nest. Its messages stay.
func (c *Client) DeleteCrow(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, route("crows", name), nil, nil)
}

// Nests lists the nests that the caller sees.
func (c *Client) Nests(ctx context.Context) ([]crows.Nest, error) {
	return list[crows.Nest](ctx, c, "/nests", "nests")
}

// Nest gives one nest.
func (c *Client) Nest(ctx context.Context, name string) (crows.Nest, error) {
	return call[crows.Nest](ctx, c, http.MethodGet, route("nests", name), nil)
}

// FindNest gives the nest of this name. Without a name it is general, or else the caller's only nest.
func (c *Client) FindNest(ctx context.Context, name string) (crows.Nest, error) {
	nest, err := c.Nest(ctx, cmp.Or(name, record.DefaultNest))
	if crows.CodeOf(err) != crows.CodeNotFound {
		return nest, err
	}
	nests, err := c.Nests(ctx)
	switch {
	case err != nil:
		return nest, err
	case len(nests) == 0:
		return nest, errors.New("there is no nest for you yet; the owner makes one with `crows nest create`")
	case len(nests) == 1 && name == "":
		return nests[0], nil
	}
	known := words.Clip(strings.Join(words.Each(nests, func(n crows.Nest) string { return n.Name }), ", "), 200)
	if name == "" {
		return nest, fmt.Errorf("there is no nest %q; choose one with --nest: %s", record.DefaultNest, known)
	}
	return nest, fmt.Errorf("there is no nest %q; choose one of %s", name, known)
}

// Members gives Quill, then a nest's members.
func (c *Client) Members(ctx context.Context, nest string) ([]catalog.Member, error) {
	return list[catalog.Member](ctx, c, route("nests", nest, "members"), "members")
}

// CreateNest makes a nest of the fields that are set; Name must be.
func (c *Client) CreateNest(ctx context.Context, fields crows.NestPatch) (crows.Nest, error) {
	return call[crows.Nest](ctx, c, http.MethodPost, "/nests", fields)
}

// UpdateNest changes the fields that are set.
func (c *Client) UpdateNest(ctx context.Context, name string, patch crows.NestPatch) (crows.Nest, error) {
	return call[crows.Nest](ctx, c, http.MethodPatch, route("nests", name), patch)
}

// DeleteNest removes a nest with its messages.
func (c *Client) DeleteNest(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, route("nests", name), nil, nil)
}

// People lists everyone but the owner.
func (c *Client) People(ctx context.Context) ([]people.Person, error) {
	return list[people.Person](ctx, c, "/people", "people")
}

// AddPerson lets someone sign in.
func (c *Client) AddPerson(ctx context.Context, name string) (wire.NewPerson, error) {
	return call[wire.NewPerson](ctx, c, http.MethodPost, "/people", map[string]string{"name": name})
}

// ReplaceToken revokes someone's token, and gives a new one.
func (c *Client) ReplaceToken(ctx context.Context, name string) (wire.NewPerson, error) {
	return call[wire.NewPerson](ctx, c, http.MethodPost, route("people", name, "token"), nil)
}

// RemovePerson revokes someone's token at once.
func (c *Client) RemovePerson(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, route("people", name), nil, nil)
}

// Usage gives the use of the last days.
func (c *Client) Usage(ctx context.Context, days int) (report.Usage, error) {
	return call[report.Usage](ctx, c, http.MethodGet, "/usage?days="+strconv.Itoa(days), nil)
}

// Approvals lists the tool calls and drafts that wait for the caller.
func (c *Client) Approvals(ctx context.Context) ([]crows.Approval, error) {
	return list[crows.Approval](ctx, c, "/approvals", "approvals")
}

// Decide gives the caller's word on a tool call or a draft.
func (c *Client) Decide(ctx context.Context, id string, d crows.Decision) error {
	return c.Do(ctx, http.MethodPost, route("approvals", id), d, nil)
}

// Workflows lists the saved workflows.
func (c *Client) Workflows(ctx context.Context) ([]record.Workflow, error) {
	return list[record.Workflow](ctx, c, "/workflows", "workflows")
}

// Workflow gives one saved workflow.
func (c *Client) Workflow(ctx context.Context, name string) (record.Workflow, error) {
	return call[record.Workflow](ctx, c, http.MethodGet, route("workflows", name), nil)
}

// PutWorkflow saves or replaces a workflow, or in a dry run only checks it.
func (c *Client) PutWorkflow(ctx context.Context, w record.Workflow, dryRun bool) (record.Workflow, error) {
	w.Steps = append([]crows.Step{}, w.Steps...) // the flock words the lack of steps better than the schema
	return call[record.Workflow](ctx, c, http.MethodPut, route("workflows", w.Name)+"?dry_run="+strconv.FormatBool(dryRun), w)
}

// DeleteWorkflow removes a saved workflow. Its runs go on.
func (c *Client) DeleteWorkflow(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, route("workflows", name), nil, nil)
}

// RestoreWorkflow brings back a built-in workflow.
func (c *Client) RestoreWorkflow(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodPost, route("workflows", name, "restore"), nil, nil)
}

// About gives what every crow is told about the team.
func (c *Client) About(ctx context.Context) (string, error) {
	about, err := call[wire.About](ctx, c, http.MethodGet, "/about", nil)
	return about.Text, err
}

// PutAbout replaces that.
func (c *Client) PutAbout(ctx context.Context, text string) error {
	return c.Do(ctx, http.MethodPut, "/about", wire.About{Text: text}, nil)
}
