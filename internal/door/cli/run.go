package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/flowfile"
	"crows.example/crows/internal/rules/workflow"
)

// job is the flags of run.
type job struct {
	question

	set          []string
	plan, resume bool
	format       string
	note         string
	revises      bool // --revise is given, even if empty
}

func (a *app) runCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "run NAME|FILE [TEXT]",
		Short: "Run a workflow: a job of several steps",
		Long: `Run a saved workflow, or one in a YAML or JSON file, which may be a CrewAI tasks.yaml. TEXT is the
request that every step sees, and piped input is an attachment named stdin.

Progress goes to standard error, and the last steps' results to standard output. A draft that needs
confirming is asked about on the terminal, and stays unapproved where there is none. The exit code is
0 when every step is done, 1 for a stall or a failure, 2 for wrong usage, and 3 for an unapproved step.`,
		Example: `  crows run write --out site "A launch post for our rye bread"
  git diff main | crows run review --fresh --require-input
  crows run tasks.yaml --set topic=sourdough
  crows run --plan "Compare three ovens, and recommend one"
  crows run --resume --out site
  crows run --revise "Half as long" --out site`,
		RunE: func(cmd *cobra.Command, args []string) error {
			j.revises = cmd.Flags().Changed("revise")
			if err := checkFolder(j.out); err != nil {
				return err
			}
			if j.resume || j.revises {
				return a.resumeRun(cmd.Context(), &j, args)
			}
			return a.startRun(cmd.Context(), &j, args)
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			names, _ := a.completeNames(1, workflowNames)(cmd, args, typed)
			return names, cobra.ShellCompDirectiveDefault // where no name fits, a file may
		},
	}
	a.postFlags(cmd, &j.question)
	flags := cmd.Flags()
	flags.StringArrayVar(&j.set, "set", nil, "give an input its value, as `name=value`; may be repeated")
	flags.BoolVar(&j.plan, "plan", false, "have Quill plan the steps for TEXT")
	flags.BoolVar(&j.resume, "resume", false, "go on with your newest run in the nest, or the one whose message number is given")
	flags.StringVar(&j.note, "revise", "", "have the last step of your newest run, or the draft whose number is given, written again with this `note`")
	for _, flag := range []string{"plan", "set", "file", "doc", "fresh", "require-input"} {
		cmd.MarkFlagsMutuallyExclusive("resume", "revise", flag)
	}
	cmd.MarkFlagsMutuallyExclusive("plan", "set")
	flags.StringVar(&j.format, "format", "", "print a review's findings as `github` annotations, or as sarif")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

func (a *app) startRun(ctx context.Context, j *job, args []string) (err error) {
	paths, words := j.files.split(args)
	var source string
	var file flowfile.File
	if !j.plan {
		if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
			return misuse("name a workflow or its file, or use --plan; `crows workflow list` shows the saved ones")
		}
		source, words = words[0], words[1:]
		file.Name = source
	}
	if j.post.Inputs, err = settingsOf(j.set); err != nil {
		return err
	}
	inFile := isWorkflowPath(source)
	if inFile {
		if file, err = a.readWorkflow(ctx, source); err != nil {
			return err
		}
	}
	// The input is read before the home is locked, as for ask.
	if err := a.gather(ctx, &j.question, paths, cmp.Or(strings.TrimSpace(strings.Join(words, " ")), file.Body, file.Name)); err != nil {
		return err
	}
	c, nest, err := a.connectToNest(ctx, toAsk)
	if err != nil {
		return err
	}
	switch j.post.Mode = crows.AsWorkflow; {
	case inFile:
		flowfile.Recast(file.Steps, nest.Members)
		j.post.Steps = file.Steps
	case !j.plan:
		if file.Workflow, err = c.Workflow(ctx, source); err != nil {
			return lacking(source, err)
		}
		j.post.Workflow = file.Name
	}
	if err := checkFormat(j.format, file.Steps); err != nil {
		return err
	}
	if j.post.Inputs, err = workflow.Values(file.Workflow, j.post.Inputs); err != nil {
		return fmt.Errorf("%w (--set name=value)", err)
	}
	if plan, err := c.Plan(ctx, nest.Name, j.post); err == nil && plan.Steps != nil { // the post will tell what is wrong with it
		a.log.Notef("This takes %s.", workflow.Cost{Items: plan.Items, Least: plan.Calls, Most: plan.MaxCalls})
	}
	thread, err := j.send(ctx, c, nest.Name)
	if crows.CodeOf(err) == crows.CodeUnknownCrow && file.CrewAI {
		err = fmt.Errorf("%w\nTo add the project's agents: crows import agents.yaml --nest %s", err, quoted(nest.Name))
	}
	if crows.CodeOf(err) != "" && inFile {
		return fmt.Errorf("%s: %w", source, err)
	} else if err != nil {
		return err
	}
	return a.followRun(ctx, c, j, thread)
}

