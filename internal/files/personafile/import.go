package personafile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
)

// Request is an import.
type Request struct {
	Files   []File    `json:"files"`
	Nest    string    `json:"nest,omitempty" doc:"Add the crows to this nest's members, also those that are not replaced."`
	Preview bool      `json:"preview,omitempty" doc:"Report what would be added and replaced, and change nothing."`
	Replace *[]string `json:"replace,omitempty" doc:"The only crows that may be replaced. Without it, any may."`
}

// Report is what came of an import.
type Report struct {
	Crows    []Imported `json:"crows"`
	Failures []Failure  `json:"failures"`
	Skipped  []string   `json:"skipped,omitempty" doc:"The files of a folder that were passed over."`
	Kept     []string   `json:"kept,omitempty" doc:"The crows that were not to be replaced."`
}

// Imported is a crow that was added or updated.
type Imported struct {
	Name    string   `json:"name"`
	File    string   `json:"file"`
	Created bool     `json:"created"`
	Notes   []string `json:"notes"` // what was left out, mended or kept
}

// Failure is a file, or one entry of it, that gave no crow.
type Failure struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Import adds or updates the crows that the files hold and, if a nest is named, makes them its
// members. What is wrong with a file is in the report, and stops nothing. An error is the flock's.
func Import(ctx context.Context, view *house.View, request Request) (Report, error) {
	existing, err := view.Catalog.Crows(ctx)
	if err != nil {
		return Report{}, err
	}
	if len(request.Files) > MaxFiles {
		return Report{}, refusal.New(refusal.TooLarge, "an import takes up to %d files; send them in parts", MaxFiles)
	}
	if request.Nest != "" {
		if _, err := view.Catalog.Nest(ctx, request.Nest); err != nil {
			return Report{}, err
		}
	}

	run := importer{
		Report: Report{Crows: []Imported{}, Failures: []Failure{}},
		view:   view, request: request, before: map[string]crows.Crow{}, from: map[string]string{},
	}
	for _, crow := range existing {
		run.before[words.Key(crow.Name)] = crow
	}
	for _, file := range request.Files {
		if file.passedOver() {
			run.Skipped = append(run.Skipped, file.Name)
			continue
		}
		personas, err := read(file)
		if err != nil {
			personas = []persona{{err: err}}
		}
		for _, p := range personas {
			if p.err != nil {
				run.Failures = append(run.Failures, Failure{file.Name, p.err.Error()})
			} else if err := run.put(ctx, file.Name, p); err != nil {
				return Report{}, err
			}
		}
	}
	if request.Nest != "" && !request.Preview {
		err = run.join(ctx, request.Nest)
	}
	return run.Report, err
}

type importer struct {
	Report

	view    *house.View
	request Request
	before  map[string]crows.Crow // by the key of their names
	from    map[string]string     // likewise, the file that each imported crow came from
}

func (run *importer) put(ctx context.Context, file string, p persona) error {
	key := words.Key(p.Name)
	old, existed := run.before[key]
	if only := run.request.Replace; existed && only != nil && !words.Has(*only, old.Name) {
		run.Kept = words.AppendNew(run.Kept, old.Name)
		return nil
	}
	if existed && !p.exact {
		p.keep(old)
	}
	if words.Same(p.Name, crows.Quill) && !p.exact {
		p.note("it replaces the concierge's persona")
	}
	earlier, twice := run.from[key]
	if twice {
		p.note("replaces the crow of the same name from %s", earlier)
	}

	store := run.view.Catalog.PutCrow
	if run.request.Preview {
		store = run.view.Catalog.CheckCrow
	}
	crow, err := store(ctx, p.Crow)
	switch crows.CodeOf(err) {
	case crows.CodeInvalid, crows.CodeExists, crows.CodeTooLarge, crows.CodeConflict:
		run.Failures = append(run.Failures, Failure{file, fmt.Sprintf("for %s, %v", p.Name, err)})
		return nil
	}
	if err != nil {
		return err
	}
	run.from[key] = file
	run.Crows = append(run.Crows, Imported{crow.Name, file, !existed && !twice, append([]string{}, p.notes...)})
	return nil
}

// keep carries over the settings of the old crow that another product's file cannot hold, so that importing it
// again does not clear them.
func (p *persona) keep(old crows.Crow) {
	var kept []string
	if p.Lens == "" && old.Lens != "" {
		p.Lens, kept = old.Lens, append(kept, "lens")
	}
	if p.Provider == "" && p.Model == "" && cmp.Or(old.Provider, old.Model) != "" {
		p.Provider, p.Model, kept = old.Provider, old.Model, append(kept, "model")
	}
	if p.Temperature == nil && old.Temperature != nil {
		p.Temperature, kept = old.Temperature, append(kept, "temperature")
	}
	if p.Effort == "" && old.Effort != "" {
		p.Effort, kept = old.Effort, append(kept, "effort")
	}
	if len(p.Tools) == 0 && len(old.Tools) > 0 {
		p.Tools, kept = old.Tools, append(kept, "tools")
	}
	if len(p.Strengths) == 0 && len(old.Strengths) > 0 {
		p.Strengths, kept = old.Strengths, append(kept, "strengths")
	}
	if len(kept) > 0 {
		p.note("kept what it had and the file does not set: %s", strings.Join(kept, ", "))
	}
}

func (run *importer) join(ctx context.Context, nest string) error {
	names := slices.Concat(run.Kept, words.Each(run.Crows, func(crow Imported) string { return crow.Name }))
	names = slices.DeleteFunc(names, func(name string) bool { return name == crows.Quill })
	_, err := run.view.Catalog.UpdateNest(ctx, nest, crows.NestPatch{AddMembers: &names})
	return err
}
