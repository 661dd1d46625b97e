package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// A step names others in after, each and when. This file reads and checks those names.

// locate reads STEP or STEP.FIELD. Both may hold dots themselves, and the longest id wins. It gives nil
// if it names no step.
func locate(steps []record.Step, written string) (step *record.Step, field string) {
	for end := len(written); end > 0; end = strings.LastIndexByte(written[:end], '.') {
		i := slices.IndexFunc(steps, func(s record.Step) bool { return s.ID == written[:end] })
		if i < 0 {
			i = slices.IndexFunc(steps, func(s record.Step) bool { return words.Same(s.ID, written[:end]) })
		}
		if i >= 0 {
			return &steps[i], written[min(end+1, len(written)):]
		}
	}
	return nil, ""
}

// materials is what each can name besides a step, in the order in which a request keeps their parts.
var materials = []string{record.EachAttachment, record.EachDocument, record.EachSection, record.EachRow}

// Material gives the kind of material that a step runs for each part of, or "". Another step of that id wins.
func Material(steps []record.Step, step record.Step) string {
	if !slices.Contains(materials, step.Each) || slices.ContainsFunc(steps, func(s record.Step) bool { return s.ID == step.Each && s.ID != step.ID }) {
		return ""
	}
	return step.Each
}

// Materials gives the kinds of material that some steps go through.
func Materials(steps []record.Step) []string {
	return slices.DeleteFunc(slices.Clone(materials), func(kind string) bool {
		return !slices.ContainsFunc(steps, func(step record.Step) bool { return step.Each == kind && Material(steps, step) != "" })
	})
}

// lister gives the step through whose list a step goes, and the field that holds it; or nil.
func lister(steps []record.Step, step record.Step) (*record.Step, string) {
	if Material(steps, step) != "" {
		return nil, ""
	}
	return locate(steps, step.Each)
}

// Lists reports whether a step's answer is the list that another runs for each item of.
func Lists(steps []record.Step, id string) bool {
	return slices.ContainsFunc(steps, func(step record.Step) bool { source, _ := lister(steps, step); return source != nil && source.ID == id })
}

// inputs gives the ids of the steps whose drafts a step sees whole: those of after and when, but not
// the one of which it gets an item.
func inputs(steps []record.Step, step record.Step) []string {
	ids := slices.Clone(step.After)
	for _, key := range slices.Sorted(maps.Keys(step.When)) {
		if other, _ := locate(steps, key); other != nil {
			ids = words.AppendNew(ids, other.ID)
		}
	}
	if source, _ := lister(steps, step); source != nil {
		ids = slices.DeleteFunc(ids, func(id string) bool { return id == source.ID })
	}
	return ids
}

// Needs gives the ids of the steps that one of them waits for.
func Needs(steps []record.Step, step record.Step) []string {
	if source, _ := lister(steps, step); source != nil {
		return append(inputs(steps, step), source.ID)
	}
	return inputs(steps, step)
}

// linker checks the names in one step, and spells them as their own steps do.
type linker struct {
	steps []record.Step
	i     int
}

func link(steps []record.Step, i int) (err error) {
	l, step := linker{steps, i}, &steps[i]
	var after []string
	for _, written := range step.After {
		other, field := locate(steps, strings.TrimSpace(written))
		if other == nil || field != "" {
			return l.noStep("after", written)
		}
		after = words.AppendNew(after, other.ID)
	}
	step.After = after
	if step.Each, err = l.each(strings.TrimSpace(step.Each)); err != nil {
		return err
	}
	step.When, err = l.when(step.When)
	return err
}

func (l linker) each(written string) (string, error) {
	other, name := locate(l.steps, written)
	switch kind, isKind := words.Find(materials, written); {
	case isKind && (other == nil || other == &l.steps[l.i]):
		return kind, nil
	case written == "":
		return "", nil
	case other == nil:
		return "", l.noStep("each", written)
	case name == "":
		return other.ID, nil
	}
	field, err := l.field("each", other, name)
	if err == nil && !field.IsList() {
		err = fault(l.steps, l.i, "each", "has %q in each, which is no list; make that field a list", written)
	}
	return other.ID + "." + field.Name, err
}

