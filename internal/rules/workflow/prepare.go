package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"crows.example/crows/internal/rules/fit"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Setting is what a workflow is to run in.
type Setting struct {
	Members  []record.Crow
	Files    int // attachments of its request
	MaxSteps int
}

// Prepare gives steps that are ready to run: checked, and each with its crow and reviewer.
// An error is a *Fault.
func Prepare(steps []record.Step, in Setting) ([]record.Step, error) {
	steps, err := Check(steps, in.MaxSteps)
	if err != nil {
		return nil, err
	}
	if len(in.Members) == 0 {
		return nil, &Fault{text: "the nest has no members to do the steps; add some crows to it"}
	}
	for i := range steps {
		step := &steps[i]
		if step.Each == record.EachAttachment && in.Files == 0 {
			return nil, fault(steps, i, "each", "runs for each attachment, and there is none; attach files or a diff")
		}
		if finder := finderOf(steps, *step); step.Crow == "" && finder != nil {
			step.Crow = reviewerFor(record.Step{Task: step.Task, Crow: crowOf(*finder, in.Members)}, in.Members)
		}
		step.Crow = crowOf(*step, in.Members)
		if step.Crow, err = member(steps, i, "crow", step.Crow, in.Members); err != nil {
			return nil, err
		}
		if words.Same(step.Reviewer, AnyReviewer) {
			step.Reviewer = reviewerFor(*step, in.Members)
		}
		if step.Reviewer == "" {
			continue
		}
		if step.Reviewer, err = member(steps, i, "reviewer", step.Reviewer, in.Members); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func crowOf(step record.Step, members []record.Crow) string {
	if step.Crow == "" {
		return fit.Order(members, step.Task, nil)[0].Name
	}
	return step.Crow
}

func member(steps []record.Step, i int, field, written string, members []record.Crow) (string, error) {
	names := words.Each(members, func(crow record.Crow) string { return crow.Name })
	if name, ok := words.Find(names, written); ok {
		return name, nil
	}
	f := fault(steps, i, field, "has the %s %s, who is not a member of the nest; did you mean %s?", field, words.Brief(written), words.Nearest(names, written))
	f.UnknownCrow = true
	return "", f
}

// reviewerFor gives the other member that fits best, or the author if it is alone.
func reviewerFor(step record.Step, members []record.Crow) string {
	for _, crow := range fit.Order(members, step.Task+" review critique", nil) {
		if !words.Same(crow.Name, step.Crow) {
			return crow.Name
		}
	}
	return step.Crow
}

// Crows gives everyone who works on some steps, in the order in which the steps name them.
func Crows(steps []record.Step) (names []string) {
	for _, step := range steps {
		names = words.AppendNew(names, step.Crow)
		if step.Reviewer != "" {
			names = words.AppendNew(names, step.Reviewer)
		}
	}
	return names
}

// Cost is what some steps take when nothing fails and nobody sends a draft back.
type Cost struct {
	Items       int // of the steps whose items are known beforehand
	Least, Most int // model calls
}

func (c Cost) String() string {
	calls := english.Plural(c.Most, "model call", "")
	if c.Least < c.Most {
		calls = fmt.Sprint(c.Least, " to ", calls)
	}
	if c.Items == 0 {
		return calls
	}
	return calls + " for " + english.Plural(c.Items, "item", "")
}

// CostOf counts from the parts of the kinds that have been cut. Any other step for each has one item at least,
// and at most what maxCalls leaves; only a judge of findings may have none. Folding takes fewer calls than items.
func CostOf(steps []record.Step, parts map[string]int, maxCalls int) (c Cost) {
	for _, step := range steps {
		least, most := 1, 1
		switch items, known := parts[Material(steps, step)]; {
		case known:
			least, most, c.Items = items, items, c.Items+items
		case finderOf(steps, step) != nil:
			least, most = 0, maxCalls
			if found, known := parts[record.EachAttachment]; known && found == 0 {
				most = 0
			}
		case step.Each != "":
			most = maxCalls
		}
		for _, id := range inputs(steps, step) {
			other, _ := locate(steps, id)
			c.Most += most * max(parts[Material(steps, *other)]-1, 0)
		}
		if step.Reviewer != "" {
			most *= 2 * (1 + revisions(step))
		}
		c.Least, c.Most = c.Least+least*leastCalls(step), c.Most+most
	}
	c.Most = max(min(c.Most, maxCalls), c.Least)
	return c
}

// NoMaterial is the fault of steps that go through a kind of material of which there is none.
func NoMaterial(steps []record.Step, kind string) error {
	i := slices.IndexFunc(steps, func(step record.Step) bool { return Material(steps, step) == kind })
	if kind == record.EachRow {
		return fault(steps, i, "each", "runs for each row, and there is no row of data; attach a CSV, TSV or XLSX file, or name one of the nest's")
	}
	return fault(steps, i, "each", "runs for each of the %s, and there is none; attach files with text, or add documents to the nest", kind)
}

// leastCalls gives the calls of a step, or of one of its items, whose first draft is good.
func leastCalls(step record.Step) int {
	if step.Reviewer != "" {
		return 2
	}
	return 1
}

// Outline puts steps into words, for whoever reads only a message's body.
func Outline(steps []record.Step) string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = fmt.Sprintf("%d. **%s** (%s): %s", i+1, step.ID, step.Crow, words.OneLine(step.Task))
	}
	return strings.Join(lines, "\n")
}
