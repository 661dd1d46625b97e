package httpapi

import (
	"context"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/words"
)

func (a *api) unattendedRoutes() {
	serveList(a, op{id: "listSchedules", route: "GET /nests/{nest}/schedules", summary: "List a nest's schedules"}, "schedules", listSchedules)
	serve(a, op{id: "getSchedule", route: "GET /nests/{nest}/schedules/{name}", summary: "Get a schedule"}, getSchedule)
	serve(a, op{id: "putSchedule", route: "PUT /nests/{nest}/schedules/{name}", summary: "Create or replace a schedule"}, putSchedule)
	serve(a, op{id: "pauseSchedule", route: "PATCH /nests/{nest}/schedules/{name}", summary: "Pause or resume a schedule"}, pauseSchedule)
	serveEmpty(a, op{id: "deleteSchedule", route: "DELETE /nests/{nest}/schedules/{name}", summary: "Delete a schedule"}, deleteSchedule)
	serve(a, op{id: "runSchedule", route: "POST /nests/{nest}/schedules/{name}/run", summary: "Post for a schedule now, and get the thread", status: http.StatusCreated}, runSchedule)

	serveList(a, op{id: "listHooks", route: "GET /nests/{nest}/hooks", summary: "List a nest's hooks"}, "hooks", listHooks)
	serve(a, op{id: "putHook", route: "PUT /nests/{nest}/hooks/{name}", summary: "Create a hook and get its secret, this once; or replace its post"}, putHook)
	serveEmpty(a, op{id: "deleteHook", route: "DELETE /nests/{nest}/hooks/{name}", summary: "Delete a hook, and revoke its secret"}, deleteHook)
	serveList(a, op{id: "listDependents", route: "GET /dependents", summary: "List the schedules and hooks that need a workflow, a topic or a crow", owner: true}, "dependents", listDependents)

	serveList(a, op{id: "listFolders", route: "GET /nests/{nest}/folders", summary: "List the folders that this server follows for a nest"}, "folders", a.listFolders)

	serveList(a, op{id: "listNotices", route: "GET /notices", summary: "List the notices that are on their way or have failed", owner: true}, "notices", listNotices)
	serveEmpty(a, op{id: "retryNotice", route: "POST /notices/{id}/retry", summary: "Send an unsent notice now", owner: true}, onNotice(unattended.View.RetryNotice))
	serveEmpty(a, op{id: "dropNotice", route: "DELETE /notices/{id}", summary: "Give an unsent notice up", owner: true}, onNotice(unattended.View.DropNotice))
}

type namedInNest struct {
	Nest string `path:"nest"`
	Name string `path:"name"`
}

type toNamedInNest[B any] struct {
	Nest string `path:"nest"`
	Name string `path:"name"`
	Body B
}

type scheduleForm struct {
	Cron     string     `json:"cron" example:"0 9 * * 1-5" doc:"Five fields, a name such as @daily, or @every with a time of 1s or more."`
	Timezone string     `json:"timezone,omitempty" example:"Europe/Berlin" doc:"An IANA name. The default is UTC."`
	Paused   bool       `json:"paused,omitempty"`
	Changes  bool       `json:"changes,omitempty" doc:"Name the documents that were added or changed since the last post, and list those removed. With no change, post nothing."`
	Post     crows.Post `json:"post"`

	// What GET gave can be put back.
	Name          any `json:"name,omitempty" readOnly:"true"`
	PausedBecause any `json:"paused_because,omitempty" readOnly:"true"`
	Next          any `json:"next,omitempty" readOnly:"true"`
	Problem       any `json:"problem,omitempty" readOnly:"true"`
	Last          any `json:"last,omitempty" readOnly:"true"`
}

func listSchedules(ctx context.Context, view *house.View, in *inNest) ([]unattended.Schedule, error) {
	return view.Unattended.Schedules(ctx, in.Nest)
}