func (l linker) when(written map[string]any) (when map[string]any, err error) {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		other, name := locate(l.steps, strings.TrimSpace(key))
		switch {
		case other == nil && !strings.Contains(key, "."):
			return nil, fault(l.steps, l.i, "when", "has %q in when, which names no step; write it as STEP.%[1]s", words.Brief(key))
		case other == nil:
			return nil, l.noStep("when", key)
		case other.Each != "":
			return nil, fault(l.steps, l.i, "when", "has %q in when, but %s has a value for each item; name a step that runs once", words.Brief(key), other.ID)
		}
		field, err := l.field("when", other, name)
		if err == nil {
			err = l.values(key, field, wanted(written[key]))
		}
		if err != nil {
			return nil, err
		}
		if when == nil {
			when = map[string]any{}
		}
		if _, twice := when[other.ID+"."+field.Name]; twice {
			return nil, fault(l.steps, l.i, "when", "has %q twice in when; give it once, with a list of values", words.Brief(key))
		}
		when[other.ID+"."+field.Name] = written[key]
	}
	return when, nil
}

func (l linker) values(key string, field fields.Field, values []string) error {
	if len(values) == 0 {
		return fault(l.steps, l.i, "when", "has no value for %q in when; give a word, a number, true or false, or a list of those", words.Brief(key))
	}
	for _, value := range values {
		if _, err := strconv.ParseFloat(value, 64); err != nil && field.IsNumber() {
			return fault(l.steps, l.i, "when", "waits for the number %s to be %q; give a number, or branch on a field that is a boolean", key, words.Brief(value))
		}
		if allowed := field.Allowed(); allowed != nil && !slices.ContainsFunc(allowed, sameValue(value)) {
			return fault(l.steps, l.i, "when", "waits for %s to be %q, which it never is; use one of %s", key, words.Brief(value), words.Clip(strings.Join(allowed, ", "), maxFileBytes))
		}
	}
	return nil
}

func (l linker) field(in string, of *record.Step, name string) (fields.Field, error) {
	switch field, found := of.Fields.Find(name); {
	case found:
		return field, nil
	case len(of.Fields) == 0:
		return field, fault(l.steps, l.i, in, "needs a field of %s in %s, and that step has none; give it fields, and name one as %[1]s.NAME", of.ID, in)
	default:
		return field, fault(l.steps, l.i, in, "needs a field of %s in %s, and %q is none; did you mean %[1]s.%[4]s?", of.ID, in, words.Brief(name), words.Nearest(of.Fields.Names(), name))
	}
}

func (l linker) noStep(in, written string) error {
	var others []string
	for i, step := range l.steps {
		if i != l.i {
			others = append(others, step.ID)
		}
	}
	if in == "each" {
		others = append(others, materials...)
	}
	if others == nil {
		return fault(l.steps, l.i, in, "has %q in %s, and there is no other step; leave it out", words.Brief(written), in)
	}
	id, _, _ := strings.Cut(written, ".")
	return fault(l.steps, l.i, in, "has %q in %s, which is no step; did you mean %q?", words.Brief(written), in, words.Nearest(others, id))
}

// wanted gives the values of one condition as texts, or none if one of them is no plain value.
func wanted(value any) (texts []string) {
	switch value := value.(type) {
	case []string:
		return value
	case []any:
		for _, one := range value {
			text := wanted(one)
			if len(text) != 1 {
				return nil
			}
			texts = append(texts, text...)
		}
		return texts
	case string, bool, int, int64, float64:
		return []string{fmt.Sprint(value)}
	default:
		return nil
	}
}

// sameValue compares words without their case, and numbers by their value.
func sameValue(a string) func(string) bool {
	return func(b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return errX == nil && errY == nil && x == y || words.Same(strings.TrimSpace(a), strings.TrimSpace(b))
	}
}
