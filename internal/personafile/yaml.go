package personafile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// webSpaces matches a line up to its value, where a copy from a web page has no-break spaces.
	webSpaces = regexp.MustCompile(`(?m)^[ \x{a0}]*(\w+:\x{a0})?`)
	firstStep = regexp.MustCompile(`(?m)^ +`)
	indent    = regexp.MustCompile(`(?m)^[ \t]+`)
)

// untab indents with spaces, as YAML demands. A tab is one step, as wide as the text's first.
func untab(text string) string {
	step := cmp.Or(firstStep.FindString(text), "  ")
	return indent.ReplaceAllStringFunc(text, func(start string) string { return strings.ReplaceAll(start, "\t", step) })
}

// parseYAML gives the documents that are not empty.
func parseYAML(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) == 1 && !isEmpty(document.Content[0]) {
			documents = append(documents, resolve(document.Content[0]))
		}
	}
}

func readYAML(text string) ([]persona, error) {
	if len(text) > maxYAMLBytes {
		return nil, tooLarge("YAML", maxYAMLBytes)
	}
	text = webSpaces.ReplaceAllStringFunc(unfence(text), func(start string) string { return strings.ReplaceAll(start, "\u00a0", " ") })
	documents, err := parseYAML(text)
	if err != nil {
		documents, err = parseYAML(untab(text))
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid YAML (%s); mend the indentation, or put quotes around a value that holds a colon or starts with a brace",
			strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return readDocuments(documents, "an agent has a role, a goal and a backstory, or else a prompt")
}
