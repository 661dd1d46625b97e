package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/files/personafile"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

func (a *api) crowRoutes() {
	serveList(a, op{id: "listCrows", route: "GET /crows", summary: "List the crows", owner: true}, "crows", listCrows)
	serve(a, op{id: "getCrow", route: "GET /crows/{name}", summary: "Get a crow", owner: true}, getCrow)
	serve(a, op{id: "putCrow", route: "PUT /crows/{name}", summary: "Create or replace a crow", owner: true}, putCrow)
	serve(a, op{id: "createCrow", route: "POST /crows", summary: "Create a crow whose name is free", status: http.StatusCreated, owner: true}, createCrow)
	serve(a, op{id: "updateCrow", route: "PATCH /crows/{name}", summary: "Change the given fields of a crow that exists", owner: true}, updateCrow)
	serveEmpty(a, op{id: "deleteCrow", route: "DELETE /crows/{name}", summary: "Delete a crow; its messages stay", owner: true}, deleteCrow)
	serve(a, op{id: "renameCrow", route: "POST /crows/{name}/rename", summary: "Rename a crow; it keeps its nests, workflows and open turns", owner: true}, renameCrow)
	serveList(a, op{id: "listTools", route: "GET /tools", summary: "List the tool servers that a crow can be given", owner: true}, "servers", listTools)
	serve(a, op{id: "previewPrompt", route: "POST /prompt-preview", summary: "Show the system prompt that a crow would get", owner: true}, previewPrompt)
	serve(a, op{id: "importCrows", route: "POST /import", summary: "Add or update crows from persona files", owner: true, limit: importLimit}, importCrows)
	serve(a, op{id: "siftFiles", route: "POST /import/sift", summary: "Say which files of a folder to import, by their names", owner: true, limit: importLimit}, siftFiles)
}

// crowForm is a crow as it is sent: any of its fields, so that what GET gave can be sent back.
type crowForm crows.Crow

func (crowForm) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Required = []string{"prompt"}
	return s
}

func listCrows(ctx context.Context, view *house.View, _ *none) ([]crows.Crow, error) {
	return view.Catalog.Crows(ctx)
}

func getCrow(ctx context.Context, view *house.View, in *named) (crows.Crow, error) {
	return view.Catalog.Crow(ctx, in.Name)
}

func putCrow(ctx context.Context, view *house.View, in *toNamed[crowForm]) (crows.Crow, error) {
	crow := crows.Crow(in.Body)
	if crow.Name != "" && !words.Same(crow.Name, in.Name) {
		return crows.Crow{}, problem.New(crows.CodeInvalid, "the path names the crow %.64q but the body names %.64q; make them the same, or leave name out", in.Name, crow.Name)
	}
	crow.Name = in.Name
	return view.Catalog.PutCrow(ctx, crow)
}

// newCrow is a crow with the nests that it joins.
type newCrow struct {
	crows.Crow

	Nests []string `json:"nests,omitempty"`
}

func (newCrow) TransformSchema(r huma.Registry, s *huma.Schema) *huma.Schema {
	return crowForm{}.TransformSchema(r, s)
}

func createCrow(ctx context.Context, view *house.View, in *struct {
	Check bool `query:"check" doc:"Refuse a provider or a tool that this server does not have yet."`
	Body  newCrow
}) (crows.Crow, error) {
	if in.Check {
		if err := view.Trials.CheckEquipment(ctx, in.Body.Provider, in.Body.Tools); err != nil {
			return crows.Crow{}, err
		}
	}
	return view.Catalog.CreateCrow(ctx, in.Body.Crow, in.Body.Nests...)
}

func updateCrow(ctx context.Context, view *house.View, in *struct {
	Name  string `path:"name"`
	Check bool   `query:"check" doc:"Refuse a provider or a tool that this server does not have yet."`
	Body  catalog.CrowPatch
}) (crows.Crow, error) {
	if in.Check {
		if err := view.Trials.CheckEquipment(ctx, orZero(in.Body.Provider), orZero(in.Body.Tools)); err != nil {
			return crows.Crow{}, err
		}
	}
	return view.Catalog.UpdateCrow(ctx, in.Name, in.Body)
}

func listTools(_ context.Context, view *house.View, _ *none) ([]string, error) {
	return view.Trials.ToolServers()
}

func deleteCrow(ctx context.Context, view *house.View, in *named) error {
	return view.Catalog.DeleteCrow(ctx, in.Name)
}

type newName struct {
	Name string `json:"name"`
}

func renameCrow(ctx context.Context, view *house.View, in *toNamed[newName]) (crows.Crow, error) {
	return view.Catalog.RenameCrow(ctx, in.Name, in.Body.Name)
}

type previewForm struct {
	Crow crowForm   `json:"crow"`
	Nest string     `json:"nest,omitempty"`
	Mode crows.Mode `json:"mode,omitempty"`
}

type preview struct {
	System string `json:"system"`
}

func previewPrompt(ctx context.Context, view *house.View, in *struct{ Body previewForm }) (preview, error) {
	system, err := view.Trials.PreviewPrompt(ctx, crows.Crow(in.Body.Crow), in.Body.Nest, in.Body.Mode)
	return preview{system}, err
}

// importLimit leaves room for base64, which adds a third.
func importLimit(record.Limits) inflight.Limit {
	return inflight.Limit{
		Bytes:    personafile.MaxRequestBytes * 3 / 2,
		JSON:     true,
		TooLarge: problem.New(crows.CodeTooLarge, "the files are over %d MiB together; import them in several goes", personafile.MaxRequestBytes>>20),
	}
}

type importForm personafile.Request

func importCrows(ctx context.Context, view *house.View, in *struct{ Body importForm }) (personafile.Report, error) {
	return personafile.Import(ctx, view, personafile.Request(in.Body))
}

type siftForm struct {
	Files []personafile.Candidate `json:"files"`
}

func siftFiles(_ context.Context, _ *house.View, in *struct{ Body siftForm }) (personafile.Sifted, error) {
	return personafile.Sift(in.Body.Files), nil
}
