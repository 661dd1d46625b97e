// Package yamlfile reads YAML as people type and paste it. It gives nodes, in which a value stays
// as it was typed: 007 is no number and No no boolean.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// webSpaces matches a line up to its value, where a copy from a web page has no-break spaces.
	webSpaces = regexp.MustCompile(`(?m)^[ \x{a0}]*(-\x{a0})?(\w+:\x{a0})?`)
	firstStep = regexp.MustCompile(`(?m)^ +`)
	indent    = regexp.MustCompile(`(?m)^[ \t]+`)
	// fenced matches a whole file that was copied from a chat with its code fence.
	fenced = regexp.MustCompile("(?s)\\A(\\s*)```+\\w*(\\n.*)\\n```+\\s*\\z")
)

// Read is Parse for a whole file, which may have tabs, no-break spaces and a code fence.
func Read(text string) ([]*yaml.Node, error) {
	text = webSpaces.ReplaceAllStringFunc(Unfence(text), func(start string) string { return strings.ReplaceAll(start, "\u00a0", " ") })
	documents, err := Parse(text)
	if err != nil {
		documents, err = Parse(Untab(text))
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid YAML (%s); mend the indentation, or put quotes around a value that holds a colon or starts with a brace",
			strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return documents, nil
}

// Parse gives the documents that are not empty.
func Parse(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) == 1 && !IsEmpty(document.Content[0]) {
			documents = append(documents, Resolve(document.Content[0]))
		}
	}
}

// Unfence takes off a code fence around a whole file, and keeps the lines' numbers.
func Unfence(text string) string { return fenced.ReplaceAllString(text, "$1$2") }

// Untab indents with spaces, as YAML demands. A tab is one step, as wide as the text's first.
func Untab(text string) string {
	step := cmp.Or(firstStep.FindString(text), "  ")
	return indent.ReplaceAllStringFunc(text, func(start string) string { return strings.ReplaceAll(start, "\t", step) })
}

// Field is one key of a mapping, with its value.
type Field struct{ Key, Value *yaml.Node }

// Fields reads a mapping. What it merges in with << comes after its own fields, and yields to them.
func Fields(mapping *yaml.Node) (fields []Field) {
	seen, has := map[*yaml.Node]bool{}, map[string]bool{}
	for queue := []*yaml.Node{mapping}; len(queue) > 0; queue = queue[1:] {
		node := Resolve(queue[0])
		if seen[node] {
			continue
		}
		seen[node] = true
		if node.Kind == yaml.SequenceNode {
			queue = append(queue, node.Content...)
			continue
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if label := pair[0].Value; label == "<<" && pair[0].Style == 0 {
				queue = append(queue, pair[1])
			} else if len(seen) == 1 || !has[label] {
				fields, has[label] = append(fields, Field{pair[0], Resolve(pair[1])}), true
			}
		}
	}
	return fields
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsEmpty reports whether a value is null, blank, or a list or mapping of nothing.
func IsEmpty(node *yaml.Node) bool {
	return len(node.Content) == 0 && (node.Tag == "!!null" || strings.TrimSpace(node.Value) == "")
}
