// Package yamlfile reads YAML as people type and paste it. It gives nodes, in which a value stays
// as it was typed: 007 is no number and No no boolean.
package yamlfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// fenced matches a whole file that was copied from a chat with its code fence.
	fenced = regexp.MustCompile("(?s)\\A(\\s*)```+\\w*(\\n.*)\\n```+\\s*\\z")
	// webSpaces matches a line up to its value, where a copy from a web page has no-break spaces.
	webSpaces = regexp.MustCompile(`(?m)^[ \x{a0}]*(-\x{a0})?(\w+:\x{a0})?`)
	// tabbed matches an indent that starts with a tab, or a blank line that has one. A tab after
	// spaces is part of a block's text.
	tabbed    = regexp.MustCompile(`(?m)^\t[ \t]*|^ +\t[ \t]*$`)
	firstStep = regexp.MustCompile(`(?m)^ +`)

	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

	// The library reads YAML 1.1, where a ? or a leading : ends a value that stands in brackets, as
	// in {url: http://host/?a=b}. A noncharacter stands in for each while the text is parsed.
	symbolInValue  = regexp.MustCompile(`[^\s\[{,]\?|[\[, ]:\w`)
	hideSymbols    = strings.NewReplacer("?", "\ufdd0", ":", "\ufdd1")
	restoreSymbols = strings.NewReplacer("\ufdd0", "?", "\ufdd1", ":")

	errorPlace = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// Read is Parse for a whole file, which may be JSON, or have tabs, no-break spaces and a code fence.
// Its errors quote none of the text, which may hold keys.
func Read(text string) ([]*yaml.Node, error) {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\r\n", "\n") // a comment may be in any encoding
	text = Untab(Unfence(strings.TrimPrefix(text, "%YAML 1.2")))
	if json.Valid([]byte(text)) {
		text = jsonString.ReplaceAllStringFunc(text, requote)
	} else {
		text = webSpaces.ReplaceAllStringFunc(text, func(start string) string { return strings.ReplaceAll(start, "\u00a0", " ") })
		text = symbolInValue.ReplaceAllStringFunc(text, hideSymbols.Replace)
	}
	documents, err := Parse(text)
	if err != nil {
		return nil, explain(err)
	}
	for _, document := range documents {
		Walk(document, func(n *yaml.Node) {
			for _, text := range []*string{&n.Value, &n.HeadComment, &n.LineComment, &n.FootComment} {
				*text = restoreSymbols.Replace(*text)
			}
		})
	}
	return documents, nil
}

// requote makes a string of JSON into one of YAML, which lacks some of its escapes, such as an emoji's.
func requote(literal string) string {
	var text string
	_ = json.Unmarshal([]byte(literal), &text) // it is part of valid JSON
	return strconv.Quote(text)
}

// explain words a syntax error. The line that the library gives is often where the faulty block starts.
func explain(err error) error {
	place := errorPlace.FindStringSubmatch(err.Error())
	if place == nil || strings.Contains(err.Error(), "anchor '") {
		return errors.New("it is not valid YAML: a value that starts with * must name an earlier &anchor; put quotes around it if it is text")
	}
	return fmt.Errorf("it is not valid YAML (line %s or below: %s); mend the indentation, start a comment with #, "+
		"and put single quotes around a value that has a colon or a backslash, or starts with a symbol",
		cmp.Or(place[1], "1"), strings.TrimPrefix(err.Error(), place[0]))
}

// Parse gives the content of each document that is not empty, with the document's own comments.
func Parse(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) == 1 && !IsEmpty(document.Content[0]) {
			content := Resolve(document.Content[0])
			content.HeadComment = strings.TrimSpace(document.HeadComment + "\n" + content.HeadComment)
			content.FootComment = strings.TrimSpace(content.FootComment + "\n" + document.FootComment)
			documents = append(documents, content)
		}
	}
}

// Unfence takes off a code fence around a whole file, and keeps the lines' numbers.
func Unfence(text string) string { return fenced.ReplaceAllString(text, "$1$2") }

// Untab indents with spaces, as YAML demands. A tab is one step, as wide as the text's first.
func Untab(text string) string {
	step := cmp.Or(firstStep.FindString(text), "  ")
	return tabbed.ReplaceAllStringFunc(text, func(start string) string { return strings.ReplaceAll(start, "\t", step) })
}

// Walk visits a node and all within it. It follows no alias.
func Walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		Walk(child, visit)
	}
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
