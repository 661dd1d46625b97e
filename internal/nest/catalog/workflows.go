package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// The built-in workflows are not stored, so that they improve with Crows. A stored one of the same
// name takes their place; one without steps marks that they were deleted.

// Workflows gives the saved workflows, by name. Anyone may read and run them.
func (v View) Workflows(ctx context.Context) ([]record.Workflow, error) {
	return store.Transact(ctx, v.Store.Read, workflows)
}

// Workflow gives one saved workflow.
func (v View) Workflow(ctx context.Context, name string) (record.Workflow, error) {
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) (record.Workflow, error) { return FindWorkflow(tx, name, refusal.NotFound) })
}

// PutWorkflow saves or replaces a workflow, and gives it as stored. Runs that have started keep
// their steps. Its crows are looked for only when it is run, in that nest.
func (v View) PutWorkflow(ctx context.Context, w record.Workflow) (record.Workflow, error) {
	err := v.EditCatalog(ctx, "change a workflow", func(tx store.Tx) (err error) {
		if w, err = v.CheckWorkflow(w); err != nil {
			return err
		}
		switch known, err := FindWorkflow(tx, w.Name, refusal.NotFound); {
		case err == nil:
			w.Name = known.Name
		case refusal.CodeOf(err) != refusal.NotFound:
			return err
		}
		return tx.PutWorkflow(w)
	})
	return w, err
}

// DeleteWorkflow removes a saved workflow, also a built-in one.
func (v View) DeleteWorkflow(ctx context.Context, name string) error {
	return v.EditCatalog(ctx, "delete a workflow", func(tx store.Tx) error {
		w, err := FindWorkflow(tx, name, refusal.NotFound)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(workflow.BuiltIn(), sameName(w.Name)) {
			return tx.PutWorkflow(record.Workflow{Name: w.Name})
		}
		return tx.DeleteWorkflow(w.Name)
	})
}

// Restorable names the built-in workflows that have been deleted or replaced.
func (v View) Restorable(ctx context.Context) (names []string, _ error) {
	stored, err := store.Transact(ctx, v.Store.Read, store.Tx.Workflows)
	for _, w := range workflow.BuiltIn() {
		if slices.ContainsFunc(stored, sameName(w.Name)) {
			names = append(names, w.Name)
		}
	}
	return names, err
}

// RestoreWorkflow brings back a built-in workflow, in place of any that has its name.
func (v View) RestoreWorkflow(ctx context.Context, name string) (w record.Workflow, err error) {
	err = v.EditCatalog(ctx, "restore a workflow", func(tx store.Tx) error {
		var names []string
		for _, w = range workflow.BuiltIn() {
			if names = append(names, w.Name); words.Same(w.Name, name) {
				return tx.DeleteWorkflow(name)
			}
		}
		return refusal.New(refusal.NotFound, "no built-in workflow is named %q; they are %s", words.Brief(name), words.List(names))
	})
	return w, err
}

// CheckWorkflow gives a workflow as PutWorkflow would store it, or how it would be refused.
func (v View) CheckWorkflow(w record.Workflow) (record.Workflow, error) {
	w.Description, w.BuiltIn = words.Storable(strings.TrimSpace(w.Description)), false
	if err := valid.Name("workflow", w.Name); err != nil {
		return w, err
	}
	if err := workflow.CheckInputs(w.Inputs); err != nil {
		return w, WorkflowRefusal(err)
	}
	whole, err := json.Marshal(w)
	if err != nil {
		return w, err
	}
	if err := valid.SettingSize("a workflow", len(whole)); err != nil {
		return w, err
	}
	if w.Steps, err = workflow.Check(w.Steps, v.Limits().MaxSteps); err == nil {
		err = workflow.CheckPlaceholders(w.Steps, slices.Sorted(maps.Keys(w.Inputs)))
	}
	return w, WorkflowRefusal(err)
}

func sameName(name string) func(record.Workflow) bool {
	return func(w record.Workflow) bool { return words.Same(w.Name, name) }
}

func workflows(tx store.Tx) ([]record.Workflow, error) {
	all, err := tx.Workflows()
	for _, w := range workflow.BuiltIn() {
		if !slices.ContainsFunc(all, sameName(w.Name)) {
			all = append(all, w)
		}
	}
	slices.SortFunc(all, func(a, b record.Workflow) int { return strings.Compare(words.Key(a.Name), words.Key(b.Name)) })
	return slices.DeleteFunc(all, func(w record.Workflow) bool { return len(w.Steps) == 0 }), err
}

// FindWorkflow gives a saved workflow, or an error with this code.
func FindWorkflow(tx store.Tx, name string, code refusal.Code) (record.Workflow, error) {
	all, err := workflows(tx)
	if err != nil {
		return record.Workflow{}, err
	}
	if i := slices.IndexFunc(all, sameName(name)); i >= 0 {
		return all[i], nil
	}
	if slices.ContainsFunc(workflow.BuiltIn(), sameName(name)) {
		return record.Workflow{}, refusal.New(code, "there is no workflow named %q any more; the owner can bring it back under Workflows, or with `crows workflow restore`", name)
	}
	if len(all) == 0 {
		return record.Workflow{}, refusal.New(code, "there is no workflow named %q; the owner can save one", words.Brief(name))
	}
	names := words.Each(all, func(w record.Workflow) string { return w.Name })
	return record.Workflow{}, refusal.New(code, "there is no workflow named %q; did you mean %s?", words.Brief(name), words.Nearest(names, name))
}

// WorkflowRefusal gives a workflow's fault its code.
func WorkflowRefusal(err error) error {
	fault, ok := errors.AsType[*workflow.Fault](err)
	switch {
	case !ok:
		return err
	case fault.UnknownCrow:
		return refusal.Wrap(refusal.UnknownCrow, fault.Error(), fault)
	default:
		return refusal.Wrap(refusal.Invalid, fault.Error(), fault)
	}
}
