package cli

import (
	"context"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/files/personafile"
	"crows.example/crows/internal/rules/words"
)

// saveWorkflows comes after the crows, since steps name them.
func (r *importRun) saveWorkflows(ctx context.Context) error {
	from := map[string]string{}
	for _, found := range r.workflows {
		file, err := workflowIn(found.Name, found.Data)
		if err != nil {
			r.failures = append(r.failures, personafile.Failure{File: found.Name, Reason: err.Error()})
			continue
		}
		if earlier, twice := from[words.Key(file.Name)]; twice {
			reason := earlier + " is also named " + file.Name + "; save this one with `crows workflow set NAME FILE`"
			r.failures = append(r.failures, personafile.Failure{File: found.Name, Reason: reason})
			continue
		}
		_, err = r.client.Workflow(ctx, file.Name)
		created := crows.CodeOf(err) == crows.CodeNotFound
		w, err := r.saveWorkflow(ctx, r.client, file, r.request.Preview)
		if code := crows.CodeOf(err); code == crows.CodeInvalid || code == crows.CodeTooLarge {
			r.failures = append(r.failures, personafile.Failure{File: found.Name, Reason: err.Error()})
			continue
		} else if err != nil {
			return err
		}
		from[words.Key(w.Name)] = found.Name
		r.note(screen.Sprintf("the workflow %s", r.out.Bold(w.Name)), personafile.Imported{Name: w.Name, File: found.Name, Created: created, Notes: file.Notes})
	}
	return nil
}
