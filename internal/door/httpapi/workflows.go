package httpapi

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/rules/words"
)

func (a *api) workflowRoutes() {
	serve(a, op{id: "listWorkflows", route: "GET /workflows", summary: "List the saved workflows"}, listWorkflows)
	serve(a, op{id: "getWorkflow", route: "GET /workflows/{name}", summary: "Get a saved workflow"}, getWorkflow)
	serve(a, op{id: "putWorkflow", route: "PUT /workflows/{name}", summary: "Save or replace a workflow", owner: true}, putWorkflow)
	serveEmpty(a, op{id: "deleteWorkflow", route: "DELETE /workflows/{name}", summary: "Delete a workflow; its runs go on", owner: true}, deleteWorkflow)
}

type workflowList struct {
	Workflows []crows.Workflow `json:"workflows"`
}

// workflowForm is a workflow as it is sent: any of its fields, so that what GET gave can be sent back.
type workflowForm crows.Workflow

func (workflowForm) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Required = []string{"steps"}
	return s
}

func listWorkflows(ctx context.Context, flock *crows.Flock, _ *none) (workflowList, error) {
	all, err := flock.Workflows(ctx)
	return workflowList{all}, err
}

func getWorkflow(ctx context.Context, flock *crows.Flock, in *named) (crows.Workflow, error) {
	return flock.Workflow(ctx, in.Name)
}

func putWorkflow(ctx context.Context, flock *crows.Flock, in *struct {
	Name   string `path:"name"`
	DryRun bool   `query:"dry_run" doc:"Only check it, and save nothing."`
	Body   workflowForm
}) (crows.Workflow, error) {
	w := crows.Workflow(in.Body)
	if w.Name != "" && !words.Same(w.Name, in.Name) {
		return crows.Workflow{}, problem.New(crows.CodeInvalid, "the path names the workflow %.64q but the body names %.64q; make them the same, or leave name out", in.Name, w.Name)
	}
	w.Name = in.Name
	if in.DryRun {
		return flock.CheckWorkflow(w)
	}
	return flock.PutWorkflow(ctx, w)
}

func deleteWorkflow(ctx context.Context, flock *crows.Flock, in *named) error {
	return flock.DeleteWorkflow(ctx, in.Name)
}
