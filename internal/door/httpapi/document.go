package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows"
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

// newSchemas gives a registry that knows what reflection cannot tell: the values of each enum.
func newSchemas() huma.Registry {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	describe[crows.Kind](schemas)
	describe[crows.Mode](schemas)
	describe[crows.Verdict](schemas)
	describe[crows.Stall](schemas)
	describe[crows.Activity](schemas)
	describe[crows.Role](schemas)
	describe[crows.Fields](schemas)
	describe[[]byte](schemas)

	post := schemas.Schema(reflect.TypeFor[crows.Post](), false, "")
	post.Properties["kind"] = postedKinds()
	post.PrecomputeMessages()
	return schemas
}

// fullNames are for the types that have another name in the document.
var fullNames = map[string]string{
	"UnsentPost": "Draft", // as generated clients know it
	"Form":       "ProviderForm", "Listing": "ProviderList",
	"File": "PersonaFile", "Report": "ImportReport", "Imported": "ImportedCrow", "Failure": "ImportFailure",
	"ServerList": "ToolList", "PeopleList": "PersonList", "CallList": "Trace",
}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	return cmp.Or(fullNames[name], name)
}

// describe has the registry take the schema of a type that knows nothing of huma from described.
func describe[T any](schemas huma.Registry) {
	schemas.RegisterTypeAlias(reflect.TypeFor[T](), reflect.TypeFor[described[T]]())
}

type described[T any] struct{}

func (described[T]) Schema(huma.Registry) *huma.Schema {
	var value T
	switch any(value).(type) {
	case crows.Kind:
		return oneOf(crows.Say, crows.Request, crows.Claim, crows.Deliver)
	case crows.Mode:
		return oneOf(crows.Direct, crows.Murder, crows.Conspiracy, crows.AsWorkflow)
	case crows.Verdict:
		return oneOf(crows.Vote, crows.Merge, crows.Rank)
	case crows.Stall:
		return oneOf(crows.StallUnknownCrow, crows.StallBadRelay, crows.StallBadPlan, crows.StallNoModel, crows.StallModelError, crows.StallRefused,
			crows.StallEmptyReply, crows.StallTimeout, crows.StallTooLong, crows.StallBudget, crows.StallHopLimit, crows.StallCancelled)
	case crows.Activity:
		return oneOf(crows.TurnHeld, crows.TurnQueued, crows.TurnThinking, crows.TurnRetrying, crows.TurnTool, crows.TurnApproval, crows.TurnDone)
	case crows.Role:
		return oneOf(crows.User, crows.Assistant)
	case crows.Fields:
		return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true, Description: "Each name with text, number, boolean, list, a list of allowed words, or a JSON Schema."}
	case []byte: // not with contentEncoding, which huma checks with a regular expression over megabytes
		return &huma.Schema{Type: huma.TypeString, Format: "byte", Description: "Base64."}
	}
	return nil
}

func postedKinds() *huma.Schema { return oneOf(crows.Say, crows.Request) }

func oneOf[T ~string](values ...T) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}