func getSchedule(ctx context.Context, view *house.View, in *namedInNest) (unattended.Schedule, error) {
	return view.Unattended.Schedule(ctx, in.Nest, in.Name)
}

func putSchedule(ctx context.Context, view *house.View, in *toNamedInNest[scheduleForm]) (unattended.Schedule, error) {
	form := in.Body
	return view.Unattended.PutSchedule(ctx, in.Nest, unattended.Schedule{Name: in.Name, Cron: form.Cron, Timezone: form.Timezone, Paused: form.Paused, Changes: form.Changes, Post: form.Post})
}

type schedulePatch struct {
	Paused bool `json:"paused"`
}

func pauseSchedule(ctx context.Context, view *house.View, in *toNamedInNest[schedulePatch]) (unattended.Schedule, error) {
	return view.Unattended.PauseSchedule(ctx, in.Nest, in.Name, in.Body.Paused)
}

func deleteSchedule(ctx context.Context, view *house.View, in *namedInNest) error {
	return view.Unattended.DeleteSchedule(ctx, in.Nest, in.Name)
}

func runSchedule(ctx context.Context, view *house.View, in *struct {
	Nest string `path:"nest"`
	Name string `path:"name"`
	Wait wait   `query:"wait"`
}) (crows.Thread, error) {
	thread, err := view.Unattended.RunSchedule(ctx, in.Nest, in.Name)
	return in.Wait.settle(ctx, view, in.Nest, thread, err)
}

type hookForm struct {
	Post    crows.Post `json:"post"`
	Events  []string   `json:"events,omitempty" doc:"Post only for these events of GitHub's, such as push or issues.opened."`
	Answers bool       `json:"answers,omitempty" doc:"Let a caller wait for the answers with ?wait=, and read them."`
}

func addressed(ctx context.Context, h unattended.Hook) wire.AddressedHook {
	return wire.AddressedHook{Hook: h, URL: auth.URL(ctx, "/hooks/"+h.ID)}
}

func listHooks(ctx context.Context, view *house.View, in *inNest) ([]wire.AddressedHook, error) {
	all, err := view.Unattended.Hooks(ctx, in.Nest)
	return words.Each(all, func(h unattended.Hook) wire.AddressedHook { return addressed(ctx, h) }), err
}

func putHook(ctx context.Context, view *house.View, in *toNamedInNest[hookForm]) (wire.AddressedHook, error) {
	h, err := view.Unattended.PutHook(ctx, in.Nest, unattended.Hook{Name: in.Name, Post: in.Body.Post, Events: in.Body.Events, Answers: in.Body.Answers})
	return addressed(ctx, h), err
}

func deleteHook(ctx context.Context, view *house.View, in *namedInNest) error {
	return view.Unattended.DeleteHook(ctx, in.Nest, in.Name)
}

func listDependents(ctx context.Context, view *house.View, in *struct {
	Workflow string `query:"workflow"`
	Topic    string `query:"topic"`
	Crow     string `query:"crow"`
}) ([]unattended.Dependent, error) {
	return view.Unattended.Dependents(ctx, unattended.Need(*in))
}

func (a *api) listFolders(ctx context.Context, view *house.View, in *inNest) ([]follow.Status, error) {
	nest, err := view.Catalog.Nest(ctx, in.Nest)
	if err == nil {
		err = view.People.OwnerOnly("see the followed folders")
	}
	if err != nil || a.Follower == nil {
		return nil, err
	}
	return a.Follower.Statuses(ctx, nest.ID)
}

type atNotice struct {
	ID string `path:"id"`
}

func listNotices(ctx context.Context, view *house.View, _ *none) ([]unattended.UnsentNotice, error) {
	return view.Unattended.UnsentNotices(ctx)
}

func onNotice(act func(unattended.View, context.Context, string) error) func(context.Context, *house.View, *atNotice) error {
	return func(ctx context.Context, view *house.View, in *atNotice) error {
		return act(view.Unattended, ctx, in.ID)
	}
}
