package fields

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"crows.example/crows/internal/rules/words"
)

const (
	maxSchemaNodes = 5000
	maxSchemaBytes = 64 << 10
	maxSchemaDepth = 32
)

var reference = regexp.MustCompile(`"\$(?:ref|dynamicRef)":"`)

var schemaTypes = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

// Schema gives the JSON Schema of the answer, for a provider's structured output. Its properties
// are in order, and it has no $ref.
func (fs Fields) Schema() json.RawMessage {
	var properties object
	for _, f := range fs {
		properties.add(f.Name, f.schema())
	}
	return json.RawMessage(`{"type":"object","properties":` + properties.String() + `,"required":` + array(words.Each(fs.Names(), quote)) + `,"additionalProperties":false}`)
}

// FromSchema gives checked fields for the JSON Schema of a whole object, such as a response_format's.
func FromSchema(schema json.RawMessage) (fs Fields, err error) {
	whole, err := inline(string(schema))
	if err != nil {
		return nil, fmt.Errorf("the schema %w", err)
	}
	for name, property := range members(gjson.Get(whole, "properties")) {
		fs = append(fs, Field{name, property.Raw})
	}
	if fs == nil {
		return nil, errors.New("the schema names no properties; give it the type object, and at least one")
	}
	return fs, fs.Check()
}

func (f Field) schema() string {
	spec := gjson.Parse(f.Spec)
	switch {
	case spec.IsObject():
		schema, _ := inline(f.Spec) // Check has reported any error
		return schema
	case spec.IsArray():
		allowed := words.Each(spec.Array(), func(word gjson.Result) string { return quote(strings.TrimSpace(word.String())) })
		return `{"type":"string","enum":` + array(allowed) + "}"
	default:
		return kinds[f.kind()].schema
	}
}

// validator gives the schema that a field's value is checked against. An error reads on from the field's name, as
// in "has a JSON Schema that cannot be read".
func (f Field) validator() (*jsonschema.Resolved, error) {
	text := f.schema()
	if text == "" {
		_, err := inline(f.Spec)
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, fmt.Errorf("has a JSON Schema that cannot be read (%w); mend that keyword", err)
	}
	if len(schema.Extra) > 0 && schema.Type == "" && schema.Types == nil && schema.Enum == nil && schema.AnyOf == nil && schema.OneOf == nil && schema.AllOf == nil {
		return nil, errors.New("is an object but no JSON Schema; for fields within a field, write {type: object, properties: {…}}")
	}
	// In a keyword that inline does not know, the validator may see a reference where inline saw data.
	if seen, _ := json.Marshal(&schema); reference.Match(seen) {
		return nil, errors.New("has a $ref in a place that is not followed; write out what it names")
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("has a JSON Schema that is not sound (%w); mend that keyword", err)
	}
	return resolved, nil
}

// inline gives a schema with each $ref replaced by what it names. Not every provider follows a
// $ref, and a circle of them would send the validator round for ever.
func inline(schema string) (string, error) {
	if !json.Valid([]byte(schema)) {
		return "", errors.New("is not JSON; write it as a JSON Schema")
	}
	in := inliner{root: gjson.Parse(schema), left: maxSchemaBytes}
	if text := in.value(in.root, 0, false); in.err == nil {
		return text, nil
	}
	return "", in.err
}

type inliner struct {
	root gjson.Result
	left int // bytes that may still be written
	err  error
}

// value writes a part of the schema. names says that the part's keys are the names of properties, and so must not
// be read as keywords.
func (in *inliner) value(value gjson.Result, depth int, names bool) string {
	if in.left--; in.err == nil && (in.left < 0 || depth > maxSchemaDepth) {
		in.err = fmt.Errorf("refers to itself, or has more than %d levels or %d KiB; write out the levels that you need", maxSchemaDepth, maxSchemaBytes>>10)
	}
	switch {
	case in.err != nil:
		return ""
	case value.IsArray():
		return array(words.Each(value.Array(), func(item gjson.Result) string { return in.value(item, depth+1, false) }))
	case !value.IsObject():
		in.left -= len(value.Raw)
		return value.Raw
	}
	var all object
	for key, item := range members(value) {
		in.left -= len(key)
		switch {
		case names:
			all.add(key, in.value(item, depth+1, false))
		case key == "$ref":
			for key, item := range members(gjson.Parse(in.value(in.target(item.Str), depth+1, false))) {
				if !member(value, key).Exists() {
					all.add(key, item.Raw)
				}
			}
		case strings.HasPrefix(key, "$") || key == "definitions": // they serve only references
		case key == "type" && slices.ContainsFunc(item.Array(), func(t gjson.Result) bool { return !slices.Contains(schemaTypes, t.Str) }):
			in.err = fmt.Errorf("has the type %s, which JSON Schema lacks; use one of %s", words.Brief(item.Raw), words.List(schemaTypes))
		case slices.Contains([]string{"enum", "const", "default", "examples"}, key): // data, whatever its keys are
			in.left -= len(item.Raw)
			all.add(key, item.Get("@ugly").Raw)
		default:
			all.add(key, in.value(item, depth+1, slices.Contains([]string{"properties", "patternProperties", "dependentSchemas"}, key)))
		}
	}
	return all.String()
}

func (in *inliner) target(ref string) gjson.Result {
	path, local := strings.CutPrefix(ref+"/", "#/")
	target := in.root
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		target = member(target, name)
	}
	if !local || !target.IsObject() {
		in.err = fmt.Errorf("has the $ref %q, which names nothing in it; define that under $defs, or write it out", words.Brief(ref))
	}
	return target
}
