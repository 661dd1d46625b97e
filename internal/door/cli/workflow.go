package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/flowfile"
	"crows.example/crows/internal/files/personafile"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

func (a *app) workflowCommand() *cobra.Command {
	list := listCommand(a, "List the saved workflows", (*client.Client).Workflows, []any{"WORKFLOW", "STEPS", "INPUTS", "DESCRIPTION"}, func(w record.Workflow) []any {
		return []any{a.out.Bold(w.Name), len(w.Steps), screen.List(slices.Sorted(maps.Keys(w.Inputs))), screen.Excerpt(w.Description, 80)}
	})
	restore := &cobra.Command{Use: "restore WORKFLOW", Short: "Bring back a built-in workflow that was deleted or replaced", Args: takes(1, 1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			return a.done(c.RestoreWorkflow(ctx, args[0]), "%s is as it was built in.", a.out.Bold(args[0]))
		}),
	}
	return group("workflow", "List, save and delete workflows", list, a.workflowShowCommand(), a.workflowSetCommand(), a.workflowDeleteCommand(), restore)
}

func (a *app) workflowShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "show WORKFLOW",
		Short:             "Print a workflow as a file that set and run read",
		Example:           "  crows workflow show write > mine.yaml",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeNames(1, workflowNames),
	}
	return showCommand(a, cmd, (*client.Client).Workflow, func(_ context.Context, _ *client.Client, w record.Workflow) error {
		a.out.Printf("%s", string(flowfile.Write(w)))
		return nil
	})
}

func (a *app) workflowSetCommand() *cobra.Command {
	var path string
	var check bool
	cmd := &cobra.Command{
		Use:     "set [WORKFLOW] [FILE]",
		Aliases: []string{"create", "save"},
		Short:   "Save a workflow from a file, or replace one",
		Long: `Save the workflow in FILE: YAML, JSON or a CrewAI tasks.yaml. Without FILE, or with -, it is the piped
input. Without WORKFLOW, it has the name that the file gives it.`,
		Example: "  crows workflow set launch launch.yaml\n  crows workflow show write | crows workflow set essay",
		Args:    takes(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if last := len(args) - 1; path == "" && last >= 0 && (last == 1 || args[0] == "-" || isWorkflowPath(args[0])) {
				path, args = args[last], args[:last]
			}
			if len(args) > 1 || path == "" && !a.hasPipe() {
				return misuse("give one file, or a name and pipe the workflow in")
			}
			path = cmp.Or(path, "-")
			file, err := a.readWorkflow(ctx, path)
			if err != nil {
				return err
			}
			if file.Name = cmp.Or(strings.Join(args, ""), file.Name); file.Name == "-" { // one with no name takes its path's
				return misuse("the piped workflow has no name; give it one, as in: crows workflow set NAME")
			}
			c, err := a.connect(ctx, toEdit)
			if err != nil {
				return err
			}
			w, err := a.saveWorkflow(ctx, c, file, check)
			if err != nil {
				return fmt.Errorf("%s: %w", inputName(path), err)
			} else if check {
				return a.done(nil, "%s is sound. Nothing was saved.", inputName(path))
			}
			return a.done(nil, "Saved %s, with %s. Run it with: crows run %s", a.out.Bold(w.Name), count(len(w.Steps), "step"), quoted(w.Name))
		},
	}
	cmd.Flags().StringVarP(&path, "file", "f", "", "the same as `FILE`")
	cmd.Flags().BoolVar(&check, "check", false, "only say whether it is sound")
	return cmd
}

func (a *app) workflowDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete WORKFLOW", Short: "Delete a workflow; its runs stay", ValidArgsFunction: a.completeNames(1, workflowNames)}
	return deleteCommand(a, cmd, (*client.Client).Workflow, (*client.Client).DeleteWorkflow, func(w record.Workflow) (string, string) { return w.Name, "steps" })
}

func (a *app) exportWorkflowsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "workflows [FOLDER]",
		Short: "Write each workflow to a YAML file that imports back unchanged",
		Long: `Write each workflow to a YAML file in FOLDER (by default ./workflows). Files of the same names are
replaced, and others are left alone.`,
		Example: `  crows export workflows && git add workflows`,
		Args:    takes(0, 1),
		RunE: a.withClient(toEdit, func(ctx context.Context, c *client.Client, args []string) error {
			all, err := c.Workflows(ctx)
			if err != nil {
				return err
			}
			var files []personafile.File
			for i, name := range personafile.FileNames(words.Each(all, func(w record.Workflow) string { return w.Name }), ".yaml") {
				files = append(files, personafile.File{Name: name, Data: flowfile.Write(all[i])})
			}
			return a.exportFiles(append(args, "workflows")[0], files)
		}),
	}
}

// isWorkflowPath tells a file from a saved workflow's name. A file that only happens to be named
// review does not take that workflow's place.
func isWorkflowPath(arg string) bool {
	return strings.ContainsAny(arg, "/"+string(filepath.Separator)) || flowfile.HasExtension(arg) && exists(arg)
}

func inputName(path string) string {
	if path == "-" {
		return "the piped input"
	}
	return path
}

// readWorkflow reads a workflow's file, or with "-" standard input.
func (a *app) readWorkflow(ctx context.Context, path string) (flowfile.File, error) {
	data, err := a.readInput(ctx, path, &allowance{limit: flowfile.MaxBytes, advice: "a workflow's file; attach long texts to the run instead"})
	if err != nil {
		return flowfile.File{}, err
	}
	file, err := workflowIn(path, data)
	if err != nil {
		return file, fmt.Errorf("%s: %w", inputName(path), err)
	}
	for _, note := range file.Notes {
		a.log.Notef("%s", screen.Line(inputName(path)+": "+note))
	}
	return file, nil
}

func workflowIn(path string, data []byte) (flowfile.File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return flowfile.File{}, err
	}
	file, err := flowfile.Read(path, data)
	if err != nil || !file.CrewAI {
		return file, err
	}
	beside := filepath.Join(filepath.Dir(path), "agents"+filepath.Ext(path))
	if info, err := os.Stat(beside); err == nil && info.Mode().IsRegular() {
		agents, _ := personafile.Load(beside) // one that cannot be read renames nobody
		flowfile.UseNames(file.Steps, agents.Data)
	}
	return file, nil
}

// saveWorkflow saves a file's workflow, with its crows spelled as they are here.
func (a *app) saveWorkflow(ctx context.Context, c *client.Client, file flowfile.File, dryRun bool) (record.Workflow, error) {
	if file.CrewAI {
		names, err := crowNames(ctx, c)
		if err != nil {
			return record.Workflow{}, err
		}
		flowfile.Recast(file.Steps, names)
	}
	if file.Body != "" {
		a.log.Printf("The body of %s is left out, since a saved workflow has none; give it as the text of each run.\n", screen.Line(file.Name))
	}
	// Saving a built-in workflow as it is would keep it from improving with Crows.
	if old, err := c.Workflow(ctx, file.Name); err == nil && slices.Equal(flowfile.Write(old), flowfile.Write(file.Workflow)) {
		dryRun = true
	}
	return c.PutWorkflow(ctx, file.Workflow, dryRun)
}
