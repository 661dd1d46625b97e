package personafile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/files/extract/yamlfile"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

// record is one persona's fields, in whatever syntax they came. Readers take what they know, by
// names that ignore case and punctuation, and what remains is noted as left out.
type record struct {
	fields []field
	err    error // the first field that had the wrong shape
}

// field holds a YAML node so that a value stays as it was typed: 007 is no number and No no boolean.
type field struct {
	label, key string
	value      *yaml.Node
}

func (r *record) add(label string, value *yaml.Node) {
	r.fields = append(r.fields, field{label, table.Key(label), yamlfile.Resolve(value)})
}

func recordOf(mapping *yaml.Node) *record {
	r := &record{}
	for _, f := range yamlfile.Fields(mapping) {
		r.add(f.Key.Value, f.Value)
	}
	return r
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// find gives a field's value, even a blank one, and leaves it in the record.
func (r *record) find(names ...string) *yaml.Node {
	if i := slices.IndexFunc(r.fields, func(f field) bool { return f.is(names...) }); i >= 0 {
		return r.fields[i].value
	}
	return nil
}

func (r *record) has(names ...string) bool { return r.find(names...) != nil }

// hasText reports whether one of these fields holds a text. That tells a field from a persona that merely has its
// name, such as an agent called goal.
func (r *record) hasText(names ...string) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool { return f.is(names...) && f.value.Kind == yaml.ScalarNode })
}

// is reports whether the field has one of these names, which must be in lower case and may have underscores.
func (f field) is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.ReplaceAll(name, "_", "") == f.key })
}

func (r *record) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// take removes the fields of these names, and gives the value of the first name that has one.
func (r *record) take(names ...string) (value *yaml.Node) {
	for _, name := range slices.Backward(names) {
		var own *yaml.Node
		r.fields = slices.DeleteFunc(r.fields, func(f field) bool {
			if f.is(name) && !yamlfile.IsEmpty(f.value) {
				if own != nil && (own.Value != f.value.Value || own.Kind != yaml.ScalarNode) {
					r.fail("%q is set twice; remove one", f.label)
				}
				own, value = f.value, f.value
			}
			return f.is(name)
		})
	}
	return value
}

// verbatim takes a text with the spaces around it.
func (r *record) verbatim(names ...string) string {
	value := r.take(names...)
	if value == nil {
		return ""
	}
	if value.Kind != yaml.ScalarNode {
		r.fail("%q is not a text; put its value in quotes", names[0])
	}
	return value.Value
}

func (r *record) text(names ...string) string { return strings.TrimSpace(r.verbatim(names...)) }

// list takes a list, or a text that separates its items.
func (r *record) list(names ...string) (items []string) {
	value := r.take(names...)
	switch {
	case value == nil:
	case value.Kind == yaml.ScalarNode:
		items = valid.List(strings.FieldsFunc(value.Value, func(c rune) bool { return strings.ContainsRune(",;|\n，、", c) }))
	default:
		for _, item := range value.Content {
			if item = yamlfile.Resolve(item); value.Kind != yaml.SequenceNode || item.Kind != yaml.ScalarNode {
				r.fail("%q is not a list of texts; write it as [one, two], with quotes around any item that holds a colon", names[0])
			} else if !yamlfile.IsEmpty(item) {
				items = append(items, item.Value)
			}
		}
	}
	return items
}

// close adds a note about the fields that no reader took, and gives the persona the record's error.
func (r *record) close(p persona) persona {
	var labels []string
	for _, f := range r.fields {
		if !yamlfile.IsEmpty(f.value) && len(labels) < 100 && !slices.Contains(labels, f.label) {
			labels = append(labels, f.label)
		}
	}
	if len(labels) > 0 {
		p.note("left out what means nothing here: %s", excerpt(strings.Join(labels, ", "), 200))
	}
	if p.err = r.err; p.err != nil && p.Name != "" {
		p.err = fmt.Errorf("for %s, %w", excerpt(p.Name, words.MaxName), r.err)
	}
	return p
}
