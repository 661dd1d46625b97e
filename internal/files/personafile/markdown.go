package personafile

import (
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/files/extract/yamlfile"
)

var (
	opening = regexp.MustCompile(`\A\s*-{3,}[ \t]*\n`)
	closing = regexp.MustCompile(`(?m)^(-{3,}|\.\.\.)[ \t]*$`)
	keyLine = regexp.MustCompile(`^["']?([\pL][\pL\d_ -]{0,40})["']?:(.*)`)
)

// frontKeys are the keys of our own front matter and of Claude Code's.
var frontKeys = []string{
	formatKey, "name", "description", "prompt", "lens", "strengths", "provider", "model", "temperature", "effort", "tools",
	"color", "disallowed_tools", "permission_mode", "max_turns", "skills", "mcp_servers", "hooks", "memory",
}

// textKeys hold a text even where YAML sees more, as in name: [Draft].
var textKeys = []string{"name", "description", "lens"}

func readMarkdown(text string) ([]persona, error) {
	if inner := yamlfile.Unfence(text); opening.MatchString(inner) { // otherwise the fence is the prompt's own
		text = inner
	}
	plain := []persona{readCrow(&record{}, strings.TrimSpace(text))}
	start := opening.FindStringIndex(text)
	if start == nil {
		return plain, nil
	}
	front, body := text[start[1]:], ""
	end := closing.FindStringIndex(front)
	if end != nil {
		front, body = front[:end[0]], front[end[1]:]
	}
	if len(front) > maxYAMLBytes {
		return nil, tooLarge("front matter", maxYAMLBytes)
	}

	r, valid := strictFront(front)
	if !valid {
		r = looseFront(front)
	}
	switch known := r.has(frontKeys...); {
	case !known && (!valid || end == nil):
		return plain, nil // the dashes were a rule
	case end == nil:
		return nil, errors.New("its front matter never ends; put a line of --- before the prompt")
	}
	return []persona{readCrow(r, strings.TrimSpace(body))}, nil
}

// strictFront takes front matter that is valid YAML and meant as it parses.
func strictFront(front string) (*record, bool) {
	documents, err := yamlfile.Parse(front)
	if err != nil || len(documents) == 0 {
		return &record{}, err == nil
	}
	if documents[0].Kind != yaml.MappingNode {
		return nil, false
	}
	r := recordOf(documents[0])
	for _, f := range r.fields {
		unindented := f.value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && yamlfile.IsEmpty(f.value)
		if f.is(textKeys...) && (f.value.Kind != yaml.ScalarNode || unindented) {
			return nil, false
		}
	}
	return r, true
}

// looseFront reads front matter as Claude Code does: a key, a colon, and whatever follows.
func looseFront(front string) *record {
	r := &record{}
	var entry field
	var value strings.Builder
	flush := func() {
		if entry.label != "" {
			r.add(entry.label, looseValue(entry, value.String()))
		}
		value.Reset()
	}
	seen, openExamples := map[string]bool{}, 0
	// A file whose examples are not all closed must not lose the keys after them.
	balanced := strings.Count(front, "<example>") == strings.Count(front, "</example>")
	for line := range strings.Lines(front) {
		if match := keyLine.FindStringSubmatch(line); match != nil {
			next := field{label: strings.TrimSpace(match[1]), key: table.Key(match[1])}
			// A description runs on through lines such as `user: "Which road?"`.
			endsDescription := next.is(frontKeys...) && !seen[next.key] && (openExamples <= 0 || !balanced)
			if !entry.is("description") || endsDescription {
				flush()
				entry, seen[next.key], line = next, true, match[2]+"\n"
			}
		} else if strings.HasPrefix(line, "#") {
			continue
		}
		openExamples += strings.Count(line, "<example>") - strings.Count(line, "</example>")
		value.WriteString(line)
	}
	flush()
	return r
}

// looseValue reads one key's value as YAML where that works, and otherwise takes it as it was typed.
func looseValue(entry field, typed string) *yaml.Node {
	documents, err := yamlfile.Parse("key: " + yamlfile.Untab(typed))
	if err == nil && len(documents) == 1 && len(documents[0].Content) == 2 {
		if value := documents[0].Content[1]; value.Kind == yaml.ScalarNode || !entry.is(textKeys...) {
			return value
		}
	}
	typed = strings.TrimSpace(typed)
	for _, ends := range []string{`""`, "''", "[]"} {
		if len(typed) > 1 && typed[0] == ends[0] && typed[len(typed)-1] == ends[1] && (ends != "[]" || entry.is("strengths", "tools")) {
			return scalar(typed[1 : len(typed)-1])
		}
	}
	if first, rest, _ := strings.Cut(typed, "\n"); strings.Trim(first, "|>+- ") == "" {
		typed = rest // a block whose lines are not indented
	}
	return scalar(typed)
}
