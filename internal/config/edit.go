package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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
func (n *node) at(p path) *node {
	for depth := range p {
		m, ok := first(n.members, func(m member) bool { return p.names(depth, m.key) })
		if !ok {
			return &node{}
		}
		n = m.value
	}
	return n
}

// errLayout is an edit that would change more than its own key, or not that, as anchors can make it.
var errLayout = errors.New("the edit does not fit the file's layout")

// setKey sets one key of a YAML text, or removes it if value is empty. It writes only that key's
// lines, so that the user's comments, order and spacing stay as they are.
func setKey(text string, p path, value string) (string, error) {
	before, err := parse("", text)
	if err != nil {
		return "", err
	}
	if old := before.at(p); old.text == value && len(old.members) == 0 {
		return text, nil
	}
	edited, err := splice(toLineFeeds.Replace(text), p, value)
	if err != nil {
		return "", errLayout
	}
	after, err := parse("", edited)
	if err != nil || after.at(p).text != value || len(after.at(p).members) > 0 || !sameBut(before.node, after.node, p, 0) {
		return "", errLayout
	}
	if strings.Contains(text, "\r\n") {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	return edited, nil
}

// sameBut reports whether two values differ at p at most.
func sameBut(a, b *node, p path, depth int) bool {
	if depth == len(p) {
		return true
	}
	split := func(n *node) (*node, []member) {
		if i := slices.IndexFunc(n.members, func(m member) bool { return p.names(depth, m.key) }); i >= 0 {
			return n.members[i].value, slices.Delete(slices.Clone(n.members), i, i+1)
		}
		return &node{}, n.members
	}
	onA, restA := split(a)
	onB, restB := split(b)
	return slices.EqualFunc(restA, restB, sameMember) && sameBut(onA, onB, p, depth+1)
}

func sameMember(a, b member) bool {
	return a.key == b.key && a.value.text == b.value.text && slices.EqualFunc(a.value.members, b.value.members, sameMember)
}

// splice goes down p for as long as keys have lines of their own, and writes the last of them anew.
func splice(text string, p path, value string) (string, error) {
	text, block, err := inBlockStyle(text)
	if err != nil {
		return "", err
	}
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	end := len(lines)
	if block.Line > 0 {
		start := min(block.Line, end)
		if i := slices.IndexFunc(lines[start:], endsDocument); i >= 0 {
			end = start + i
		}
	}
	for depth := 0; ; depth++ {
		indent, from := "", end
		if len(block.Content) > 0 {
			indent = strings.Repeat(" ", block.Content[0].Column-1)
		}
		own := &yaml.Node{Kind: yaml.MappingNode}
		if i := indexOf(block, p, depth); i >= 0 {
			own.Content, from = block.Content[i:i+2], block.Content[i].Line-1
			if i+2 < len(block.Content) {
				end = block.Content[i+2].Line - 1
			}
			if from >= end || end > len(lines) {
				return "", errLayout
			}
			for end > from+1 && isIdle(lines[end-1]) {
				end--
			}
			if inner := own.Content[1]; depth+1 < len(p) && inner.Kind == yaml.MappingNode && inner.Style&yaml.FlowStyle == 0 {
				block = inner
				continue
			}
		}
		fresh, err := rewrite(own, lines[from:end], p, depth, value)
		for i := range fresh {
			fresh[i] = indent + fresh[i]
		}
		return strings.Join(append(slices.Replace(lines, from, end, fresh...), ""), "\n"), err
	}
}

func endsDocument(line string) bool {
	return strings.HasPrefix(line, "...") || strings.HasPrefix(line, "---")
}

func isIdle(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// inBlockStyle gives a text and its mapping. A file in JSON's syntax becomes plain YAML.
func inBlockStyle(text string) (string, *yaml.Node, error) {
	found, err := documents(text)
	if err != nil || len(found) == 0 {
		return text, &yaml.Node{}, err
	}
	switch root := found[0].Content[0]; {
	case root.Style&yaml.FlowStyle == 0:
		return text, root, nil
	case len(root.Content) == 0:
		return "", &yaml.Node{}, nil
	}
	walk(found[0], func(n *yaml.Node) { n.Style = 0 })
	if text, err = encode(found[0]); err != nil {
		return "", nil, err
	}
	return inBlockStyle(text)
}

// rewrite gives the lines of a mapping of one key at most, with the edit made. old are its lines so far.
func rewrite(own *yaml.Node, old []string, p path, depth int, value string) ([]string, error) {
	// Comments above and below are on lines that stay.
	var comments []string
	walk(own, func(n *yaml.Node) {
		if len(old) <= 1 || n.Line <= own.Content[0].Line {
			n.HeadComment, n.FootComment = "", ""
		}
		if n.LineComment != "" {
			comments = append(comments, n.LineComment)
		}
	})
	put(own, p, depth, value)
	if len(own.Content) == 0 {
		return comments, nil
	}
	text, err := encode(own)
	if len(old) == 1 && len(comments) == 1 {
		before := strings.TrimSuffix(old[0], comments[0])
		text = strings.Replace(text, " "+comments[0], old[0][len(strings.TrimRight(before, " \t")):], 1)
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n"), err
}

// put makes the edit in a mapping that stands at this depth of p.
func put(parent *yaml.Node, p path, depth int, value string) {
	i := indexOf(parent, p, depth)
	if i < 0 {
		i = len(parent.Content)
		parent.Content = append(parent.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: p[depth]}, &yaml.Node{})
	}
	old, last := parent.Content[i+1], depth+1 == len(p)
	switch {
	case last && value == "":
		parent.Content = slices.Delete(parent.Content, i, i+2)
		return
	case last:
		fresh := &yaml.Node{Kind: yaml.ScalarNode, Value: value, LineComment: old.LineComment}
		if fresh.ShortTag() == "!!null" || strings.ContainsAny(value, "\n\u0085\u2028\u2029") {
			fresh.Style = yaml.DoubleQuotedStyle
		}
		parent.Content[i+1] = fresh
		return
	case old.Kind == yaml.AliasNode:
		parent.Content[i+1] = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "<<"}, old}}
	case len(old.Content) == 0:
		key := parent.Content[i]
		key.LineComment = cmp.Or(key.LineComment, old.LineComment)
		parent.Content[i+1] = &yaml.Node{Kind: yaml.MappingNode}
	}
	put(parent.Content[i+1], p, depth+1, value)
}

// indexOf gives the place in a mapping's content of the key that p has at this depth, or -1.
func indexOf(mapping *yaml.Node, p path, depth int) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if p.names(depth, mapping.Content[i].Value) {
			return i
		}
	}
	return -1
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

func encode(n *yaml.Node) (string, error) {
	// The library would write this tag out.
	walk(n, func(n *yaml.Node) {
		if n.Tag == "!!merge" {
			n.Tag = ""
		}
	})
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(n), encoder.Close())
	return text.String(), err
}
