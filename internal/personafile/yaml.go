package personafile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/words"
)

// fieldBytes is what a field counts for toward a file's size, once aliases are followed.
const fieldBytes = 4

var (
	agentNames  = []string{"role", "goal", "backstory"}
	placeholder = regexp.MustCompile(`\{\w+\}`)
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

// parseYAML gives the documents that are not empty. The settings' parser, goccy/go-yaml, would
// silently lose text here: a tab inside an unquoted value, and all that follows an empty document.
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
		case entry.value.Anchor != "" || entry.value.Kind == yaml.ScalarNode && entry.label != "" && !isEmpty(entry.value):
			continue // defaults that others merge in, or a setting beside them
		case entry.label == "":
			p.err = fmt.Errorf("entry %d is no persona; %s", i+1, shape)
		default:
			p.err = fmt.Errorf("%q is no persona; %s", excerpt(entry.label, maxNameRunes), shape)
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
		entries = append(entries, field{value: resolve(item)})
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

// readAgent reads a CrewAI agent.
func readAgent(r *record) persona {
	var p persona
	role, goal := r.text("role"), r.text("goal")
	if p.Name = r.text("name"); p.Name == "" {
		p.Name = words.OneLine(role)
	}
	p.Prompt = paragraphs("Your role: ", role, "Your goal: ", goal, "", r.text("backstory"))
	for _, strength := range []string{role, goal} {
		if strength != "" {
			p.Strengths = append(p.Strengths, excerpt(strength, maxStrengthRunes))
		}
	}
	if unfilled := placeholder.FindString(p.Prompt); unfilled != "" {
		p.note("placeholders such as %s stay as typed, since nothing fills them here", excerpt(unfilled, 40))
	}
	return r.close(p)
}

// paragraphs joins pairs of a label and a text, leaving out those with no text.
func paragraphs(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		if text := strings.TrimSpace(pairs[i+1]); text != "" {
			parts = append(parts, pairs[i]+text)
		}
	}
	return strings.Join(parts, "\n\n")
}
