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
)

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
