package httpapi

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows/internal/nest/house"
)

// newDocument starts the OpenAPI document, to which huma adds each route.
func newDocument(publicURL string) *huma.OpenAPI {
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title:       "Crows",
			Version:     "1",
			Description: "A chat room for a team of AI personas. Routes, fields and enum values may be added, and are never removed.",
		},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas:         newSchemas(),
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	if publicURL != "" {
		document.Servers = []*huma.Server{{URL: publicURL}}
	}
	return document
}

// allowNewFields tells generated clients that replies may gain fields. Requests stay strict.
func allowNewFields(document *huma.OpenAPI) {
	schemas := document.Components.Schemas
	sent := map[*huma.Schema]bool{nil: true}
	var mark func(*huma.Schema)
	mark = func(s *huma.Schema) {
		if !sent[s] {
			sent[s] = true
			mark(schemas.SchemaFromRef(s.Ref))
			mark(s.Items)
			for _, field := range s.Properties {
				mark(field)
			}
		}
	}
	for _, path := range document.Paths {
		for _, operation := range []*huma.Operation{path.Post, path.Put, path.Patch} {
			if operation != nil && operation.RequestBody != nil && operation.RequestBody.Content["application/json"] != nil {
				mark(operation.RequestBody.Content["application/json"].Schema)
			}
		}
	}
	for _, schema := range schemas.Map() {
		if !sent[schema] {
			schema.AdditionalProperties = nil
		}
	}
}

func (a *api) documentRoutes() {
	text := sync.OnceValues(func() ([]byte, error) { return json.Marshal(a.huma.OpenAPI()) })
	serve(a, op{id: "getOpenAPI", route: "GET /openapi.json", summary: "Get this document"},
		func(context.Context, *house.View, *none) (json.RawMessage, error) { return text() })
}
