package crows

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// The built-in workflows are not stored, so that they improve with Crows. A stored one of the same
// name takes their place; one without steps marks that they were deleted.

// Workflows gives the saved workflows, by name. Anyone may read and run them.
func (f *Flock) Workflows(ctx context.Context) ([]Workflow, error) { return read(ctx, f, workflows) }

// Workflow gives one saved workflow.
func (f *Flock) Workflow(ctx context.Context, name string) (Workflow, error) {
	return read(ctx, f, func(tx store.Tx) (Workflow, error) { return findWorkflow(tx, name, CodeNotFound) })
}

// PutWorkflow saves or replaces a workflow, and gives it as stored. Runs that have started keep
// their steps. Its crows are looked for only when it is run, in that nest.
func (f *Flock) PutWorkflow(ctx context.Context, w Workflow) (Workflow, error) {
	err := f.editCatalog(ctx, "change a workflow", func(tx store.Tx) (err error) {
		if w, err = f.CheckWorkflow(w); err != nil {
			return err
		}
		switch known, err := findWorkflow(tx, w.Name, CodeNotFound); {
		case err == nil:
			w.Name = known.Name
		case CodeOf(err) != CodeNotFound:
			return err
		}
		return tx.PutWorkflow(w)
	})
	return w, err
}

// DeleteWorkflow removes a saved workflow, also a built-in one.
func (f *Flock) DeleteWorkflow(ctx context.Context, name string) error {
	return f.editCatalog(ctx, "delete a workflow", func(tx store.Tx) error {
		w, err := findWorkflow(tx, name, CodeNotFound)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(workflow.BuiltIn(), sameName(w.Name)) {
			return tx.PutWorkflow(Workflow{Name: w.Name})
		}
		return tx.DeleteWorkflow(w.Name)
	})
}

// CheckWorkflow gives a workflow as PutWorkflow would store it, or how it would be refused.
func (f *Flock) CheckWorkflow(w Workflow) (Workflow, error) {
	w.Description, w.BuiltIn = words.Storable(strings.TrimSpace(w.Description)), false
	if err := checkName("workflow", w.Name); err != nil {
		return w, err
	}
	if err := workflow.CheckInputs(w.Inputs); err != nil {
		return w, unsound(err)
	}
	whole, err := json.Marshal(w)
	if err != nil {
		return w, err
	}
	if err := checkSetting("a workflow", len(whole)); err != nil {
		return w, err
	}
	w.Steps, err = workflow.Check(w.Steps, f.limits().MaxSteps)
	return w, unsound(err)
}

func sameName(name string) func(Workflow) bool {
	return func(w Workflow) bool { return words.Same(w.Name, name) }
}

func workflows(tx store.Tx) ([]Workflow, error) {
	all, err := tx.Workflows()
	for _, w := range workflow.BuiltIn() {
		if !slices.ContainsFunc(all, sameName(w.Name)) {
			all = append(all, w)
		}
	}
	slices.SortFunc(all, func(a, b Workflow) int { return strings.Compare(words.Key(a.Name), words.Key(b.Name)) })
	return slices.DeleteFunc(all, func(w Workflow) bool { return len(w.Steps) == 0 }), err
}

// findWorkflow gives a saved workflow, or an error with this code.
func findWorkflow(tx store.Tx, name string, code Code) (Workflow, error) {
	all, err := workflows(tx)
	if err != nil {
		return Workflow{}, err
	}
	if i := slices.IndexFunc(all, sameName(name)); i >= 0 {
		return all[i], nil
	}
	if len(all) == 0 {
		return Workflow{}, refuse(code, "there is no workflow named %q; the owner can save one", words.Brief(name))
	}
	names := make([]string, len(all))
	for i, w := range all {
		names[i] = w.Name
	}
	return Workflow{}, refuse(code, "there is no workflow named %q; did you mean %s?", words.Brief(name), words.Nearest(names, name))
}
