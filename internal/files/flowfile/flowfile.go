// Package flowfile reads workflows from YAML and JSON files, also CrewAI's tasks.yaml, and writes
// them as YAML that it reads back unchanged. Whether the steps are sound is for the flock to say.
package flowfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/files/extract/yamlfile"
	"crows.example/crows/internal/rules/record"
)

const (
	// MaxBytes bounds a file, and also its text once aliases are followed.
	MaxBytes = 2 << 20
	maxSteps = 500
)

var errNoWorkflow = errors.New("it holds no workflow; give it steps, each with an id and a task, or CrewAI tasks with a description")

// File is what a workflow's file says.
type File struct {
	record.Workflow

	Body   string   // the request's text, for a run that is given none
	CrewAI bool     // it is CrewAI's
	Notes  []string // what was left out
}

// HasExtension reports whether a file's name ends as a workflow's does.
func HasExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// Read reads a file. A workflow that has no name takes it from the path, which should be absolute.
// An error names the line, the step and the fix, but not the file.
func Read(path string, data []byte) (File, error) {
	document, err := parse(data)
	if err != nil {
		return File{}, err
	}
	r := &reader{}
	var file File
	if tasks := tasksOf(document); tasks != nil {
		file = r.crewAI(tasks)
		file.Name = projectOf(path)
	} else if isOurs(document) {
		file = r.workflow(document)
	} else {
		return File{}, errNoWorkflow
	}
	file.Name = cmp.Or(file.Name, stem(path))
	return file, r.err
}

// Recognize reports whether a file is meant as a workflow, be it sound or not, and whether it has
// CrewAI's agents beside its tasks.
func Recognize(path string, data []byte) (isWorkflow, hasAgents bool) {
	if !HasExtension(path) {
		return false, false
	}
	document, err := parse(data)
	if err != nil || isPersona(document) {
		return false, false
	}
	tasks := tasksOf(document)
	if slices.ContainsFunc(tasks, func(t task) bool { return isPersona(t.node) && !isTask(t.node) }) {
		return false, false
	}
	return tasks != nil || isOurs(document), tasks != nil && fieldOf(document, "agents") != nil
}

func isPersona(node *yaml.Node) bool {
	return slices.ContainsFunc([]string{"role", "goal", "backstory", "prompt", "system_prompt", "instructions", "personality", "first_mes"}, func(name string) bool {
		value := fieldOf(node, name)
		return value != nil && value.Kind == yaml.ScalarNode
	})
}

func parse(data []byte) (*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it is too large: a workflow's file has at most %d MiB; attach long texts to the run instead", MaxBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	switch documents, err := yamlfile.Read(text); {
	case err != nil && syntax != nil && jsonStart.MatchString(text):
		line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
		return nil, fmt.Errorf("it is not valid JSON (line %d: %w); mend that line, and leave out comments", line, syntax)
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, errNoWorkflow
	case len(documents) > 1:
		return nil, fmt.Errorf("line %d starts a second document; keep one workflow in a file", documents[1].Line)
	default:
		return documents[0], nil
	}
}

var jsonStart = regexp.MustCompile(`^\s*(//|[{[])`)

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Recast spells each step's crow and reviewer as one of these names that differs only in case,
// spaces and punctuation. Any other stays as it is, for the flock to refuse.
func Recast(steps []record.Step, names []string) {
	for i := range steps {
		for _, written := range []*string{&steps[i].Crow, &steps[i].Reviewer} {
			key := table.Key(*written)
			alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return table.Key(name) != key })
			if key != "" && len(alike) == 1 {
				*written = alike[0]
			}
		}
	}
}