// followRun follows a run to its end, and saves its files.
func (a *app) followRun(ctx context.Context, c *client.Client, j *job, known crows.Thread) error {
	thread, err := a.follow(ctx, c, known, j.format)
	return a.handOver(ctx, c, thread, j.out, err)
}

// resumeRun takes up a run where it stands: stalled, cut off with its process, or even finished.
func (a *app) resumeRun(ctx context.Context, j *job, args []string) error {
	if len(args) > 1 {
		return misuse("--resume and --revise take at most the number of a message of the run, since a run keeps its steps and its text; put a note in quotes")
	}
	c, nest, err := a.connectToNest(ctx, toAsk)
	if err != nil {
		return err
	}
	topic, err := j.topic.find(ctx, c, nest.Name, false)
	if err != nil {
		return err
	}
	m, err := findRun(ctx, c, nest.Name, topic, args)
	if err != nil {
		return err
	}
	known, err := c.Thread(ctx, nest.Name, m.ID)
	switch {
	case err != nil:
		return err
	case known.Message.Mode != crows.AsWorkflow:
		return fmt.Errorf("message %d is no part of a workflow; `crows nest retry` asks again for other answers", m.Seq)
	case known.Steps() == nil && (known.Message.Erased || slices.ContainsFunc(known.Replies, func(m crows.Message) bool { return m.Kind == crows.Request })):
		return fmt.Errorf("run %d was erased, and its steps with it; start it anew", known.Message.Seq)
	case known.Settled && !known.Retryable && workflow.Ending(known.Replies).Erased:
		return fmt.Errorf("the closing message of run %d was erased, and how it ended with it; start it anew", known.Message.Seq)
	}
	if j.revises {
		err = revise(ctx, c, known, m, j.note)
	} else {
		err = a.retryRun(ctx, c, known, j.format)
	}
	if err != nil {
		return err
	}
	return a.followRun(ctx, c, j, known)
}

// retryRun sets a run's stalled steps going again, if it has any.
func (a *app) retryRun(ctx context.Context, c *client.Client, run crows.Thread, format string) error {
	if err := checkFormat(format, run.Steps()); err != nil {
		return err
	}
	a.log.Notef("Taking up run %d: %s", run.Message.Seq, screen.Excerpt(run.Message.Body, 60))
	return retry(ctx, c, run)
}

// revise sends a note on the draft that was named, or else on the newest one of the run's last step.
func revise(ctx context.Context, c *client.Client, run crows.Thread, draft crows.Message, note string) error {
	steps, replies, results := run.Steps(), workflow.Current(run.Steps(), run.Replies), run.Results()
	for i := len(steps) - 1; i >= 0 && draft.Step == ""; i-- { // a later step may have been skipped
		if len(results) > 0 && results[len(results)-1].Step != steps[i].ID {
			continue
		}
		switch drafts := workflow.Results(replies, steps[i].ID); {
		case len(drafts) > 1:
			return fmt.Errorf("the step %s has a draft for each of %d items; name one by its number in `crows log`, as in: crows run --revise NOTE %d", steps[i].ID, len(drafts), drafts[0].Seq)
		case len(drafts) == 1:
			draft = drafts[0]
		}
	}
	if draft.Step == "" {
		return fmt.Errorf("run %d has no draft to revise; go on with `%s`", run.Message.Seq, resumeLine(run.Message))
	}
	revising, cancel := outliving(ctx)
	defer cancel()
	_, err := c.Revise(revising, draft.Nest, draft.ID, note)
	return err
}

func findRun(ctx context.Context, c *client.Client, nest, topic string, args []string) (crows.Message, error) {
	if len(args) == 1 {
		return findMessage(ctx, c, nest, args[0])
	}
	me, err := c.Me(ctx)
	if err != nil {
		return crows.Message{}, err
	}
	mine := func(m crows.Message) bool { return m.Mode == crows.AsWorkflow && m.Author == me.Name }
	return newest(ctx, c, nest, topic, mine, fmt.Errorf("you have run no workflow in %s; choose its nest with --nest", nest))
}

func settingsOf(flags []string) (map[string]string, error) {
	values := map[string]string{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, misuse("--set is %q; write name=value", screen.Excerpt(flag, 60))
		}
		values[name] = value
	}
	return values, nil
}

// lacking rewords "no such workflow" for a name that was more likely meant as a file.
func lacking(source string, err error) error {
	if crows.CodeOf(err) == crows.CodeNotFound && flowfile.HasExtension(source) {
		return fmt.Errorf("there is no file %s; check its name and the folder that you are in", source)
	}
	return err
}
