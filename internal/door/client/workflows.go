package client

import (
	"context"
	"net/http"
	"strconv"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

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
