package personafile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/yamlfile"
	"crows.example/crows/internal/rules/words"
)

// fieldBytes is what a field counts for toward a file's size, once aliases are followed.
const fieldBytes = 4

// readDocuments reads YAML or JSON that is one persona, a list of them, or a mapping of names to
// them, as CrewAI's is; either may stand under agents or crows. shape says what a persona is.
func readDocuments(documents []*yaml.Node, shape string) (personas []persona, err error) {
	var entries []field
	for _, document := range documents {
		entries = append(entries, entriesOf(document)...)
	}
	// Aliases let a small file repeat a large entry, so these are counted before they are read.
	if len(entries) > maxPersonas {
		return nil, tooMany(len(entries))
	}
	found, size := false, 0
	for i, entry := range entries {
		p, ok := readEntry(entry)
		if size += len(p.Prompt) + fieldBytes*len(entry.value.Content); size > MaxFileBytes {
			return nil, errors.New("it repeats too much through aliases; split it")
		}
		switch {
		case ok:
			found = true
		case entry.value.Anchor != "" || entry.value.Kind == yaml.ScalarNode && entry.label != "" && !yamlfile.IsEmpty(entry.value):
			continue // defaults that others merge in, or a setting beside them
		case entry.label == "":
			p.err = fmt.Errorf("entry %d is no persona; %s", i+1, shape)
		default:
			p.err = fmt.Errorf("%q is no persona; %s", excerpt(entry.label, words.MaxName), shape)
		}
		personas = append(personas, p)
	}
	if !found {
		return nil, fmt.Errorf("it holds no persona; %s", shape)
	}
	return personas, nil
}

func entriesOf(document *yaml.Node) (entries []field) {
	if document.Kind == yaml.MappingNode {
		r := recordOf(document)
		if readerOf(r) != nil {
			return []field{{value: document}}
		}
		if inner := r.take("agents", "crows", "personas"); inner != nil {
			document = inner
		}
	}
	if document.Kind == yaml.MappingNode {
		return recordOf(document).fields
	}
	for _, item := range document.Content {
		entries = append(entries, field{value: yamlfile.Resolve(item)})
	}
	return entries
}

func readEntry(entry field) (persona, bool) {
	if entry.value.Kind != yaml.MappingNode {
		return persona{}, false
	}
	r := recordOf(entry.value)
	reader := readerOf(r)
	if reader == nil {
		return persona{}, false
	}
	if !r.has("name") {
		r.add("name", scalar(entry.label))
	}
	return reader(r), true
}

// readerOf tells by its fields what kind of persona a record is, if any.
func readerOf(r *record) func(*record) persona {
	switch {
	case isCard(r):
		return readCard
	case r.hasText(agentNames...) && !r.hasText("prompt"):
		return readAgent
	case r.hasText(promptNames...):
		return func(r *record) persona { return readCrow(r, "") }
	}
	return nil
}

func readYAML(text string) ([]persona, error) {
	if len(text) > maxYAMLBytes {
		return nil, tooLarge("YAML", maxYAMLBytes)
	}
	documents, err := yamlfile.Read(text)
	if err != nil {
		return nil, err
	}
	return readDocuments(documents, "an agent has a role, a goal and a backstory, or else a prompt")
}

// readJSON reads one value or several in a row.
func readJSON(text string) ([]persona, error) {
	if len(text) > maxJSONBytes {
		return nil, tooLarge("JSON", maxJSONBytes)
	}
	text = yamlfile.Unfence(text)
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var documents []*yaml.Node
	for {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return readDocuments(documents, "a Character Card has a name, a description and a personality, and a crow a name and a prompt")
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
			return nil, fmt.Errorf("it is not valid JSON (line %d: %w); mend that line, with no comment or trailing comma, or export it again", line, err)
		} else if err != nil {
			return nil, errors.New("its JSON ends too early; download or export it again")
		}
		documents = append(documents, nodeOf(value))
	}
}

func nodeOf(value any) *yaml.Node {
	switch value := value.(type) {
	case nil:
		return scalar("")
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			node.Content = append(node.Content, nodeOf(item))
		}
		return node
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, scalar(key), nodeOf(value[key]))
		}
		return node
	}
	return scalar(fmt.Sprint(value))
}
