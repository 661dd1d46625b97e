package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/flowfile"
	"crows.example/crows/internal/files/personafile"
	"crows.example/crows/internal/rules/words"
)

func (a *app) importCommand() *cobra.Command {
	var request personafile.Request
	cmd := &cobra.Command{
		Use:   "import PATH...",
		Short: "Add or update crows and workflows from files and folders",
		Long: `Add or update crows from Markdown (Claude Code subagents, and what "crows export crows" writes),
Character Cards (JSON and PNG), CrewAI agent files (YAML) and CSV with a name and a prompt column.
A workflow's file is saved as one, and a CrewAI tasks.yaml under the name of its project's folder.

A file that cannot be read is named, the rest are imported, and the exit code is 1.`,
		Example: `  crows import ~/.claude/agents --nest reviewers
  crows import heron.png agents.yaml team.csv`,
		Args: takes(1, -1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, paths []string) error {
			return a.importPaths(ctx, c, paths, request)
		}),
	}
	cmd.Flags().StringVar(&request.Nest, "nest", "", "add the crows to this `nest`, making it if need be")
	cmd.Flags().BoolVar(&request.Preview, "preview", false, "say what would be added and replaced, and change nothing")
	return cmd
}

func (a *app) importPaths(ctx context.Context, c *client.Client, paths []string, request personafile.Request) error {
	found := personafile.Find(paths)
	for _, path := range found.Skipped {
		a.log.Notef("Passed over %s", screen.Line(path))
	}
	if len(found.Files)+len(found.Failures) == 0 {
		return errors.New("found no persona file there; they end in .md, .json, .png, .yaml, .yml or .csv")
	}
	if request.Preview {
		request.Nest = "" // it may not exist yet
	}
	if request.Nest != "" && len(found.Files) > 0 {
		if err := a.ensureNest(ctx, c, request.Nest); err != nil {
			return err
		}
	}

	run := &importRun{app: a, client: c, request: request, noted: map[string][]string{}, failures: found.Failures}
	defer run.sumUp() // also of an import that breaks off
	for _, path := range found.Files {
		if err := run.add(ctx, path); err != nil {
			return err
		}
	}
	if err := run.send(ctx); err != nil {
		return err
	}
	if err := run.saveWorkflows(ctx); err != nil {
		return err
	}
	if len(run.failures) > 0 {
		return errReported
	}
	return nil
}

func (a *app) ensureNest(ctx context.Context, c *client.Client, name string) error {
	if _, err := c.Nest(ctx, name); crows.CodeOf(err) != crows.CodeNotFound {
		return err
	}
	if _, err := c.CreateNest(ctx, crows.NestPatch{Name: &name, Members: &[]string{}}); err != nil {
		return err
	}
	a.log.Printf("Made the nest %s.\n", name)
	return nil
}

// importRun sends files in as few requests as the server's limits allow.
type importRun struct {
	*app

	client  *client.Client
	request personafile.Request // the next one
	bytes   int

	workflows []personafile.File

	added, updated int
	newCrows       bool
	notes          []string            // in order of first use
	noted          map[string][]string // the crows that each is about
	failures       []personafile.Failure
}

func (r *importRun) add(ctx context.Context, path string) error {
	file, failure := personafile.Load(path)
	if failure != nil {
		r.failures = append(r.failures, *failure)
		return nil
	}
	if isWorkflow, hasAgents := flowfile.Recognize(path, file.Data); isWorkflow {
		r.workflows = append(r.workflows, file)
		if !hasAgents {
			return nil
		}
	}
	if !personafile.Fits(len(r.request.Files)+1, r.bytes+len(file.Data)) {
		if err := r.send(ctx); err != nil {
			return err
		}
	}
	r.request.Files, r.bytes = append(r.request.Files, file), r.bytes+len(file.Data)
	return nil
}

func (r *importRun) send(ctx context.Context) error {
	if len(r.request.Files) == 0 {
		return nil
	}
	var report personafile.Report
	if err := r.client.Do(ctx, http.MethodPost, "/import", r.request, &report); err != nil {
		return err
	}
	r.request.Files, r.bytes = nil, 0
	for _, crow := range report.Crows {
		r.note(r.out.Name(crow.Name), crow)
		r.newCrows = r.newCrows || crow.Created
	}
	r.failures = append(r.failures, report.Failures...)
	return nil
}

// note says that a crow or a workflow was imported, and keeps its notes for the end.
func (r *importRun) note(what screen.Styled, imported personafile.Imported) {
	added, replaced := "Added", "Updated"
	if r.request.Preview {
		added, replaced = "Would add", "Would replace"
	}
	verb, count := replaced, &r.updated
	if imported.Created {
		verb, count = added, &r.added
	}
	*count++
	r.out.Printf("%s %s from %s\n", verb, what, screen.Line(imported.File))
	for _, note := range imported.Notes {
		if r.noted[note] == nil {
			r.notes = append(r.notes, note)
		}
		r.noted[note] = append(r.noted[note], imported.Name)
	}
}

// sumUp gives each note once, and the failures last, where they are seen.
func (r *importRun) sumUp() {
	const named = 3
	for _, note := range r.notes {
		names := r.noted[note]
		who := strings.Join(names, ", ")
		if len(names) > named+1 {
			who = fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
		}
		r.log.Notef("%s: %s", who, screen.Line(note))
	}
	if r.newCrows && r.request.Nest == "" && !r.request.Preview {
		r.log.Notef("A crow answers once it is in a nest: run this again with --nest NAME.")
	}
	for _, failure := range r.failures {
		r.log.Printf("%s %s: %s\n", r.log.Bad("Not read:"), screen.Line(failure.File), screen.Line(failure.Reason))
	}
	if r.request.Preview {
		r.log.Printf("%d to add, %d to replace, %d not read. Nothing was changed.\n", r.added, r.updated, len(r.failures))
	} else {
		r.log.Printf("%d added, %d updated, %d not read.\n", r.added, r.updated, len(r.failures))
	}
}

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
