package config

import (
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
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
	lines := strings.Split(text, "\n")
	found, err := documents(text)
	switch {
	case err != nil:
		root.line = faultyLine(lines, err)
		if strings.Contains(err.Error(), "unknown anchor") {
			return root, root.errorf(noAnchor)
		}
		return root, root.errorf("this is not valid YAML (%s); %s", errorPlace.ReplaceAllString(err.Error(), ""), syntaxHint(lines[root.line-1]))
	case len(found) == 0:
		return root, nil
	case len(found) > 1:
		root.line = found[1].Content[0].Line
		return root, root.errorf("a second YAML document starts here; remove the --- before it")
	}
	b := builder{file: path, lines: lines, built: map[*yaml.Node]*node{}}
	root.line, root.node = found[0].Content[0].Line, b.build(found[0].Content[0])
	return root, b.err
}

var errorPlace = regexp.MustCompile(`^yaml: (line \d+: )?`)

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// faultyLine gives the line from which on the text fails as it does. The library's own number is
// often that of the enclosing block, or missing.
func faultyLine(lines []string, fault error) int {
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, err := documents(strings.Join(lines[:i+1], "\n") + "\n")
		return err != nil && err.Error() == fault.Error()
	})
	// These slips pass for text, which fails only where it runs into the next line.
	if at > 0 && (strings.Contains(lines[at-1], ":\u00a0") || foreignComment.MatchString(lines[at-1])) {
		at--
	}
	return at + 1
}

// syntaxHint knows the usual slips of pasted text.
func syntaxHint(line string) string {
	switch {
	case strings.Contains(line, "\u00a0"):
		return "replace this line's no-break spaces with plain ones"
	case strings.Contains(line, `"`) && strings.Contains(line, `\`):
		return "put a value that has backslashes in single quotes"
	case strings.HasPrefix(strings.TrimSpace(line), "```"):
		return "remove the Markdown fence around the settings"
	case foreignComment.MatchString(line):
		return "start a comment with #"
	default:
		return "indent with spaces, and put quotes around a value that has a colon or starts with a symbol"
	}
}

const noAnchor = "a value that starts with * must name an earlier &anchor; put quotes around it if it is text"

var (
	foreignComment = regexp.MustCompile(`^\s*/[/*]`)
	mangledPath    = regexp.MustCompile(`^"[A-Za-z]:\\[^\\]`)
)

type builder struct {
	file  string
	lines []string
	built map[*yaml.Node]*node // so that an alias costs nothing, however often it is repeated
	err   error
}

func (b *builder) build(source *yaml.Node) *node {
	n, place := &node{}, setting{file: b.file, line: source.Line}
	switch {
	case source.Kind == yaml.AliasNode:
		if value, ok := b.built[source.Alias]; ok {
			return value
		}
		b.err = place.errorf(noAnchor)
	case source.Kind == yaml.SequenceNode:
		n.kind = list
		for _, item := range source.Content {
			n.members = append(n.members, member{line: item.Line, value: b.build(item)})
		}
	case source.Kind == yaml.MappingNode:
		n = b.buildMapping(source)
	case !isNull(source):
		n.kind, n.text = scalar, source.Value
		if b.losesBackslashes(source) {
			b.err = place.errorf("in double quotes, a Windows path loses its backslashes; put it in single quotes")
		}
	}
	b.built[source] = n
	return n
}

func (b *builder) losesBackslashes(source *yaml.Node) bool {
	if source.Style != yaml.DoubleQuotedStyle || strings.Index(source.Value, ":") != 1 || source.Line > len(b.lines) {
		return false
	}
	line := []rune(b.lines[source.Line-1])
	return mangledPath.MatchString(string(line[min(source.Column-1, len(line)):]))
}

func (b *builder) buildMapping(source *yaml.Node) *node {
	n, has := &node{kind: mapping}, map[string]bool{}
	var merged []member
	for pair := range slices.Chunk(source.Content, 2) {
		switch key, value := b.build(pair[0]).text, b.build(pair[1]); {
		case pair[0].Tag != "!!merge":
			has[key] = true
			n.members = append(n.members, member{key, pair[0].Line, value})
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
