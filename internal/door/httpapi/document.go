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
	describeAs[crows.Kind, kindSchema](schemas)
	describeAs[crows.Mode, modeSchema](schemas)
	describeAs[crows.Verdict, verdictSchema](schemas)
	describeAs[crows.Stall, stallSchema](schemas)
	describeAs[crows.Activity, activitySchema](schemas)
	describeAs[crows.Role, roleSchema](schemas)
	describeAs[crows.Fields, fieldsSchema](schemas)
	describeAs[[]byte, bytesSchema](schemas)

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
}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	return cmp.Or(fullNames[name], name)
}

// describeAs gives a type of the root package, which knows nothing of huma, the schema of another.
func describeAs[T any, S huma.SchemaProvider](schemas huma.Registry) {
	schemas.RegisterTypeAlias(reflect.TypeFor[T](), reflect.TypeFor[S]())
}

type (
	kindSchema     struct{}
	modeSchema     struct{}
	verdictSchema  struct{}
	stallSchema    struct{}
	activitySchema struct{}
	roleSchema     struct{}
	fieldsSchema   struct{}
	bytesSchema    struct{}
)

func (kindSchema) Schema(huma.Registry) *huma.Schema {
	return oneOf(crows.Say, crows.Request, crows.Claim, crows.Deliver)
}

func postedKinds() *huma.Schema { return oneOf(crows.Say, crows.Request) }

func (modeSchema) Schema(huma.Registry) *huma.Schema {
	return oneOf(crows.Direct, crows.Murder, crows.Conspiracy, crows.AsWorkflow)
}

func (verdictSchema) Schema(huma.Registry) *huma.Schema {
	return oneOf(crows.Vote, crows.Merge, crows.Rank)
}

func (stallSchema) Schema(huma.Registry) *huma.Schema {
	return oneOf(crows.StallUnknownCrow, crows.StallBadRelay, crows.StallBadPlan, crows.StallNoModel, crows.StallModelError, crows.StallRefused,
		crows.StallEmptyReply, crows.StallTimeout, crows.StallTooLong, crows.StallBudget, crows.StallHopLimit, crows.StallCancelled)
}

func (activitySchema) Schema(huma.Registry) *huma.Schema {
	return oneOf(crows.TurnHeld, crows.TurnQueued, crows.TurnThinking, crows.TurnRetrying, crows.TurnTool, crows.TurnApproval, crows.TurnDone)
}

func (roleSchema) Schema(huma.Registry) *huma.Schema { return oneOf(crows.User, crows.Assistant) }

func (fieldsSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true, Description: "Each name with text, number, boolean, list, a list of allowed words, or a JSON Schema."}
}

// Schema avoids contentEncoding, which huma checks with a regular expression over megabytes.
func (bytesSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "byte", Description: "Base64."}
}

func oneOf[T ~string](values ...T) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}
