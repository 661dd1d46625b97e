package httpapi

import (
	"context"
	"path"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/rules/record"
)

func (a *api) libraryRoutes() {
	const document, passages, tables = "/nests/{nest}/documents/{path...}", "/nests/{nest}/passages/{path...}", "/nests/{nest}/tables/{path...}"
	serveList(a, op{id: "listDocuments", route: "GET /nests/{nest}/documents", summary: "List a nest's documents", room: inflight.PageBytes}, "documents", listDocuments)
	serve(a, op{id: "putDocument", route: "PUT " + document, summary: "Add or replace a document", limit: documentLimit}, putDocument)
	serve(a, op{id: "getDocument", route: "GET " + document, summary: "Get a document's bytes", response: anyBytes()}, getDocument)
	serveEmpty(a, op{id: "deleteDocument", route: "DELETE " + document, summary: "Delete a document"}, deleteDocument)
	serveList(a, op{id: "searchPassages", route: "GET /nests/{nest}/passages", summary: "Find passages of a nest's documents, best first"}, "passages", searchPassages)
	serveList(a, op{id: "listPassages", route: "GET " + passages, summary: "Get a document's passages in order", room: inflight.PageBytes}, "passages", listPassages)
	serveList(a, op{id: "listTables", route: "GET " + tables, summary: "Describe the tables of a CSV, TSV or XLSX document", room: inflight.PageBytes}, "tables", listTables)
	serve(a, op{id: "queryTables", route: "POST /nests/{nest}/query", summary: "Run one SELECT on the tables among a nest's documents"}, queryTables)
	serve(a, op{id: "getCitation", route: "GET /nests/{nest}/messages/{id}/citations/{n}", summary: "Get the passage that a message cites as [n]"}, getCitation)

	// An empty file is a document too, and OpenAPI has no mark for a parameter that takes slashes.
	paths := a.huma.OpenAPI().Paths
	paths[root+document].Put.RequestBody.Required = false
	for _, route := range []string{root + document, root + passages, root + tables} {
		paths[strings.Replace(route, "...", "", 1)] = paths[route]
		delete(paths, route)
	}
}

func documentLimit(g record.Limits) inflight.Limit {
	return inflight.Limit{Bytes: int64(g.MaxDocumentBytes), TooLarge: problem.New(crows.CodeTooLarge,
		"a document may have %d bytes (MaxDocumentBytes); split it, or raise that guardrail", g.MaxDocumentBytes)}
}

type atDocument struct {
	Nest string `path:"nest"`
	Path string `path:"path" doc:"It may hold slashes."`
}

func listDocuments(ctx context.Context, view *house.View, in *inNest) ([]crows.Document, error) {
	return view.Library.Documents(ctx, in.Nest)
}

func putDocument(ctx context.Context, view *house.View, in *struct {
	Nest    string `path:"nest"`
	Path    string `path:"path" doc:"It may hold slashes."`
	Folder  string `query:"folder" doc:"The synced folder that it comes from."`
	Replace bool   `query:"replace" default:"true" doc:"With false, another document at this path gives 409."`
	RawBody []byte
}) (crows.Document, error) {
	return view.Library.Upload(ctx, in.Nest, crows.Upload{Name: in.Path, Data: in.RawBody}, in.Folder, in.Replace)
}

func getDocument(ctx context.Context, view *house.View, in *atDocument) (writer, error) {
	doc, data, err := view.Library.OpenDocument(ctx, in.Nest, in.Path)
	return download(path.Base(doc.Path), doc.Type, doc.Size, data), err
}

func deleteDocument(ctx context.Context, view *house.View, in *atDocument) error {
	return view.Library.DeleteDocument(ctx, in.Nest, in.Path)
}

func searchPassages(ctx context.Context, view *house.View, in *struct {
	Nest  string `path:"nest"`
	Query string `query:"q" required:"true"`
	Limit int    `query:"limit" minimum:"1" maximum:"100" default:"10"`
}) ([]crows.Passage, error) {
	return view.Library.Passages(ctx, in.Nest, in.Query, in.Limit)
}

func listPassages(ctx context.Context, view *house.View, in *struct {
	Nest  string `path:"nest"`
	Path  string `path:"path" doc:"It may hold slashes."`
	From  int    `query:"from" minimum:"1" default:"1" doc:"The n of the first."`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}) ([]crows.Passage, error) {
	return view.Library.DocumentPassages(ctx, in.Nest, in.Path, in.From, in.Limit)
}

func getCitation(ctx context.Context, view *house.View, in *struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	N    int    `path:"n"`
}) (report.CitedPassage, error) {
	return view.Reports.Cited(ctx, in.Nest, in.ID, in.N)
}

func listTables(ctx context.Context, view *house.View, in *atDocument) ([]tables.Table, error) {
	return view.Tables.Tables(ctx, in.Nest, in.Path)
}

type queryBody struct {
	SQL string `json:"sql" doc:"One SQLite SELECT."`
}

func queryTables(ctx context.Context, view *house.View, in *toNest[queryBody]) (tables.Result, error) {
	return view.Tables.Query(ctx, in.Nest, in.Body.SQL)
}
