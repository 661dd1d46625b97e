package config

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// node is a YAML value with its aliases resolved. A scalar keeps the spelling that it was written
// in, since only its key says whether 1.10 is a number or a model's name.
type node struct {
	kind    kind
	text    string
	members []member // of a list or a mapping
}

type kind int

const (
	empty kind = iota
	scalar
	list
	mapping
)

type member struct {
	key   string // empty in a list
	line  int
	value *node
}

func decodeText(r io.Reader) (string, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	return string(data), err
}

var toLineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parse gives a file's content as one setting. No error quotes the file, which may hold keys.
func parse(path, text string) (setting, error) {
	root := setting{node: &node{}, file: path, line: 1}
	text = toLineFeeds.Replace(text)
	file, err := parser.ParseBytes([]byte(text), 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		root.line = syntax.GetToken().Position.Line
		return root, root.errorf("this is not valid YAML (%s); %s", syntax.GetMessage(), syntaxHint(text, root.line))
	} else if err != nil {
		return root, fmt.Errorf("%s is not valid YAML; write each setting as key: value", path)
	}
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		}
		root.line = doc.Body.GetToken().Position.Line
		if root.kind != empty {
			return root, root.errorf("a second YAML document starts here; remove the --- before it")
		}
		b := builder{file: path, anchors: map[string]*node{}}
		if root.node = b.build(doc.Body); b.err != nil {
			return root, b.err
		}
	}
	return root, nil
}

// syntaxHint knows the usual slips of pasted text.
func syntaxHint(text string, number int) string {
	var line string
	if lines := strings.Split(text, "\n"); number >= 1 && number <= len(lines) {
		line = lines[number-1]
	}
	switch start := strings.TrimSpace(line); {
	case strings.Contains(line, "\u00a0"):
		return "replace this line's no-break spaces with plain ones"
	case strings.Contains(line, `"`) && strings.Contains(line, `\`):
		return "put a value that has backslashes in single quotes"
	case strings.HasPrefix(start, "```"):
		return "remove the Markdown fence around the settings"
	case strings.HasPrefix(start, "//"), strings.HasPrefix(start, "/*"):
		return "start a comment with #"
	default:
		return "indent with spaces, and put quotes around a value that has a colon or starts with a symbol"
	}
}

var mangledPath = regexp.MustCompile(`^\s*"[A-Za-z]:\\[^\\]`)

type builder struct {
	file    string
	anchors map[string]*node
	err     error
}

func (b *builder) build(source ast.Node) *node {
	switch source := source.(type) {
	case nil, *ast.NullNode, *ast.CommentGroupNode:
		return &node{}
	case *ast.TagNode:
		return b.build(source.Value)
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.AnchorNode:
		value := b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = value
		return value
	case *ast.AliasNode:
		if value, ok := b.anchors[source.Value.GetToken().Value]; ok {
			return value
		}
		b.err = setting{file: b.file, line: source.GetToken().Position.Line}.errorf("a value that starts with * must name an earlier &anchor; put quotes around it if it is text")
		return &node{}
	case *ast.LiteralNode:
		return &node{kind: scalar, text: source.Value.Value}
	case *ast.SequenceNode:
		n := &node{kind: list}
		for _, item := range source.Values {
			n.members = append(n.members, member{line: item.GetToken().Position.Line, value: b.build(item)})
		}
		return n
	case *ast.MappingNode:
		return b.buildMapping(source.Values...)
	case *ast.MappingValueNode:
		return b.buildMapping(source)
	default:
		t := source.GetToken()
		if mangledPath.MatchString(t.Origin) {
			b.err = setting{file: b.file, line: t.Position.Line}.errorf("in double quotes, a Windows path loses its backslashes; put it in single quotes")
		}
		return &node{kind: scalar, text: t.Value}
	}
}

func (b *builder) buildMapping(pairs ...*ast.MappingValueNode) *node {
	n, has := &node{kind: mapping}, map[string]bool{}
	var merged []member
	for _, pair := range pairs {
		switch value := b.build(pair.Value); {
		case !pair.Key.IsMergeKey():
			key := b.build(pair.Key).text
			has[key] = true
			n.members = append(n.members, member{key, pair.Key.GetToken().Position.Line, value})
		case value.kind == list:
			for _, item := range value.members {
				merged = append(merged, item.value.members...)
			}
		default:
			merged = append(merged, value.members...)
		}
	}
	for _, m := range merged {
		if !has[m.key] {
			has[m.key] = true
			n.members = append(n.members, m)
		}
	}
	return n
}
