package config

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"fmt"

	"crows.example/crows/internal/files/extract/yamlfile"
	"crows.example/crows/internal/rules/words"
)

// path leads to a key of crows.yaml, such as {"providers", "local", "model"}.
type path []string

// names reports whether a key in the file is the one that p has at this depth.
func (p path) names(depth int, key string) bool {
	switch {
	case depth == 1 && p[0] == "providers":
		return words.Same(strings.TrimSpace(key), p[1])
	case depth == 1 && p[0] == "prices":
		return strings.TrimSpace(key) == p[1]
	default:
		return looseKey(key) == looseKey(p[depth])
	}
}

// at gives the value at p, which is empty if there is none.
func (s setting) at(p path) setting {
	for depth := range p {
		s, _ = first(s.members(), func(member setting) bool { return p.names(depth, member.key) })
	}
	return s
}

// holds reports whether the key at p has this value, or is not set where value is empty.
func (s setting) holds(p path, value string) bool {
	found := s.at(p)
	return found.text == value && (value != "" || found.node == nil)
}

// errLayout is an edit that an anchor would spread to other keys, or keep from its own.
var errLayout = errors.New("the edit does not fit the file's layout")

// setKey sets one key of a YAML text, or removes it if value is empty. Comments and the order of
// keys stay as they are.
func setKey(text string, p path, value string) (string, error) {
	file, err := parse("", text)
	if err != nil || file.holds(p, value) {
		return text, err
	}
	root := cmp.Or(file.node, &yaml.Node{Kind: mapping, HeadComment: strings.Join(commentLine.FindAllString(text, -1), "\n")})
	if root.Style == yaml.FlowStyle { // a file in JSON's syntax becomes plain YAML
		yamlfile.Walk(root, func(n *yaml.Node) { n.Style = 0 })
	}
	if !put(root, p, 0, value) {
		return "", errLayout
	}
	edited, err := encode(root)
	if after, unreadable := parse("", edited); err != nil || unreadable != nil || !after.holds(p, value) {
		return "", errLayout
	}
	if strings.Contains(text, "\r\n") {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	return edited, nil
}

// commentLine finds the comments of a file with no keys, for which the library gives no node.
var commentLine = regexp.MustCompile(`#[^\r\n]*`)

// put makes the edit in a mapping that stands at this depth of p. It reports false at an anchor.
func put(parent *yaml.Node, p path, depth int, value string) bool {
	i := 0
	for i < len(parent.Content) && !p.names(depth, parent.Content[i].Value) {
		i += 2
	}
	if i >= len(parent.Content) {
		i = len(parent.Content)
		parent.Content = append(parent.Content, &yaml.Node{Kind: scalar, Tag: "!!str", Value: p[depth]}, &yaml.Node{})
	}
	key, old, last := parent.Content[i], parent.Content[i+1], depth+1 == len(p)
	switch {
	case old.Anchor != "":
		return false
	case last && value == "":
		remove(parent, i)
		return true
	case last:
		*old = yaml.Node{Kind: scalar, Value: value, LineComment: old.LineComment}
		if old.ShortTag() == "!!null" || strings.ContainsAny(value, "\n\u0085\u2028\u2029") {
			old.Style = yaml.DoubleQuotedStyle
		}
		return true
	case old.Kind == yaml.AliasNode:
		parent.Content[i+1] = &yaml.Node{Kind: mapping, Content: []*yaml.Node{{Kind: scalar, Value: "<<"}, old}}
	case len(old.Content) == 0:
		key.LineComment = cmp.Or(key.LineComment, old.LineComment)
		*old = yaml.Node{Kind: mapping}
	}
	return put(parent.Content[i+1], p, depth+1, value)
}

// remove takes the key at i out of a mapping, and leaves its comments to a neighbour.
func remove(parent *yaml.Node, i int) {
	key, value := parent.Content[i], parent.Content[i+1]
	parent.Content = slices.Delete(parent.Content, i, i+2)
	comments := []string{key.HeadComment, key.LineComment, value.LineComment, key.FootComment}
	join := func(comments ...string) string {
		return strings.Join(slices.DeleteFunc(comments, words.Blank), "\n")
	}
	switch {
	case i < len(parent.Content):
		parent.Content[i].HeadComment = join(append(comments, parent.Content[i].HeadComment)...)
	case i > 0:
		parent.Content[i-2].FootComment = join(parent.Content[i-2].FootComment, join(comments...))
	default:
		parent.FootComment = join(append(comments, parent.FootComment)...)
	}
}

func encode(root *yaml.Node) (string, error) {
	yamlfile.Walk(root, func(n *yaml.Node) {
		if n.Tag == "!!merge" {
			n.Tag = "" // the library would write the tag out
		}
		for _, child := range n.Content {
			if n.Style == yaml.FlowStyle && child.Tag == "!!null" {
				child.Value = "null" // in brackets, the library would write nothing as an empty text
			}
		}
	})
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return text.String(), err
}

// Change gives the settings that an edit of their file makes.
type Change func(*Config) (*Config, error)

// edit sets a key, or removes it if value is empty.
type edit struct {
	key   path
	value string
}

// with gives the settings that these edits of their file make.
func (c *Config) with(edits []edit) (_ *Config, err error) {
	text := c.text
	for _, e := range edits {
		if text, err = setKey(text, e.key, e.value); err != nil {
			return nil, fmt.Errorf("%s is laid out in a way that saving would harm; change %s in it yourself", c.File(), strings.Join(e.key, "."))
		}
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s would be larger than 1 MiB; save less", c.File())
	}
	next, err := c.withFile(text)
	if withoutLine := errors.Unwrap(err); withoutLine != nil {
		return nil, withoutLine // the line is one of a text that nobody has seen
	}
	return next, err
}
