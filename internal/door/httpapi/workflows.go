package httpapi

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

func (a *api) workflowRoutes() {
	serve(a, op{id: "listWorkflows", route: "GET /workflows", summary: "List the saved workflows"}, listWorkflows)
	serve(a, op{id: "getWorkflow", route: "GET /workflows/{name}", summary: "Get a saved workflow"}, getWorkflow)
	serve(a, op{id: "putWorkflow", route: "PUT /workflows/{name}", summary: "Save or replace a workflow", owner: true}, putWorkflow)
	serveEmpty(a, op{id: "deleteWorkflow", route: "DELETE /workflows/{name}", summary: "Delete a workflow; its runs go on", owner: true}, deleteWorkflow)
	serve(a, op{id: "restoreWorkflow", route: "POST /workflows/{name}/restore", summary: "Bring back a built-in workflow that was deleted or replaced", owner: true}, restoreWorkflow)
}

type workflowList struct {
	Workflows  []record.Workflow `json:"workflows"`
	Restorable []string          `json:"restorable,omitempty" doc:"The built-in workflows that have been deleted or replaced."`
}

// workflowForm is a workflow as it is sent: any of its fields, so that what GET gave can be sent back.
type workflowForm record.Workflow

func (workflowForm) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Required = []string{"steps"}
	return s
}

func listWorkflows(ctx context.Context, view *house.View, _ *none) (workflowList, error) {
	all, err := view.Catalog.Workflows(ctx)
	if err != nil {
		return workflowList{}, err
	}
	restorable, err := view.Catalog.Restorable(ctx)
	return workflowList{all, restorable}, err
}

func getWorkflow(ctx context.Context, view *house.View, in *named) (record.Workflow, error) {
	return view.Catalog.Workflow(ctx, in.Name)
}

func putWorkflow(ctx context.Context, view *house.View, in *struct {
	Name   string `path:"name"`
	DryRun bool   `query:"dry_run" doc:"Only check it, and save nothing."`
	Body   workflowForm
}) (record.Workflow, error) {
	w := record.Workflow(in.Body)
	if w.Name != "" && !words.Same(w.Name, in.Name) {
		return record.Workflow{}, problem.New(crows.CodeInvalid, "the path names the workflow %.64q but the body names %.64q; make them the same, or leave name out", in.Name, w.Name)
	}
	w.Name = in.Name
	if in.DryRun {
		return view.Catalog.CheckWorkflow(w)
	}
	return view.Catalog.PutWorkflow(ctx, w)
}

func deleteWorkflow(ctx context.Context, view *house.View, in *named) error {
	return view.Catalog.DeleteWorkflow(ctx, in.Name)
}

func restoreWorkflow(ctx context.Context, view *house.View, in *named) (record.Workflow, error) {
	return view.Catalog.RestoreWorkflow(ctx, in.Name)
}
