package flowfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/yamlfile"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// isOurs matches a mapping with steps, or the list of steps alone.
func isOurs(document *yaml.Node) bool {
	return fieldOf(document, "steps") != nil || document.Kind == yaml.SequenceNode && fieldOf(yamlfile.Resolve(document.Content[0]), "task") != nil
}

func (r *reader) workflow(document *yaml.Node) (file File) {
	if document.Kind == yaml.SequenceNode {
		file.Steps = r.steps(document)
		return file
	}
	f := r.form("the workflow", document)
	file.Name, file.Description, file.Body = strings.TrimSpace(f.text("name")), f.text("description"), f.text("body")
	if inputs := f.take("inputs"); inputs != nil {
		file.Inputs = f.inputs(inputs)
	}
	if steps := f.take("steps"); steps != nil {
		file.Steps = r.steps(steps)
	}
	f.fields = slices.DeleteFunc(f.fields, named("built_in")) // as the API gives it
	f.refuseRest()
	return file
}

// inputs reads names with their defaults, or a list of required ones.
func (f *form) inputs(node *yaml.Node) map[string]*string {
	inputs := map[string]*string{}
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			if item = yamlfile.Resolve(item); item.Kind != yaml.ScalarNode {
				f.fail(item, "an input with a default takes no dash; write each as name: default")
			}
			inputs[item.Value] = nil
		}
	case yaml.MappingNode:
		for _, field := range yamlfile.Fields(node) {
			name := field.Key.Value
			if _, twice := inputs[name]; twice {
				f.fail(field.Key, "the input %q is there twice; remove one", words.Brief(name))
			}
			if inputs[name] = nil; field.Value.Tag != "!!null" {
				inputs[name] = new(f.scalar("input "+words.Brief(name), field.Value))
			}
		}
	default:
		f.fail(node, "the inputs have no names; write each indented, as name: default, or as name: alone if it is required")
	}
	return inputs
}

func (r *reader) steps(list *yaml.Node) (steps []record.Step) {
	if list.Kind != yaml.SequenceNode {
		r.fail(list, "the steps are no list; start each with a dash, as in - id: draft")
		return nil
	}
	if r.tooMany(list, len(list.Content)) {
		return nil
	}
	for i, node := range list.Content {
		if node = yamlfile.Resolve(node); yamlfile.IsEmpty(node) {
			continue
		}
		f := r.form(fmt.Sprint("step ", i+1), node)
		var step record.Step
		for key, into := range step.Keys() {
			if f.read(key, into); step.ID != "" {
				f.subject = fmt.Sprintf("step %q", words.Brief(step.ID))
			}
		}
		f.refuseRest()
		steps = append(steps, step)
	}
	return steps
}

// read takes a field in the way that the type of its value asks for.
func (f *form) read(name string, into any) {
	switch into := into.(type) {
	case *string:
		*into = f.text(name)
	case *[]string:
		*into = f.list(name)
	case *bool:
		*into = f.flag(name)
	case **int:
		*into = f.number(name)
	default:
		switch value := f.take(name); {
		case value == nil:
		case value.Kind != yaml.MappingNode:
			f.fail(value, "%s needs names with their values as its %s; write them as {name: value}", f.subject, name)
		default:
			if err := value.Decode(into); err != nil {
				f.fail(value, "%s has a %s that cannot be read: %s", f.subject, name, words.OneLine(err.Error()))
			}
		}
	}
}

// Write gives a workflow as YAML.
func Write(w record.Workflow) []byte {
	var out strings.Builder
	set := func(lead, key, value string) {
		if value != "" {
			fmt.Fprintf(&out, "%s%s: %s\n", lead, key, block(value, len(lead)+2))
		}
	}
	set("", "name", w.Name)
	set("", "description", w.Description)
	if len(w.Inputs) > 0 {
		out.WriteString("inputs:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(w.Inputs)) {
		value := "null"
		if w.Inputs[name] != nil {
			value = block(*w.Inputs[name], 4)
		}
		fmt.Fprintf(&out, "  %s: %s\n", line(name), value)
	}
	out.WriteString("steps:\n")
	for _, step := range w.Steps {
		const in = "    "
		set("  - ", "id", step.ID)
		encoded, _ := json.Marshal(step) // it has been stored as JSON
		gjson.ParseBytes(encoded).ForEach(func(key, value gjson.Result) bool {
			switch {
			case key.Str == "id" || key.Str == "task": // the first and the last
			case value.Type == gjson.String:
				set(in, key.Str, value.Str)
			default:
				fmt.Fprintf(&out, "%s%s: %s\n", in, key.Str, flow(value))
			}
			return true
		})
		set(in, "task", step.Task)
	}
	return []byte(out.String())
}

// flow writes JSON on one line, without the quotes that YAML can do without.
func flow(value gjson.Result) string {
	var items []string
	value.ForEach(func(key, item gjson.Result) bool {
		if value.IsObject() {
			items = append(items, flow(key)+": "+flow(item))
		} else if value.IsArray() {
			items = append(items, flow(item))
		}
		return true
	})
	switch {
	case value.IsArray():
		return "[" + strings.Join(items, ", ") + "]"
	case value.IsObject():
		return "{" + strings.Join(items, ", ") + "}"
	case value.Type != gjson.String:
		return value.Raw
	case strings.ContainsAny(value.Str, ",[]{}:?"):
		return strconv.Quote(value.Str)
	default:
		return line(value.Str)
	}
}

// line writes a value on one line, in quotes unless it reads back without. Go's escapes are all YAML's too.
func line(value string) string {
	if value == "<<" || !readsAs(value, value) || strings.ContainsFunc(value, unprintable) {
		return strconv.Quote(value)
	}
	return value
}

// block keeps a value's lines, for the sake of diffs, unless an editor that trims them would change it.
func block(value string, indent int) string {
	body, ends := strings.CutSuffix(value, "\n")
	if !strings.Contains(value, "\n") || strings.Contains(value+"\n", " \n") || strings.ContainsFunc(strings.ReplaceAll(value, "\n", ""), unprintable) {
		return line(value)
	}
	written := "|-"
	if ends {
		written = "|"
	}
	for row := range strings.SplitSeq(body, "\n") {
		written += strings.TrimRight("\n"+strings.Repeat(" ", indent)+row, " ")
	}
	if !readsAs(written, value) {
		return line(value)
	}
	return written
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) }

func readsAs(written, value string) bool {
	var read map[string]any
	return yaml.Unmarshal([]byte("key: "+written+"\n"), &read) == nil && read["key"] == any(value)
}
