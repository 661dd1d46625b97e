package config

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"crows.example/crows/internal/files/extract/yamlfile"
)

// The kinds of a setting.
const (
	empty   yaml.Kind = 0
	scalar            = yaml.ScalarNode
	list              = yaml.SequenceNode
	mapping           = yaml.MappingNode
)

// setting is a value and the place where the user wrote it.
type setting struct {
	kind yaml.Kind
	text string     // of a scalar, as it was spelled: only its key says whether 1.10 is a number or a name
	node *yaml.Node // nil for a variable or a flag

	key  string // in its mapping
	name string // guardrails.max_hops, CROWS_MAX_HOPS or --addr; empty for the whole file
	file string // empty for a variable or a flag
	line int
}

// given makes a setting of a variable or a flag.
func given(name, text string) setting {
	if strings.TrimSpace(text) == "" {
		return setting{name: name}
	}
	return setting{kind: scalar, text: text, name: name}
}

// child makes a setting of a value within s.
func (s setting) child(key string, line int, value *yaml.Node) setting {
	child := setting{node: value, key: key, name: strings.Trim(s.name+"."+key, "."), file: s.file, line: line}
	if value.Tag != "!!null" {
		child.kind, child.text = value.Kind, value.Value
	}
	return child
}

// members gives a list's items or a mapping's values.
func (s setting) members() (members []setting) {
	switch s.kind {
	case list:
		for _, item := range s.node.Content {
			members = append(members, s.child("", item.Line, yamlfile.Resolve(item)))
		}
	case mapping:
		for _, field := range yamlfile.Fields(s.node) {
			members = append(members, s.child(field.Key.Value, field.Key.Line, field.Value))
		}
	}
	return members
}

// readText reads a file that may have a byte order mark. It stops just past maxFileBytes.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxFileBytes+1), unicode.BOMOverride(transform.Nop)))
	return string(data), err
}

// mangledPath matches what YAML makes of "C:\new" in double quotes.
var mangledPath = regexp.MustCompile(`^[A-Za-z]:[\pC\p{Zl}\p{Zp}\x{a0}]`)

// parse gives a file's content as one setting. No error quotes the file, which may hold keys.
func parse(path, text string) (setting, error) {
	file := setting{file: path, line: 1}
	documents, err := yamlfile.Read(text)
	switch {
	case err != nil:
		return file, fmt.Errorf("%s: %w", path, err)
	case len(documents) == 0:
		return file, nil
	case len(documents) > 1:
		file.line = documents[1].Line
		return file, file.errorf("a second YAML document starts here; remove the --- before it")
	}
	yamlfile.Walk(documents[0], func(n *yaml.Node) {
		if n.Style == yaml.DoubleQuotedStyle && mangledPath.MatchString(n.Value) {
			err = file.child("", n.Line, n).errorf("in double quotes, a Windows path loses its backslashes; put it in single quotes")
		}
	})
	return file.child("", documents[0].Line, documents[0]), err
}
