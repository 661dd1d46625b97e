package flowfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/files/extract/yamlfile"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

// reader keeps the first fault of a file, so that reading can go on without a check at each field.
type reader struct {
	err   error
	bytes int
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, args...))
	}
}

// form is a mapping whose fields are taken by names that ignore case and punctuation.
type form struct {
	*reader

	subject string // what an error calls it
	fields  []yamlfile.Field
	asked   []string
}

func (r *reader) form(subject string, node *yaml.Node) *form {
	f := &form{reader: r, subject: subject}
	if node.Kind != yaml.MappingNode {
		r.fail(node, "%s has no fields; write them indented under it, each as name: value", subject)
	} else if r.err == nil {
		f.fields = yamlfile.Fields(node)
	}
	return f
}

func named(name string) func(yamlfile.Field) bool {
	key := table.Key(name)
	return func(f yamlfile.Field) bool { return table.Key(f.Key.Value) == key }
}

// fieldOf gives a field's value, or nil if the node is no mapping that has it.
func fieldOf(node *yaml.Node, name string) *yaml.Node {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	fields := yamlfile.Fields(node)
	if i := slices.IndexFunc(fields, named(name)); i >= 0 {
		return fields[i].Value
	}
	return nil
}

// take removes a field, and gives its value, or nil if it has none.
func (f *form) take(name string) (value *yaml.Node) {
	f.asked = append(f.asked, name)
	is := named(name)
	for _, field := range f.fields {
		if !is(field) {
			continue
		}
		if value != nil {
			f.fail(field.Key, "%s has %s twice; remove one, or start the next step with a dash", f.subject, name)
		}
		value = field.Value
	}
	f.fields = slices.DeleteFunc(f.fields, is)
	if value == nil || value.Tag == "!!null" {
		return nil
	}
	return value
}

// scalar gives a value as it was typed.
func (f *form) scalar(name string, value *yaml.Node) string {
	if value.Kind != yaml.ScalarNode {
		f.fail(value, "%s needs a text as its %s; put the value in quotes", f.subject, name)
	}
	if f.bytes += len(value.Value) + 1; f.bytes > MaxBytes {
		f.fail(value, "it repeats too much through aliases; shorten it")
	}
	return value.Value
}

func (f *form) text(name string) string {
	if value := f.take(name); value != nil {
		return f.scalar(name, value)
	}
	return ""
}

// list takes a list, or a text with commas. It is nil only where the field has no value.
func (f *form) list(name string) []string {
	value := f.take(name)
	if value == nil {
		return nil
	}
	var items []string
	if value.Kind != yaml.SequenceNode {
		items = strings.Split(f.scalar(name, value), ",")
	}
	for _, item := range value.Content {
		items = append(items, f.scalar(name, yamlfile.Resolve(item)))
	}
	return valid.List(items)
}

func (f *form) flag(name string) bool {
	value := f.take(name)
	if value == nil {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(f.scalar(name, value))) {
	case "true", "yes", "y", "on", "1":
		return true
	case "false", "no", "n", "off", "0", "":
	default:
		f.fail(value, "%s has %q as its %s; write true or false", f.subject, words.Brief(value.Value), name)
	}
	return false
}

func (f *form) number(name string) *int {
	value := f.take(name)
	if value == nil {
		return nil
	}
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(f.scalar(name, value)), ".0"))
	if err != nil {
		f.fail(value, "%s has %q as its %s; write a whole number, such as 2", f.subject, words.Brief(value.Value), name)
	}
	return &n
}

// refuseRest fails on a field that nobody took: a misspelt reviewer must not pass for none.
func (f *form) refuseRest() {
	for _, field := range f.fields {
		if field.Value.Anchor == "" { // otherwise it is there for others to refer to
			f.fail(field.Key, "%s has the unknown field %q; use %s", f.subject, words.Brief(field.Key.Value), strings.Join(f.asked, ", "))
		}
	}
}

func (r *reader) tooMany(at *yaml.Node, steps int) bool {
	if steps > maxSteps {
		r.fail(at, "there are %d steps, and a file holds at most %d; split it", steps, maxSteps)
	}
	return steps > maxSteps
}
