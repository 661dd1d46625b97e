package fields

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/rules/words"
)

var errNoObject = errors.New("fields must map each name to its kind, as in {summary: text, urgent: boolean}")

// UnmarshalJSON keeps the order, and leaves all that is wrong with a field to Check.
func (fs *Fields) UnmarshalJSON(data []byte) error {
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return err
	}
	written := gjson.Parse(compact.String())
	if !written.IsObject() && written.Type != gjson.Null {
		return errNoObject
	}
	if *fs = nil; written.IsObject() {
		*fs = Fields{} // which asks for any object
	}
	for name, spec := range members(written) {
		*fs = append(*fs, Field{name, spec.Raw})
	}
	return nil
}

// MarshalJSON writes the fields as they were written.
func (fs Fields) MarshalJSON() ([]byte, error) {
	var all object
	for _, f := range fs {
		all.add(f.Name, f.Spec)
	}
	return []byte(all.String()), nil
}

// UnmarshalYAML is UnmarshalJSON for a mapping.
func (fs *Fields) UnmarshalYAML(node *yaml.Node) error {
	left := maxSchemaNodes
	text, err := jsonOf(node, &left)
	if err != nil {
		return err
	}
	return fs.UnmarshalJSON([]byte(text))
}

// jsonOf writes a node as JSON, with its keys in order. It stops after so many nodes, since aliases
// can repeat without end.
func jsonOf(node *yaml.Node, left *int) (string, error) {
	if *left--; *left < 0 {
		return "", fmt.Errorf("the fields have more than %d parts; ask for less", maxSchemaNodes)
	}
	if node.Kind == yaml.AliasNode {
		return jsonOf(node.Alias, left)
	}
	var items []string
	for _, child := range node.Content {
		item, err := jsonOf(child, left)
		if err != nil {
			return "", err
		}
		items = append(items, item)
	}
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.SequenceNode:
		return array(items), nil
	case node.Kind == yaml.MappingNode:
		var all object
		for i := 0; i < len(items); i += 2 {
			all.add(node.Content[i].Value, items[i+1])
		}
		return all.String(), nil
	case tag == "!!null":
		return "null", nil
	case tag != "!!str" && json.Valid([]byte(strings.ToLower(node.Value))):
		return strings.ToLower(node.Value), nil
	default:
		return quote(node.Value), nil
	}
}

// Go's maps forget the order of keys, so JSON is read here with gjson and written as text.

// object is a JSON object that is being written.
type object []string

func (o *object) add(name, value string) { *o = append(*o, quote(name)+":"+value) }

func (o object) String() string { return "{" + strings.Join(o, ",") + "}" }

func array(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func quote(text string) string {
	return words.JSON(words.Storable(text))
}

// members gives an object's members in order. Any other value has none.
func members(value gjson.Result) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if value.IsObject() {
			value.ForEach(func(name, member gjson.Result) bool { return yield(name.Str, member) })
		}
	}
}

// member gives an object's member of this name, or else one whose name differs only in case.
func member(value gjson.Result, name string) (found gjson.Result) {
	for key, candidate := range members(value) {
		if key == name {
			return candidate
		}
		if words.Same(key, name) {
			found = candidate
		}
	}
	return found
}
