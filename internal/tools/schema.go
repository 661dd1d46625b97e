package tools

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/words"
)

type object = map[string]any

var (
	combiners = []string{"allOf", "anyOf", "oneOf"}
	// The keywords that hold schemas: by name, and alone or in a list. Others hold data.
	namedSchemas  = []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
	nestedSchemas = append([]string{"items", "prefixItems", "contains", "additionalProperties", "not", "if", "then", "else"}, combiners...)
	// intoBranch is a reference into a part of the top that flatten takes away.
	intoBranch = regexp.MustCompile(`^#/(allOf|anyOf|oneOf)/(\d+)`)
)

// schema gives a tool's arguments in the form that every provider takes, since one that is refused
// fails the whole call: a plain object with properties, of no stated dialect. It may allow more than
// the given one does; the server checks the arguments anyway.
func schema(given any) json.RawMessage {
	m := simplifier{followed: map[string]bool{}, branches: map[string]string{}}
	top, _ := m.simplify(given).(object)
	m.top = top

	plain := object{}
	maps.Copy(plain, top)
	properties, required := m.flatten(top)
	for _, keyword := range append([]string{"$schema", "$ref", "enum", "const", "not", "required"}, combiners...) {
		delete(plain, keyword)
	}
	plain["type"], plain["properties"] = "object", properties
	if required = slices.DeleteFunc(required, func(name string) bool { return properties[name] == nil }); len(required) > 0 {
		plain["required"] = required
	}
	if m.sets != nil {
		description, _ := plain["description"].(string)
		plain["description"] = strings.TrimSpace(description + " Give one of these sets of arguments: " + strings.Join(m.sets, "; ") + ".")
	}
	if len(m.branches) > 0 {
		defs := object{}
		maps.Copy(defs, objectAt(plain, "$defs"))
		for name, pointer := range m.branches {
			defs[name] = m.resolve(pointer)
		}
		plain["$defs"] = defs
	}
	data, _ := json.Marshal(plain) // it was JSON a moment ago
	return data
}

type simplifier struct {
	top      object
	followed map[string]bool   // references, each once, since they may form a circle
	branches map[string]string // what must move to $defs, by its name there
	sets     []string          // what each alternative requires beyond the others
}

// simplify gives a copy of a schema, or of a list of them, without what providers refuse at any depth.
func (m *simplifier) simplify(given any) any {
	if list, ok := given.([]any); ok {
		return words.Each(list, m.simplify)
	}
	old, ok := given.(object)
	if !ok {
		return given
	}
	s := object{}
	for keyword, value := range old {
		_, isList := value.([]any)
		switch {
		case value == nil && keyword != "const" && keyword != "default":
		case keyword == "required" && !isList:
		case slices.Contains(nestedSchemas, keyword):
			s[keyword] = m.simplify(value)
		case slices.Contains(namedSchemas, keyword):
			named := object{}
			for name, part := range objectAt(old, keyword) {
				named[name] = asSchema(m.simplify(part))
			}
			s[keyword] = named
		default:
			s[keyword] = value
		}
	}
	if s["type"] == "array" || slices.Contains(listAt(s, "type"), any("array")) {
		if tuple := listAt(s, "items"); len(tuple) > 0 {
			s["items"] = object{"anyOf": tuple}
		}
		s["items"] = asSchema(s["items"])
	}
	if ref, _ := s["$ref"].(string); intoBranch.MatchString(ref) {
		branch := intoBranch.FindStringSubmatch(ref)
		m.branches[branch[1]+branch[2]] = branch[0]
		s["$ref"] = intoBranch.ReplaceAllString(ref, "#/$$defs/$1$2")
	}
	return s
}

// flatten gives the properties of a schema and of all that it combines, and those that are
// required whichever alternative is taken.
func (m *simplifier) flatten(s object) (properties object, required []string) {
	properties = object{}
	maps.Copy(properties, objectAt(s, "properties"))

	for _, name := range listAt(s, "required") {
		if name, ok := name.(string); ok {
			required = words.AppendNew(required, name)
		}
	}
	parts := listAt(s, "allOf")
	if ref, ok := s["$ref"].(string); ok && !m.followed[ref] {
		m.followed[ref] = true
		parts = append(slices.Clip(parts), m.resolve(ref))
	}
	for _, part := range parts {
		more, needed := m.flatten(asSchema(part))
		maps.Copy(more, properties)
		properties = more
		required = words.AppendNew(required, needed...)
	}
	more, needed := m.either(slices.Concat(listAt(s, "anyOf"), listAt(s, "oneOf")))
	maps.Copy(more, properties)
	required = words.AppendNew(required, needed...)
	return more, required
}

// either is flatten for alternatives. A property that they describe differently may be any of those.
func (m *simplifier) either(alternatives []any) (properties object, common []string) {
	forms, needs := map[string][]any{}, [][]string{}
	for i, alternative := range alternatives {
		own, needed := m.flatten(asSchema(alternative))
		for name, form := range own {
			if !slices.ContainsFunc(forms[name], func(known any) bool { return reflect.DeepEqual(known, form) }) {
				forms[name] = append(forms[name], form)
			}
		}
		if i == 0 {
			common = slices.Clone(needed)
		}
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(needed, name) })
		needs = append(needs, needed)
	}
	if !slices.ContainsFunc(needs, func(needed []string) bool { return len(needed) == len(common) }) {
		for _, needed := range needs {
			m.sets = append(m.sets, strings.Join(needed, ", "))
		}
	}
	properties = object{}
	for name, all := range forms {
		properties[name] = all[0]
		if len(all) > 1 {
			properties[name] = object{"anyOf": all}
		}
	}
	return properties, common
}

// resolve gives what a reference such as #/$defs/Page points at, or the schema that allows anything.
func (m *simplifier) resolve(ref string) object {
	var at any = m.top
	for step := range strings.SplitSeq(strings.TrimPrefix(ref, "#/"), "/") {
		list, _ := at.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
		} else {
			at = asSchema(at)[step]
		}
	}
	return asSchema(at)
}

// asSchema takes what is no object, such as true, for the schema that allows anything.
func asSchema(value any) object {
	if s, ok := value.(object); ok {
		return s
	}
	return object{}
}

func objectAt(s object, keyword string) object { return asSchema(s[keyword]) }

func listAt(s object, keyword string) []any {
	list, _ := s[keyword].([]any)
	return list
}
