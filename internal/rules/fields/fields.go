// Package fields is the shape that a step or a request wants its answer in: how it is written and
// checked, how a model is told it, and how the answer's data is read from a reply.
package fields

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"crows.example/crows/internal/rules/words"
)

// Fields is an answer's fields, in the order in which they were written. A model writes them in that
// order, so a reason can come before its verdict. In JSON and YAML it is an object.
type Fields []Field

// Field is one of them. All are required.
type Field struct {
	Name string
	Spec string // as it was written, in JSON: the name of a kind, a list of allowed words, or a JSON Schema
}

const (
	maxFields  = 100
	maxAllowed = 500

	specs = "text, number, boolean, list, a list of allowed words such as [bug, feature], or a JSON Schema"
)

// kinds has the fields that one word names, each with its schema and with what it asks for.
var kinds = map[string]struct{ schema, wants string }{
	"text":    {`{"type":"string"}`, "a text"},
	"number":  {`{"type":"number"}`, "a number"},
	"boolean": {`{"type":"boolean"}`, "true or false"},
	"list":    {`{"type":"array","items":{"type":"string"}}`, "a list of texts"},

	"findings": {findingsSchema, findingsWanted},
}

// Check says what is unsound, with the field's name and the fix. The other methods are for fields
// that have passed it.
func (fs Fields) Check() error {
	if len(fs) > maxFields {
		return fmt.Errorf("there are %d fields; ask for at most %d", len(fs), maxFields)
	}
	for i, f := range fs {
		switch {
		case words.Blank(f.Name) || words.Brief(f.Name) != f.Name || strings.ContainsFunc(f.Name, unicode.IsControl):
			return fmt.Errorf("%q cannot be a field's name; use one line of 1 to %d characters", words.Brief(f.Name), words.MaxName)
		case words.Has(fs[:i].Names(), f.Name):
			return fmt.Errorf("the field %q is there twice; give each its own name", f.Name)
		}
		if err := f.check(); err != nil {
			return fmt.Errorf("the field %q %w", f.Name, err)
		}
	}
	return nil
}

func (f Field) check() error {
	switch spec := gjson.Parse(f.Spec); {
	case spec.IsObject():
		_, err := f.validator()
		return err
	case spec.IsArray():
		return checkAllowed(spec.Array())
	case spec.Type == gjson.Null:
		return errors.New("has no kind; make it " + specs)
	case f.kind() == "":
		return fmt.Errorf("is %q, which is no kind; make it %s", words.Brief(spec.String()), specs)
	default:
		return nil
	}
}

func checkAllowed(allowed []gjson.Result) error {
	if len(allowed) == 0 || len(allowed) > maxAllowed {
		return fmt.Errorf("allows %d words; give it 1 to %d, or write list for a list of any texts", len(allowed), maxAllowed)
	}
	seen := map[string]bool{}
	for _, word := range allowed {
		key := wordKey(word.String())
		switch {
		case word.Type == gjson.JSON || key == "":
			return fmt.Errorf("allows %s, which is no word; list only words, or write a JSON Schema for a list of objects", words.Brief(word.Raw))
		case seen[key]:
			return fmt.Errorf("allows %q twice, since case does not count; remove one", words.Brief(word.String()))
		}
		seen[key] = true
	}
	return nil
}

func wordKey(word string) string { return words.Key(strings.TrimSpace(word)) }

// kind gives the field's key in kinds, or "".
func (f Field) kind() string {
	if name := wordKey(gjson.Parse(f.Spec).Str); kinds[name].schema != "" {
		return name
	}
	return ""
}

// Names gives the fields' names, in order.
func (fs Fields) Names() (names []string) {
	for _, f := range fs {
		names = append(names, f.Name)
	}
	return names
}

// Find gives the field of a name, in any case.
func (fs Fields) Find(name string) (Field, bool) {
	if i := slices.IndexFunc(fs, func(f Field) bool { return words.Same(f.Name, name) }); i >= 0 {
		return fs[i], true
	}
	return Field{}, false
}

// Allowed gives the only values that a field can have, as Texts gives them, or nil if it can have any.
func (f Field) Allowed() (allowed []string) {
	schema := gjson.Parse(f.schema())
	if schema.Get("type").Str == "boolean" {
		return []string{"true", "false"}
	}
	for _, word := range schema.Get("enum").Array() {
		allowed = append(allowed, word.String())
	}
	return allowed
}

// IsList reports whether a field's value is a list.
func (f Field) IsList() bool { return gjson.Get(f.schema(), "type").Str == "array" }

// IsNumber reports whether a field's value is a number.
func (f Field) IsNumber() bool {
	return slices.Contains([]string{"number", "integer"}, gjson.Get(f.schema(), "type").Str)
}

// Texts gives a field's value in an answer's data: one text, or one for each item of a list. An
// object is given as its JSON.
func Texts(data json.RawMessage, name string) (texts []string) {
	for _, item := range member(gjson.ParseBytes(data), name).Array() {
		texts = append(texts, item.String())
	}
	return texts
}

// Instruction tells a crow the fields.
func (fs Fields) Instruction() string {
	if len(fs) == 0 {
		return "Answer with one JSON object and nothing else."
	}
	lines := []string{"Answer with one JSON object and nothing else. It has all of these keys, in this order:"}
	for _, f := range fs {
		lines = append(lines, "- "+quote(f.Name)+": "+f.wants())
	}
	return strings.Join(lines, "\n")
}

func (f Field) wants() string {
	switch {
	case f.kind() != "":
		return kinds[f.kind()].wants
	case gjson.Parse(f.Spec).IsArray():
		return "exactly one of " + strings.Join(words.Each(f.Allowed(), quote), ", ")
	default:
		return "a value that fits the JSON Schema " + f.schema()
	}
}

// The kind findings is a list of faults in code. A step for each attachment that has such a field reviews them.
const (
	findingsSchema = `{"type":"array","items":{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"integer"},` +
		`"problem":{"type":"string"},"severity":{"type":"string","enum":["serious","minor"]},"fix":{"type":"string"}},` +
		`"required":["path","line","problem","severity","fix"],"additionalProperties":false}}`
	findingsWanted = `a list, which is [] if you find nothing. Each finding is an object with "path" (as it stands after File:), ` +
		`"line" (the number that starts the line at fault), "problem" (what goes wrong, and when), "severity" ("serious" or "minor") and "fix"`
)

// IsFindings reports whether a field is of the kind findings.
func (f Field) IsFindings() bool { return f.kind() == "findings" }
