package httpapi_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"crows.example/crows/internal/testkit/sitetest"
)

var update = flag.Bool("update", false, "write docs/openapi.json, unless something was removed")

const committedPath = "../../../docs/openapi.json"

func TestTheCommittedDocumentIsCurrent(t *testing.T) {
	var served bytes.Buffer
	text := sitetest.New(t, withConnector(t)).Do("GET openapi.json", nil).Want(200).Text()
	if err := json.Indent(&served, []byte(text), "", "  "); err != nil {
		t.Fatal(err)
	}
	committed, err := os.ReadFile(committedPath)
	if err != nil && (!*update || !errors.Is(err, fs.ErrNotExist)) {
		t.Fatal(err)
	}
	if committed != nil {
		if lost := removed(parse(t, string(committed)), parse(t, text)); lost != nil {
			t.Fatalf("clients rely on these, so put them back:\n%s", strings.Join(lost, "\n"))
		}
	}
	if *update {
		if err := os.WriteFile(committedPath, served.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !bytes.Equal(bytes.ReplaceAll(committed, []byte("\r\n"), []byte("\n")), served.Bytes()) {
		t.Error("docs/openapi.json is stale; run go test ./internal/door/httpapi -run CommittedDocument -update")
	}
}

func TestARemovalIsNoticed(t *testing.T) {
	text := sitetest.New(t).Do("GET openapi.json", nil).Text()
	for _, c := range []struct{ old, new, want string }{
		{`"/api/v1/usage"`, `"/api/v1/use"`, "GET usage"},
		{`"name":"before"`, `"name":"until"`, "GET nests/{nest}/messages query before"},
		{`"settled":{`, `"done":{`, "POST nests/{nest}/messages 201 .settled"},
		{`"fresh":{`, `"new":{`, "POST nests/{nest}/messages body .fresh"},
		{`"hop_limit",`, ``, "GET search 200 .messages[].stall = hop_limit"},
		{`"reset":{`, `"again":{`, "Delta .reset"},
		{`"more":{"description":"`, `"more":{"description":"Reworded. `, ""},
		{`"hop_limit",`, `"hop_limit","added",`, ""},
	} {
		if !strings.Contains(text, c.old) {
			t.Fatalf("the document has no %s", c.old)
		}
		lost := removed(parse(t, text), parse(t, strings.ReplaceAll(text, c.old, c.new)))
		if c.want == "" && lost != nil || c.want != "" && !slices.Contains(lost, c.want) {
			t.Errorf("%s to %s: got %q, want %q", c.old, c.new, lost, c.want)
		}
	}
}

// document is what the tests read of an OpenAPI document.
type document struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

type operation struct {
	Parameters []struct {
		In, Name string
		Schema   *jsonschema.Schema
	}
	RequestBody payload
	Responses   map[string]*payload
}

type payload struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

const refPrefix = "#/components/schemas/"

func parse(t *testing.T, text string) (d document) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &d); err != nil {
		t.Fatal(err)
	}
	return d
}

// operations gives each by its route, written as sitetest takes it.
func (d document) operations() map[string]operation {
	all := map[string]operation{}
	for path, methods := range d.Paths {
		for method, o := range methods {
			all[strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/api/v1/")] = o
		}
	}
	return all
}

// removed lists what before promises and after does not.
func removed(before, after document) (lost []string) {
	kept := after.promises()
	for _, promise := range slices.Sorted(maps.Keys(before.promises())) {
		if !kept[promise] {
			lost = append(lost, promise)
		}
	}
	return lost
}

// promises names every route, parameter, field, type and enum value.
func (d document) promises() map[string]bool {
	all := map[string]bool{}
	var add func(place string, s *jsonschema.Schema)
	add = func(place string, s *jsonschema.Schema) {
		if all[strings.TrimSpace(place)] = true; s == nil {
			return
		}
		s = cmp.Or(d.Components.Schemas[strings.TrimPrefix(s.Ref, refPrefix)], s)
		all[place+" is "+s.Type] = true
		for _, value := range s.Enum {
			all[fmt.Sprint(place, " = ", value)] = true
		}
		for name, field := range s.Properties {
			add(place+"."+name, field)
		}
		if s.Items != nil {
			add(place+"[]", s.Items)
		}
	}
	for name, schema := range d.Components.Schemas {
		add(name+" ", schema)
	}
	for route, o := range d.operations() {
		add(route, nil)
		for _, parameter := range o.Parameters {
			add(route+" "+parameter.In+" "+parameter.Name, parameter.Schema)
		}
		for _, media := range o.RequestBody.Content {
			add(route+" body ", media.Schema)
		}
		for status, response := range o.Responses {
			add(route+" "+status, nil)
			for _, media := range response.Content {
				add(route+" "+status+" ", media.Schema)
			}
		}
	}
	return all
}

// check holds a JSON reply against its route's schema, if the route is in the document.
func (d document) check(route string, reply *sitetest.Reply) error {
	o, documented := d.operations()[route]
	contentType := reply.Header.Get("Content-Type")
	if reply.Text(); !documented || reply.StatusCode < 400 && contentType != "application/json" {
		return nil
	}
	schema := cmp.Or(o.Responses[strconv.Itoa(reply.StatusCode)], o.Responses["default"], &payload{}).Content[contentType].Schema
	if schema == nil {
		return fmt.Errorf("it has no %d of the type %s", reply.StatusCode, contentType)
	}
	resolved, err := d.inline(schema).Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(sitetest.JSON[any](reply))
}

// inline gives a copy of a schema that refers to no other.
func (d document) inline(s *jsonschema.Schema) *jsonschema.Schema {
	s = cmp.Or(d.Components.Schemas[strings.TrimPrefix(s.Ref, refPrefix)], s).CloneSchemas()
	if s.AdditionalProperties != nil {
		s.AdditionalProperties = d.inline(s.AdditionalProperties)
	}
	for name, field := range s.Properties {
		s.Properties[name] = d.inline(field)
	}
	if s.Items != nil {
		s.Items = d.inline(s.Items)
	}
	return s
}
