package fields

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

func written(t testing.TB, text string) (fs Fields) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &fs); err != nil {
		t.Fatal(err)
	}
	return fs
}

const (
	triage   = `{why: text, kind: [bug, feature, question], urgent: boolean}`
	findings = `{findings: {type: array, items: {type: object, additionalProperties: false, required: [line, severity],
		properties: {line: {type: integer, minimum: 1}, severity: {enum: [serious, minor]}}}}}`
)

func TestOrderSurvivesJSONAndYAML(t *testing.T) {
	const asJSON = `{"z":"text","a.b":["yes","no",1,"2"],"m":{"type":"object","properties":{"y":{"type":"number","minimum":0.5},"b":{"const":true}}}}`
	fs := written(t, "z: text\na.b: [yes, no, 1, '2']\nm:\n  type: object\n  properties: {y: {type: number, minimum: 0.5}, b: {const: True}}")
	want.Equal(t, "the check", fs.Check(), nil)
	encoded, _ := json.Marshal(fs)
	want.Equal(t, "as JSON", string(encoded), asJSON)
	var again Fields
	want.Equal(t, "the error", json.Unmarshal([]byte(strings.ReplaceAll(asJSON, ",", " ,\n")), &again), nil)
	want.Equal(t, "from JSON", again, fs)
}

func TestWhatIsUnsoundNamesTheFieldAndTheFix(t *testing.T) {
	for text, says := range map[string]string{
		`{a: string}`:                              `the field "a" is "string", which is no kind; make it text, number`,
		`{a: }`:                                    `the field "a" has no kind`,
		`{a: text, A: number}`:                     `the field "A" is there twice`,
		`{"": text}`:                               `cannot be a field's name`,
		`{a: []}`:                                  `the field "a" allows 0 words`,
		`{a: [Bug, bug]}`:                          `allows "bug" twice`,
		`{a: [{b: text}]}`:                         `write a JSON Schema for a list of objects`,
		`{a: {street: text}}`:                      `for fields within a field, write {type: object`,
		`{a: {items: {type: text}}}`:               `the field "a" has the type "text", which JSON Schema lacks`,
		`{a: {type: string, pattern: "("}}`:        `the field "a" has a JSON Schema that is not sound`,
		`{a: {type: string, minLength: x}}`:        `cannot be read`,
		`{a: {dependencies: {enum: {$ref: "#"}}}}`: `has a $ref in a place`,
		`{a: {$ref: "#"}}`:                         `refers to itself`,
		`{a: {$ref: "other.json#/$defs/b"}}`:       `names nothing in it`,
	} {
		want.Holds(t, fmt.Sprint(written(t, text).Check()), says)
	}
	want.Holds(t, fmt.Sprint(yaml.Unmarshal([]byte("[a, b]"), new(Fields))), "must map each name to its kind")
	want.Holds(t, fmt.Sprint(yaml.Unmarshal([]byte("&a {b: *a}"), new(Fields))), "more than 5000 parts")
}

func TestASchemaThatDoublesItselfIsRefused(t *testing.T) {
	defs := `"d0":{"type":"string"}`
	for i := range 10 {
		defs += fmt.Sprintf(`,"d%d":{"allOf":[%s{}]}`, i+1, strings.Repeat(fmt.Sprintf(`{"$ref":"#/$defs/d%d"},`, i), 9))
	}
	want.Holds(t, fmt.Sprint(Fields{{"a", `{"$ref":"#/$defs/d10","$defs":{` + defs + `}}`}}.Check()), "64 KiB")
}

func TestWhatACrowAndItsProviderAreTold(t *testing.T) {
	fs := written(t, triage)
	want.Equal(t, "the words", fs.Instruction(), `Answer with one JSON object and nothing else. It has all of these keys, in this order:
- "why": a text
- "kind": exactly one of "bug", "feature", "question"
- "urgent": true or false`)
	want.Equal(t, "the schema", string(fs.Schema()), `{"type":"object","properties":{"why":{"type":"string"},`+
		`"kind":{"type":"string","enum":["bug","feature","question"]},"urgent":{"type":"boolean"}},"required":["why","kind","urgent"],"additionalProperties":false}`)
}

func TestTheSchemaOfAWholeObject(t *testing.T) {
	fs, err := FromSchema([]byte(`{"$defs": {"Pet": {"type": "object", "title": "Pet", "properties": {"type": {"enum": ["cat"]}}}},
		"type": "object", "properties": {"pet": {"$ref": "#/$defs/Pet", "title": "Mine"}, "age": {"type": "integer"}}}`))
	want.Equal(t, "the error", err, nil)
	want.Equal(t, "fields", fs, Fields{{"pet", `{"type":"object","properties":{"type":{"enum":["cat"]}},"title":"Mine"}`}, {"age", `{"type":"integer"}`}})
	_, err = FromSchema([]byte(`{"type": "array"}`))
	want.Holds(t, fmt.Sprint(err), "names no properties")
}

