package flowfile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/yamlfile"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// placeholder is what CrewAI fills in. The braces of JSON and of code hold more than a name.
var placeholder = regexp.MustCompile(`\{([\pL_][\pL\pM\pN_-]*)\}`)

// task is one of CrewAI's.
type task struct {
	id   string
	node *yaml.Node
}

// tasksOf gives the tasks of a mapping of ids to them or of a list, which may stand under tasks;
// or nil if the document is not CrewAI's.
func tasksOf(document *yaml.Node) (tasks []task) {
	if inner := fieldOf(document, "tasks"); inner != nil && !isTask(inner) {
		document = inner
	}
	switch document.Kind {
	case yaml.MappingNode:
		for _, field := range yamlfile.Fields(document) {
			tasks = append(tasks, task{field.Key.Value, field.Value})
		}
	case yaml.SequenceNode:
		for i, node := range document.Content {
			t := task{fmt.Sprint("task_", i+1), yamlfile.Resolve(node)}
			for _, name := range []string{"name", "id"} {
				if id := fieldOf(t.node, name); id != nil && !yamlfile.IsEmpty(id) {
					t.id = id.Value
				}
			}
			tasks = append(tasks, t)
		}
	}
	// A workflow's inputs and a Character Card's data may have a description too.
	if !slices.ContainsFunc(tasks, func(t task) bool { return isTask(t.node) && t.id != "inputs" && t.id != "data" }) {
		return nil
	}
	return tasks
}

// isTask tells a task from a persona, which may have a description too.
func isTask(node *yaml.Node) bool {
	has := func(name string) bool { return fieldOf(node, name) != nil }
	return has("expected_output") || has("description") && !isPersona(node) && (has("agent") || !has("name"))
}

func (r *reader) crewAI(tasks []task) File {
	file := File{CrewAI: true}
	if r.tooMany(tasks[0].node, len(tasks)) {
		return file
	}
	var earlier, leftOut []string
	for _, t := range tasks {
		if t.node.Anchor != "" && fieldOf(t.node, "description") == nil {
			continue // what others merge in or refer to
		}
		f := r.form(fmt.Sprintf("task %q", words.Brief(t.id)), t.node)
		step := record.Step{ID: t.id, Crow: strings.TrimSpace(f.text("agent")), Task: f.task(t.node), After: f.list("context"), Confirm: f.flag("human_input")}
		// CrewAI too reads a path that starts with a slash as relative.
		step.File = strings.TrimLeft(strings.ReplaceAll(strings.TrimSpace(f.text("output_file")), `\`, "/"), "/")
		if step.After == nil {
			step.After = slices.Clone(earlier)
		}
		for _, found := range placeholder.FindAllStringSubmatch(step.Task+" "+step.File, -1) {
			if file.Inputs == nil {
				file.Inputs = map[string]*string{}
			}
			file.Inputs[found[1]] = nil
		}
		f.take("create_directory") // folders are always made
		f.take("name")
		f.take("id")
		for _, field := range f.fields {
			if !yamlfile.IsEmpty(field.Value) && !strings.EqualFold(field.Value.Value, "false") && len(leftOut) < 20 {
				leftOut = words.AppendNew(leftOut, words.Brief(field.Key.Value))
			}
		}
		file.Steps, earlier = append(file.Steps, step), append(earlier, t.id)
	}
	if leftOut != nil {
		file.Notes = []string{"left out what means nothing here: " + strings.Join(leftOut, ", ")}
	}
	return file
}

// task puts into words all that a task asks for.
func (f *form) task(node *yaml.Node) string {
	parts := []string{strings.TrimSpace(f.text("description"))}
	if parts[0] == "" {
		f.fail(node, "%s has no description; say what its agent should do", f.subject)
	}
	if expected := f.prose("expected_output"); expected != "" {
		parts = append(parts, "Expected output: "+expected)
	}
	for _, name := range []string{"guardrail", "guardrails"} {
		// One word is the name of a Python function, which stays behind as left out.
		if rule := fieldOf(node, name); rule != nil && (rule.Kind != yaml.ScalarNode || strings.Contains(rule.Value, " ")) && !yamlfile.IsEmpty(rule) {
			parts = append(parts, "It must meet this: "+f.prose(name))
		}
	}
	if f.flag("markdown") {
		parts = append(parts, "Write it in Markdown.")
	}
	return words.Paragraphs(parts...)
}

// prose takes a text, or a list or an example's fields as they were written.
func (f *form) prose(name string) string {
	value := f.take(name)
	if value == nil {
		return ""
	}
	if value.Kind != yaml.ScalarNode {
		written, _ := yaml.Marshal(value) // what was read as YAML can be written as YAML
		value = &yaml.Node{Kind: yaml.ScalarNode, Line: value.Line, Value: string(written)}
	}
	return strings.TrimSpace(f.scalar(name, value))
}

// UseNames follows an agents.yaml in which agents have a name beside their key, since that is what
// their crows are imported as. It ignores a file that it cannot read.
func UseNames(steps []record.Step, agentsFile []byte) {
	agents, err := parse(agentsFile)
	if err != nil {
		return
	}
	for i, step := range steps {
		if agent := fieldOf(agents, step.Crow); agent != nil && step.Crow != "" {
			if name := fieldOf(agent, "name"); name != nil && !yamlfile.IsEmpty(name) {
				steps[i].Crow = strings.TrimSpace(name.Value)
			}
		}
	}
}

// projectOf names a tasks file after its project's folder, above CrewAI's src/PACKAGE/config.
func projectOf(path string) string {
	folder := filepath.Dir(path)
	if strings.EqualFold(filepath.Base(folder), "config") {
		folder = filepath.Dir(folder)
	}
	if filepath.Base(filepath.Dir(folder)) == "src" && filepath.Base(filepath.Dir(path)) == "config" {
		folder = filepath.Dir(filepath.Dir(folder))
	}
	name := filepath.Base(folder)
	if !strings.EqualFold(stem(path), "tasks") { // a project may have several
		name += "-" + stem(path)
	}
	return strings.Trim(strings.NewReplacer("@", "-", "/", "-").Replace(name), "- ")
}
