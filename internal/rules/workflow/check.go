// Package workflow checks a workflow's graph and, from its steps and the answers so far, says what
// opens next. It keeps no state: all that a run is stands in its thread.
package workflow

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

const (
	// AnyReviewer as a step's Reviewer leaves the choice to Crows.
	AnyReviewer = "any"

	defaultRevisions = 2
	maxRevisions     = 100
	maxFileBytes     = 255
)

// Fault is what is unsound in a workflow. Its text names the step, the cause and the fix.
type Fault struct {
	Step        int    // its place, from 1; 0 if it is no one step's
	Field       string // of that step
	UnknownCrow bool

	text string
}

func (f *Fault) Error() string { return f.text }

func fault(steps []record.Step, i int, field, format string, args ...any) *Fault {
	name := fmt.Sprintf("step %q", words.Brief(steps[i].ID))
	if steps[i].ID == "" {
		name = fmt.Sprint("step ", i+1)
	}
	return &Fault{Step: i + 1, Field: field, text: name + " " + fmt.Sprintf(format, args...)}
}

// Check gives a copy of some steps in which ids are trimmed and spelled one way, or a *Fault.
func Check(steps []record.Step, maxSteps int) ([]record.Step, error) {
	switch {
	case len(steps) == 0:
		return nil, &Fault{text: "a workflow needs steps; give it at least one, with an id and a task"}
	case len(steps) > maxSteps:
		return nil, fault(steps, maxSteps, "id", "is one too many: there are %d steps and MaxSteps is %d; join some, or raise it", len(steps), maxSteps)
	}
	steps = slices.Clone(steps)
	var ids []string
	for i := range steps {
		step := &steps[i]
		step.ID, step.Task, step.File = strings.TrimSpace(step.ID), words.Storable(step.Task), strings.TrimSpace(step.File)
		step.Crow, step.Reviewer = words.Storable(strings.TrimSpace(step.Crow)), words.Storable(strings.TrimSpace(step.Reviewer))
		if err := checkStep(steps, i, ids); err != nil {
			return nil, err
		}
		ids = append(ids, step.ID)
	}
	for i := range steps {
		if err := link(steps, i); err != nil {
			return nil, err
		}
	}
	if circle := findCircle(steps); circle != nil {
		return nil, fault(steps, slices.Index(ids, circle[0]), "after", "waits for itself (%s); take one of these out of after, each or when", strings.Join(circle, " → "))
	}
	return steps, nil
}

func checkStep(steps []record.Step, i int, earlier []string) error {
	step := steps[i]
	switch {
	case step.ID == "":
		return fault(steps, i, "id", "has no id; give it a short name, such as draft")
	case words.Brief(step.ID) != step.ID || words.Storable(step.ID) != step.ID || strings.ContainsFunc(step.ID, unicode.IsControl):
		return fault(steps, i, "id", "needs an id of one line and at most %d characters; shorten it", words.MaxName)
	case words.Same(step.ID, record.EachAttachment):
		return fault(steps, i, "id", "has an id that each keeps for files; choose another")
	case words.Has(earlier, step.ID):
		return fault(steps, i, "id", "has the id of an earlier step; give each its own")
	case words.Blank(step.Task):
		return fault(steps, i, "task", "has no task; say what its crow should do")
	case step.Revisions != nil && (*step.Revisions < 0 || *step.Revisions > maxRevisions):
		return fault(steps, i, "revisions", "has %d revisions; allow 0 to %d", *step.Revisions, maxRevisions)
	case step.Join && strings.TrimSpace(step.Each) == "":
		return fault(steps, i, "join", "has join but no each; say which items it goes through, or leave join out")
	case step.Join && step.File == "":
		return fault(steps, i, "join", "has join but no file; name the file that its items are joined into")
	case step.File != "" && !SafePath(step.File):
		return fault(steps, i, "file", "has the file %q; use a relative path with / and no .., such as out/post.md", words.Clip(step.File, maxFileBytes))
	}
	if err := valid.FileKind(step.File); err != nil {
		return fault(steps, i, "file", "has the file %q, and %v", step.File, err)
	}
	if err := step.Fields.Check(); err != nil {
		return fault(steps, i, "fields", "has unsound fields: %v", err)
	}
	return nil
}

// SafePath reports whether a file's name stays beneath a folder, on any system.
func SafePath(name string) bool {
	odd := func(part string) bool { return part == "" || part == ".." }
	parts := strings.Split(name, "/")
	return len(name) <= maxFileBytes && utf8.ValidString(name) && !slices.ContainsFunc(parts, odd) && parts[len(parts)-1] != "." &&
		!strings.ContainsAny(name, `\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// findCircle gives steps that wait for each other, the first again at the end, or nil.
func findCircle(steps []record.Step) []string {
	needs, cleared := map[string][]string{}, map[string]bool{}
	for _, step := range steps {
		needs[step.ID] = Needs(steps, step)
	}
	var follow func(path, next []string) []string
	follow = func(path, next []string) []string {
		for _, id := range next {
			if at := slices.Index(path, id); at >= 0 {
				return append(path[at:], id)
			}
			if cleared[id] {
				continue
			}
			if circle := follow(append(path, id), needs[id]); circle != nil {
				return circle
			}
			cleared[id] = true
		}
		return nil
	}
	for _, step := range steps {
		if circle := follow(nil, []string{step.ID}); circle != nil {
			return circle
		}
	}
	return nil
}

func revisions(step record.Step) int {
	if step.Revisions == nil {
		return defaultRevisions
	}
	return *step.Revisions
}
