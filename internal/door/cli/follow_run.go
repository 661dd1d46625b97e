package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// showProgress says in a line what a workflow's message did. Its texts wait for the end, since a
// draft may yet be revised.
func (f *follower) showProgress(m crows.Message) {
	switch {
	case m.Steps != nil && m.ID == f.root.ID:
		f.log.Notef("Run %d has %s: %s", m.Seq, count(len(m.Steps), "step"), screen.Excerpt(stepIDs(m.Steps), 200))
	case m.Steps != nil:
		f.log.Printf("%s planned %s:\n", f.log.Name(m.Author), count(len(m.Steps), "step"))
		display.PrintSteps(f.log, m.Steps)
	case m.Stall == crows.StallCancelled && m.Step != "":
		f.log.Printf("%swas stopped\n", display.StepTag(f.log, m.Step, m.Item))
	case m.Stall != "" && m.Outcome == nil:
		f.log.Printf("%s%s %s %s\n", display.StepTag(f.log, m.Step, m.Item), f.log.Name(m.Author), f.log.Bad(workflow.Deed(m)+":"), m.Body)
	case m.Review == crows.Revise || m.Confirmation == crows.Revise:
		f.log.Printf("%s%s %s: %s\n", display.StepTag(f.log, m.Step, m.Item), f.log.Name(m.Author), workflow.Deed(m), f.log.Faint(screen.Excerpt(m.Body, 200)))
	case m.Step != "":
		f.log.Printf("%s%s %s\n", display.StepTag(f.log, m.Step, m.Item), f.log.Name(m.Author), workflow.Deed(m))
	}
}

// finishRun prints what a settled workflow has to show, and fails unless every step is done.
func (f *follower) finishRun(ctx context.Context, thread crows.Thread) error {
	ending := workflow.Ending(thread.Replies)
	if f.format != "" {
		if err := f.printFindings(f.format, ending); err != nil {
			return err
		}
	} else if !f.json {
		f.printYield(workflow.Yield(thread.Steps(), thread.Replies))
	}
	unapproved := workflow.Unapproved(ending)
	switch report := review.ReportOf(ending); {
	case ending.Stall != "":
		if ending.Outcome != nil {
			f.log.Printf("%s\n", strings.ReplaceAll(ending.Body, "\n\n", "\n"))
		}
		if thread.Retryable {
			f.log.Notef("To go on: %s", resumeLine(f.root))
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return context.Cause(ctx)
		}
		return errReported
	case unapproved != nil && report != nil && !report.Passes():
		return exit{exitUnexpected, errors.New(report.Verdict())}
	case unapproved != nil:
		return exit{exitUnexpected, fmt.Errorf("%s ended unapproved", words.List(unapproved))}
	default:
		return nil
	}
}

func (f *follower) printYield(parts []crows.Message) {
	for i, m := range parts {
		if i > 0 {
			f.out.Printf("\n")
		}
		// A lone result goes down a pipe bare, as an answer does.
		if f.out.Rich() || len(parts) > 1 {
			f.out.Printf("%s%s %s:\n", display.StepTag(f.out, m.Step, m.Item), f.out.Name(m.Author), workflow.Deed(m))
		}
		f.printCited(m)
	}
}

func resumeLine(request crows.Message) string {
	if request.Nest == record.DefaultNest {
		return fmt.Sprintf("crows run --resume %d", request.Seq)
	}
	return fmt.Sprintf("crows run --nest %s --resume %d", quoted(request.Nest), request.Seq)
}

func stepIDs(steps []crows.Step) string {
	return strings.Join(words.Each(steps, func(step crows.Step) string { return step.ID }), ", ")
}