func TestTheObjectIsFoundAsModelsWriteIt(t *testing.T) {
	const object = `{"why":"a {b}","kind":"bug","urgent":true}`
	for _, reply := range []string{
		object,
		"Here it is:\n```json\n" + object + "\n```\nAnything else?",
		`**{"Urgent": "True", "extra": 1, "kind": " BUG", "why": "a {b}"}**`,
		`Given {x}, {} and {"kind": …}, and not {"why": "", "kind": "bug|feature", "urgent": false}: ` + object,
		`{"result": ` + object + `}`,
		"[" + object + "]",
		object + " So: " + object,
	} {
		got := written(t, triage).Read(reply)
		want.Equal(t, reply, fmt.Sprint(string(got.Data), got.Problems), object+"[]")
	}
	got := written(t, findings).Read(`{"findings": [{"severity": "Serious", "line": "12", "note": "x"}]}`)
	want.Equal(t, "within a schema", string(got.Data), `{"findings":[{"line":12,"severity":"serious"}]}`)
	want.Equal(t, "with no fields", string(Fields{}.Read("So: {\"b\": 1,\n\"a\": [2]}").Data), `{"b":1,"a":[2]}`)
	want.Equal(t, "a large number", string(written(t, "n: number").Read(`{"n": 12345678901234567890}`).Data), `{"n":12345678901234567890}`)
}

func TestAProblemNamesTheWordsAtFault(t *testing.T) {
	for _, c := range [][3]string{
		{triage, `It is a bug.`, `The reply has no JSON object. Give one JSON object with "why", "kind" and "urgent".`},
		{triage, `{"why": "a", "kind": "grumble", "urgent": true}`, `The field "kind" is "grumble". Make it exactly one of "bug", "feature", "question".`},
		{triage, `{"why": null, "kind": "bug"}`, `The field "why" is null. Make it a text. The field "urgent" is missing. Add it, as true or false.`},
		{triage, `{"why": "a", "kind": "bu`, `it breaks off before its end`},
		{triage, `{'why': 'a'}`, `is not sound (invalid character`},
		{`n: number`, `{"n": "1,200"}`, `The field "n" is "1,200". Make it a number.`},
		{`n: number`, `[{"n": 1}, {"n": 2}]`, `several JSON objects that differ`},
		{`all: list`, `{"all": "a, b"}`, `Make it a list of texts.`},
		{findings, `{"findings": [{"line": 1, "severity": "dire"}]}`, `severity: enum: dire`},
		{findings, `{"findings": [{"line": 1, "severity": "minor"}, {"line": 2,}]}`, `is not sound`},
	} {
		got := written(t, c[0]).Read(c[1])
		want.Holds(t, strings.Join(got.Problems, " "), c[2])
		want.Equal(t, "data of "+c[1], got.Data, nil)
	}
}

func TestValuesForBranchesAndItems(t *testing.T) {
	fs := written(t, `{kind: [bug, feature], urgent: boolean, all: list}`)
	data := fs.Read(`{"kind": "Bug", "urgent": false, "all": ["a", 2]}`).Data
	var got []string
	for _, name := range []string{"KIND", "urgent", "all"} {
		f, _ := fs.Find(name)
		got = append(got, fmt.Sprint(f.Allowed(), f.IsList(), Texts(data, name)))
	}
	want.Equal(t, "allowed, list, value", got, []string{"[bug feature] false [bug]", "[true false] false [false]", "[] true [a 2]"})
}

// sound checks that a reply gives either problems, or data that fits the schema and reads as itself.
func sound(t interface{ Fatalf(string, ...any) }, fs Fields, reply string) {
	got := fs.Read(reply)
	if (got.Data == nil) == (got.Problems == nil) {
		t.Fatalf("%q gives %+v", reply, got)
	}
	if got.Data == nil {
		return
	}
	var schema jsonschema.Schema
	var data any
	_ = json.Unmarshal(fs.Schema(), &schema)
	resolved, err := schema.Resolve(nil)
	if err != nil || json.Unmarshal(got.Data, &data) != nil || resolved.Validate(data) != nil || string(fs.Read(string(got.Data)).Data) != string(got.Data) {
		t.Fatalf("%q gives %s for %s (%v)", reply, got.Data, fs.Schema(), err)
	}
}

func TestDataFitsItsSchema(t *testing.T) {
	specs := rapid.SampledFrom([]string{`"text"`, `"number"`, `"boolean"`, `"list"`, `["x","Y",3]`, `{"type":"object"}`})
	values := rapid.SampledFrom([]string{`"x"`, `"y"`, `3`, `"3"`, `true`, `"TRUE"`, `null`, `[]`, `["x", 1]`, `{"a": 1}`, `"\u0000<"`})
	noise := rapid.SampledFrom([]string{"", "Here: ", "```json\n", "{", "}", `"`, "{}"})
	rapid.Check(t, func(t *rapid.T) {
		sound(t, Fields{{"a", specs.Draw(t, "spec")}}, noise.Draw(t, "before")+`{"A": `+values.Draw(t, "value")+`, "b": 1}`+noise.Draw(t, "after"))
	})
}

func FuzzFields(f *testing.F) {
	f.Add(`{"a":["x","y"],"b":"list"}`, `So {"a": "X", "b": [1]}`)
	f.Add(`{"a":{"$ref":"#/$defs/b","$defs":{"b":{"type":"array","items":{"enum":[1,"a"]}}}}}`, `{"a": ["A"]}`)
	f.Fuzz(func(t *testing.T, spec, reply string) {
		var fs Fields
		if json.Unmarshal([]byte(spec), &fs) == nil && len(fs) > 0 && fs.Check() == nil {
			sound(t, fs, reply)
		}
	})
}
